"""The graph of a ModernBERT that pools its first token, as the default model does, node by node.

A trace of it spends a quarter of its time outside the products. Here attention is fused, and the last layers
work only on the tokens that can still reach the first.
"""

from collections.abc import Collection
from itertools import pairwise
from typing import Any

import numpy as np
import onnx
import torch

from prcite_index.search.models.spec import MAX_TOKENS

_OPSET = 23  # the first with Attention and RotaryEmbedding
_LOCAL = "sliding_attention"


def fits(model: Any) -> bool:
    config, later = model.transformers_model.config, list(model)[1:]
    return bool(
        config.model_type == "modernbert"
        and config.hidden_activation == "gelu"
        and not (config.attention_bias or config.mlp_bias or config.norm_bias)
        and [getattr(step, "pooling_mode", type(step).__name__) for step in later] in (["cls"], ["cls", "Normalize"])
    )


def graph_of(encoder: Any, uneven: Collection[Any]) -> tuple[Any, dict[str, Any]]:
    """With its weights as its last inputs, as a trace has them. `uneven` layers scale each token by itself."""
    graph = _Graph(encoder, uneven)
    values = graph.norm("rows", encoder.embeddings.norm)
    for layer, (given, kept) in zip(encoder.layers, pairwise(_tokens_needed(encoder)), strict=True):
        attended = graph.attention(graph.norm(values, layer.attn_norm), layer, given, kept)
        values = graph.node("Add", graph.first(values, kept), attended)
        values = graph.node("Add", values, graph.feed_forward(graph.norm(values, layer.mlp_norm), layer.mlp))
    return graph.finished(graph.norm(values, encoder.final_norm)), graph.weights


def _tokens_needed(encoder: Any) -> list[int]:
    """Before each layer, and after the last. Through a local layer, a token sees only those near it."""
    needed = [1]
    for layer in reversed(encoder.layers):
        reach = encoder.config.sliding_window if layer.attention_type == _LOCAL else MAX_TOKENS
        needed.insert(0, min(needed[0] + reach, MAX_TOKENS))
    return [MAX_TOKENS, *needed[1:]]


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, encoder: Any, uneven: Collection[Any]) -> None:
        self._config, self._uneven = encoder.config, uneven
        self._nodes: list[Any] = []
        self.weights: dict[str, Any] = {}
        self._zero = self._weight(np.array([0]))
        self._length = self.node("Shape", "rows", start=1, end=2)
        places = np.arange(MAX_TOKENS)
        self._turns = {}  # by the kind of layer, the cosines and sines of each place
        for kind in dict.fromkeys(self._config.layer_types):
            tables = encoder.rotary_emb(torch.zeros(1), torch.from_numpy(places)[None], kind)
            self._turns[kind] = [self._cut(table.chunk(2, -1)[0], 1) for table in tables]
        is_near = abs(places - places[:, None]) <= self._config.sliding_window
        self._window = self._cut(np.where(is_near, 0, -1e9).astype(np.float32), 0, 1)

    def _weight(self, values: Any) -> str:
        self.weights[name := f"weight{len(self.weights)}"] = np.asarray(values)
        return name

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator}{len(self._nodes)}"
        self._nodes.append(onnx.helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def _cut(self, table: Any, *axes: int) -> str:
        """To the length of the text."""
        values = self._weight(table)
        for axis in axes:
            values = self.node("Slice", values, self._zero, self._length, self._weight(np.array([axis])))
        return values

    def first(self, values: str, tokens: int, axis: int = 1) -> str:
        if tokens == MAX_TOKENS:
            return values
        return self.node("Slice", values, self._zero, self._weight(np.array([tokens])), self._weight(np.array([axis])))

    def norm(self, values: str, layer: Any) -> str:
        if isinstance(layer, torch.nn.Identity):
            return values
        return self.node("LayerNormalization", values, self._weight(layer.weight), epsilon=layer.eps)

    def _products(self, values: str, layer: Any, parts: int = 1) -> list[str]:
        """A product for each part of the layer's output, which is quicker than cutting one product up."""
        weights = [self._weight(part.T) for part in layer.weight.chunk(parts)]
        if layer not in self._uneven:
            return [self.node("MatMul", values, weight) for weight in weights]
        peak = self.node("ReduceMax", self.node("Abs", values), self._weight(np.array([-1])))
        scale = self.node("Add", peak, self._weight(np.float32(1e-9)))
        scaled = self.node("Div", values, scale)
        return [self.node("Mul", self.node("MatMul", scaled, weight), scale) for weight in weights]

    def attention(self, values: str, layer: Any, given: int, kept: int) -> str:
        """It gets at most `given` tokens, and works out the first `kept`."""
        heads, kind = self._config.num_attention_heads, layer.attention_type
        query, key, value = self._products(values, layer.attn.Wqkv, 3)
        turns = [self.first(table, given) for table in self._turns[kind]]
        query, key = (self.node("RotaryEmbedding", one, *turns, num_heads=heads) for one in (query, key))
        window = self.first(self.first(self._window, kept, axis=0), given) if kind == _LOCAL else ""
        attended = self.node(
            "Attention", self.first(query, kept), key, value, window, q_num_heads=heads, kv_num_heads=heads
        )
        return self._products(attended, layer.attn.Wo)[0]

    def feed_forward(self, values: str, layer: Any) -> str:
        inner, gate = self._products(values, layer.Wi, 2)
        return self._products(self.node("Mul", self.node("Gelu", inner), gate), layer.Wo)[0]

    def finished(self, output: str) -> Any:
        helper, width = onnx.helper, self._config.hidden_size
        inputs = [helper.make_tensor_value_info("rows", onnx.TensorProto.FLOAT, [1, "tokens", width])] + [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(values.dtype), values.shape)
            for name, values in self.weights.items()
        ]
        outputs = [helper.make_tensor_value_info(output, onnx.TensorProto.FLOAT, [1, 1, width])]
        graph = helper.make_graph(self._nodes, "model", inputs, outputs)
        return helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", _OPSET)])
