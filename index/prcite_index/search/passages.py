"""Rank the passages of one PR against a question. Comments are scored on demand: embedding all is too slow."""

from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

from prcite_index.search.models import loading
from prcite_index.search.models.spec import ModelSpec
from prcite_index.search.words import stem, stems_in, topic_words

_EVEN_SHARE, _PER_SHARE = 0.75, 16


class Reranker(Protocol):
    def scores(self, question: str, passages: Sequence[str]) -> list[float]:
        """Logits: above zero, a passage more likely answers the question than not."""


def scores_by_words(question: str, passages: Sequence[str]) -> list[float]:
    """On the scale of a `Reranker`, with no model: only a passage with most of the question's words is above zero."""
    asked = {stem(word) for word in topic_words(question)}
    return [_PER_SHARE * (len(asked & stems_in(passage)) / max(len(asked), 1) - _EVEN_SHARE) for passage in passages]


class CrossEncoderReranker:
    def __init__(self, spec: ModelSpec) -> None:
        self._spec = spec

    def scores(self, question: str, passages: Sequence[str]) -> list[float]:
        return [float(logit) for logit in self._model.scores([(question, passage) for passage in passages])]

    @cached_property
    def _model(self) -> "loading.Model":
        return loading.load(self._spec)
