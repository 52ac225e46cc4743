"""The first half of an export: a model as a float32 ONNX graph. It imports torch, so run it in a child."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch

from prcite_index.search.models import modern_bert, probes
from prcite_index.search.models.reference import ReferenceModel
from prcite_index.search.models.spec import GRAPH, TABLE, TOKENIZER, WEIGHTS, Manifest, ModelSpec

_UNEVEN = 8  # the largest activation of a text, over that of its median token


def trace(spec: ModelSpec, scratch: Path) -> tuple[Manifest, Any]:
    """Returns the export's manifest, and the original's outputs for the probes."""
    reference = ReferenceModel(spec, "cpu")
    if spec.may_use_gpu and torch.cuda.is_available():
        return Manifest("float32"), None
    model = reference.model.requires_grad_(False)
    try:
        expected = probes.outputs(reference, spec)
        _save_tokenizer(model, spec.folder)
        _save_graph(model, spec, scratch)
    except (OSError, MemoryError):  # the machine's fault, not the model's
        raise
    except Exception as error:  # torch and transformers share no base class
        return Manifest.failed(error), None
    prompts = _prompt(model, "query"), _prompt(model, "document", "passage", "corpus")
    return Manifest("int8", None, *prompts), expected


def _prompt(model: Any, *names: str) -> str:
    return next((model.prompts[name] for name in (*names, model.default_prompt_name) if name in model.prompts), "")


def _save_tokenizer(model: Any, folder: Path) -> None:
    tokenizer = model.tokenizer.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(model.max_seq_length)
    tokenizer.save(str(folder / TOKENIZER))


def _save_graph(model: Any, spec: ModelSpec, scratch: Path) -> None:
    model.transformers_model.set_attn_implementation("eager")  # the fused kind exports to more nodes
    table = model.transformers_model.get_input_embeddings()
    np.save(spec.folder / TABLE, table(torch.arange(table.num_embeddings)).half().numpy())
    features = model.preprocess([(probes.TEXTS if spec.is_embedder else probes.PAIRS)[-1]])
    inputs = {"rows": table(features["input_ids"])}
    inputs |= {name: features[name] for name in ("input_ids", "token_type_ids") if name in features}
    whole = _Unpadded(model, list(inputs), "sentence_embedding" if spec.is_embedder else "scores").eval()
    uneven = _uneven_layers(whole, tuple(inputs.values()))
    if spec.is_embedder and modern_bert.fits(model):
        graph, weights = modern_bert.graph_of(model.transformers_model, uneven)
        onnx.save(graph, scratch / GRAPH)
    else:
        weights = _traced(whole, inputs, uneven, scratch / GRAPH)
    np.savez(scratch / WEIGHTS, **weights)


def _traced(whole: Any, inputs: dict[str, Any], uneven: set[Any], target: Path) -> dict[str, Any]:
    """Saves the graph, and returns its weights."""
    for name, layer in list(whole.named_modules()):
        if isinstance(layer, torch.nn.Linear):
            whole.set_submodule(name, _Product(layer, per_token=layer in uneven))
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            whole,
            tuple(inputs.values()),
            target,
            input_names=list(inputs),
            dynamic_axes={name: {1: "tokens"} for name in inputs},
            opset_version=20,
            dynamo=False,
            # The exporter would hold three copies of the weights, which a server with 1 GB has no room for.
            export_params=False,
            do_constant_folding=False,
        )
    weights, needed = whole.state_dict(), [given.name for given in onnx.load(target).graph.input]
    return {name: weights[name].numpy() for name in needed if name not in inputs}


class _Unpadded(torch.nn.Module):  # type: ignore[misc]
    """The whole model, pooling included, for one text. Its first input is the text's rows of the token table."""

    def __init__(self, model: Any, inputs: list[str], output: str) -> None:
        super().__init__()
        self.model, self._inputs, self._output = model, inputs[1:], output
        self._table = _GivenRows()
        model.transformers_model.set_input_embeddings(self._table)

    def forward(self, rows: Any, *inputs: Any) -> Any:
        self._table.rows = rows
        features = dict(zip(self._inputs, inputs, strict=True), attention_mask=torch.ones_like(inputs[0]))
        return self.model(features)[self._output]


class _GivenRows(torch.nn.Module):  # type: ignore[misc]
    rows: Any

    def forward(self, _ids: Any) -> Any:
        return self.rows


class _Product(torch.nn.Module):  # type: ignore[misc]
    """A linear layer as a plain product, which is what the quantiser looks for.

    Activations are rounded on one scale for the whole text, so a single huge token would flatten the others.
    Where that happens, each token is scaled to one range on the way in, and back on the way out.
    """

    def __init__(self, layer: Any, per_token: bool) -> None:
        super().__init__()
        self.weight, self.bias = torch.nn.Parameter(layer.weight.T, requires_grad=False), layer.bias
        self._per_token = per_token

    def forward(self, values: Any) -> Any:
        if self._per_token:
            scale = values.abs().amax(-1, keepdim=True) + 1e-9
            product = (values / scale) @ self.weight * scale
        else:
            product = values @ self.weight
        return product if self.bias is None else product + self.bias


def _uneven_layers(model: Any, inputs: tuple[Any, ...]) -> set[Any]:
    uneven = set()

    def measure(layer: Any, given: tuple[Any, ...]) -> None:
        peaks = given[0].abs().amax(-1)
        if peaks.max() > _UNEVEN * peaks.median():
            uneven.add(layer)

    layers = (layer for layer in model.modules() if isinstance(layer, torch.nn.Linear))
    hooks = [layer.register_forward_pre_hook(measure) for layer in layers]
    model(*inputs)
    for hook in hooks:
        hook.remove()
    return uneven
