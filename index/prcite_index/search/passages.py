"""Rank the passages of one PR against a question. Comments are scored on demand: embedding all is too slow."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Protocol

from prcite_index.search.models import load_model

DEFAULT_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
_MAX_TOKENS = 192


class Reranker(Protocol):
    def scores(self, question: str, passages: Sequence[str]) -> list[float]:
        """Logits: above zero, a passage more likely answers the question than not."""


class CrossEncoderReranker:
    def __init__(self, model: str) -> None:
        self._model_name = model

    def scores(self, question: str, passages: Sequence[str]) -> list[float]:
        pairs = [(question, passage) for passage in passages]
        logits = self._model.predict(pairs, batch_size=8, show_progress_bar=False, activation_fn=lambda raw: raw)
        return [float(logit) for logit in logits]

    @cached_property
    def _model(self) -> Any:
        return load_model("CrossEncoder", self._model_name, "PRCITE_RERANKER", _MAX_TOKENS)
