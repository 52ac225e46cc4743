"""The second half of an export: from float32 to int8. It has a process of its own, so that torch's memory is free."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnxruntime.quantization import quantize_dynamic

from prcite_index.models import probes
from prcite_index.models.exported import ExportedModel
from prcite_index.models.spec import GRAPH, WEIGHTS, Manifest, ModelSpec


def quantise(spec: ModelSpec, scratch: Path, manifest: Manifest, expected: Any) -> Manifest:
    logging.getLogger().setLevel(logging.ERROR)  # the quantiser gives advice on the root logger
    (spec.folder / f"{GRAPH}.data").unlink(missing_ok=True)  # it would be appended to
    try:
        quantize_dynamic(
            _with_weights(scratch),
            spec.folder / GRAPH,
            op_types_to_quantize=["MatMul"],
            per_channel=True,
            reduce_range=True,  # without VNNI, full-range products overflow
            use_external_data_format=True,  # such weights are mapped, so the bot and its indexer share them
        )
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
