"""Texts to vectors."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

from prcite_index.search.models import load_model

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

    Vectors = NDArray[float32]

DEFAULT_MODEL = "ibm-granite/granite-embedding-small-english-r2"
_MAX_TOKENS = 192  # more costs time and finds no more


class Embedder(Protocol):
    """Gives vectors of length 1. Those stored under one `name` are never compared with another's."""

    @property
    def name(self) -> str: ...

    def documents(self, texts: Sequence[str]) -> "Vectors": ...

    def questions(self, texts: Sequence[str]) -> "Vectors": ...


class SentenceEmbedder:
    def __init__(self, model: str) -> None:
        self._model_name = model
        self.name = f"{model}|float32|{_MAX_TOKENS}"

    def documents(self, texts: Sequence[str]) -> "Vectors":
        return self._encode(self._model.encode_document, texts)

    def questions(self, texts: Sequence[str]) -> "Vectors":
        return self._encode(self._model.encode_query, texts)

    @staticmethod
    def _encode(encode: Any, texts: Sequence[str]) -> "Vectors":
        vectors: Vectors = encode(list(texts), batch_size=16, normalize_embeddings=True, show_progress_bar=False)
        return vectors

    @cached_property
    def _model(self) -> Any:
        return load_model("SentenceTransformer", self._model_name, "PRCITE_MODEL", _MAX_TOKENS)
