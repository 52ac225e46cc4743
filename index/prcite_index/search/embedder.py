"""The sentence-transformers model. It loads on first use, since the import alone takes seconds."""

import logging
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

from prcite_index.errors import ModelUnavailable
from prcite_index.text import squash

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

    Vectors = NDArray[float32]

log = logging.getLogger(__name__)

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
        import transformers
        from sentence_transformers import SentenceTransformer

        transformers.logging.disable_progress_bar()
        options = {"model_kwargs": {"dtype": "float32"}}  # bfloat16 is slow on most CPUs
        try:
            try:
                # Once downloaded, the model needs no network, and the hub is not asked again.
                model = SentenceTransformer(self._model_name, local_files_only=True, **options)
            except OSError:
                log.info("Downloading the model %s; this happens once.", self._model_name)
                model = SentenceTransformer(self._model_name, **options)
        except Exception as error:  # the hub, its HTTP client and torch share no base class
            raise ModelUnavailable(
                f"Cannot load the model {self._model_name}: check the name and the connection to huggingface.co,"
                f" or set PRCITE_MODEL to a folder that holds a model. ({squash(str(error))[:160]})"
            ) from error
        model.max_seq_length = min(_MAX_TOKENS, model.max_seq_length or _MAX_TOKENS)
        return model
