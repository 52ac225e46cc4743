"""Rank the passages of one PR against a question. Comments are scored on demand: embedding all is too slow."""

from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

from prcite_index.search.models import loading
from prcite_index.search.models.spec import ModelSpec


class Reranker(Protocol):
    def scores(self, question: str, passages: Sequence[str]) -> list[float]:
        """Logits: above zero, a passage more likely answers the question than not."""


class CrossEncoderReranker:
    def __init__(self, spec: ModelSpec) -> None:
        self._spec = spec

    def scores(self, question: str, passages: Sequence[str]) -> list[float]:
        return [float(logit) for logit in self._model.scores([(question, passage) for passage in passages])]

    @cached_property
    def _model(self) -> "loading.Model":
        return loading.load(self._spec)
