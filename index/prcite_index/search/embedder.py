"""Texts to vectors."""

import threading
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from prcite_index.errors import ModelUnavailable
from prcite_index.search.models import loading
from prcite_index.search.models.spec import ModelSpec

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

    Vectors = NDArray[float32]


class Embedder(Protocol):
    """Gives vectors of length 1. Those stored under one `name` are never compared with another's."""

    @property
    def name(self) -> str: ...

    def documents(self, texts: Sequence[str]) -> "Vectors": ...

    def questions(self, texts: Sequence[str]) -> "Vectors": ...


class NoEmbedder:
    """No vector is stored under its name, so a search with it goes by the words alone."""

    name = ""

    def documents(self, texts: Sequence[str]) -> "Vectors":
        raise ModelUnavailable("The embedding model is not ready yet.")

    questions = documents


class SentenceEmbedder:
    """Loads its model on first use, from whichever thread that is."""

    def __init__(self, spec: ModelSpec, threads: int | None = None, per_text: int = 1) -> None:
        self.spec, self._threads, self._per_text = spec, threads, per_text
        self._loading = threading.Lock()
        self._loaded: loading.Model | None = None

    @cached_property
    def name(self) -> str:
        loading.prepare(self.spec)  # how the model runs is part of the name, and only the export can tell
        return self.spec.vector_name()

    def documents(self, texts: Sequence[str]) -> "Vectors":
        return self._model().documents(texts)

    def questions(self, texts: Sequence[str]) -> "Vectors":
        return self._model().questions(texts)

    def _model(self) -> "loading.Model":
        with self._loading:
            self._loaded = self._loaded or loading.load(self.spec, self._threads, self._per_text)
            return self._loaded
