"""The second half of an export: from float32 to int8. It has a process of its own, so that torch's memory is free."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnxruntime.quantization import quantize_dynamic

from prcite_index.search.models import probes
from prcite_index.search.models.exported import ERRORS_ONLY, ExportedModel
from prcite_index.search.models.spec import GRAPH, WEIGHTS, Manifest, ModelSpec


def quantise(spec: ModelSpec, scratch: Path, manifest: Manifest, expected: Any) -> Manifest:
    logging.getLogger().setLevel(logging.ERROR)  # the quantiser gives advice on the root logger
    try:
        quantize_dynamic(
            _with_weights(scratch),
            quantised := scratch / "int8.onnx",
            op_types_to_quantize=["MatMul"],
            per_channel=True,
            reduce_range=True,  # without VNNI, full-range products overflow
            use_external_data_format=True,
        )
        _save_optimised(quantised, spec.folder / GRAPH)
        probes.check(ExportedModel(spec.folder, manifest), spec, expected)
    except (OSError, MemoryError):  # the machine's fault, not the model's
        raise
    except Exception as error:  # onnx and onnxruntime share no base class
        return Manifest.failed(error)
    return manifest


def _with_weights(scratch: Path) -> Path:
    """The traced graph takes its weights as inputs. Make them constants."""
    model = onnx.load(scratch / GRAPH)
    with np.load(scratch / WEIGHTS) as weights:
        model.graph.initializer.extend(onnx.numpy_helper.from_array(weights[name], name) for name in weights)
        del model.graph.input[-len(weights) :]
    onnx.save(model, scratch / GRAPH, save_as_external_data=True)
    return scratch / GRAPH


def _save_optimised(source: Path, target: Path) -> None:
    """Once, instead of at every start. The level above this one would tie the graph to this CPU."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath, options.log_severity_level = str(target), ERRORS_ONLY
    # Weights in a file of their own are mapped, so the bot and its indexer share them.
    options.add_session_config_entry("session.optimized_model_external_initializers_file_name", f"{GRAPH}.data")
    onnxruntime.InferenceSession(source, options, ["CPUExecutionProvider"])
