"""Models as sentence-transformers runs them: the source of each export, the fallback, and the way to a GPU."""

import logging
from collections.abc import Sequence, Sized
from contextlib import suppress
from typing import Any

import huggingface_hub
import sentence_transformers
import transformers

from prcite_index.errors import ModelUnavailable
from prcite_index.model.text import squash
from prcite_index.search.models.spec import MAX_TOKENS, ModelSpec

log = logging.getLogger(__name__)

_SMALLEST_VOCABULARY = 20  # with its files missing, a tokenizer loads all the same, empty


class ReferenceModel:
    def __init__(self, spec: ModelSpec, device: str | None = None) -> None:
        self.model = _load(spec, device)
        self._options = {"batch_size": 16 if self.model.device.type == "cpu" else 128, "show_progress_bar": False}

    def documents(self, texts: Sequence[str]) -> Any:
        return self.model.encode_document(list(texts), normalize_embeddings=True, **self._options)

    def questions(self, texts: Sequence[str]) -> Any:
        return self.model.encode_query(list(texts), normalize_embeddings=True, **self._options)

    def scores(self, pairs: Sequence[tuple[str, str]]) -> Any:
        return self.model.predict(list(pairs), activation_fn=lambda logits: logits, **self._options)


def _load(spec: ModelSpec, device: str | None) -> Any:
    transformers.logging.disable_progress_bar()
    huggingface_hub.logging.set_verbosity_error()  # it logs each retry, and a failure comes back as one error of ours
    build = getattr(sentence_transformers, spec.kind)
    options = {"device": device, "model_kwargs": {"dtype": "float32"}}  # bfloat16 is slow on most CPUs
    try:
        model = None
        # Once downloaded, a model needs no network, and the hub is not asked again. Half a download fails in many ways.
        with suppress(Exception):
            model = build(spec.name, local_files_only=True, **options)
        if model is None or _lacks_vocabulary(model):
            log.info("Downloading the model %s; this happens once.", spec.name)
            model = build(spec.name, **options)
    except Exception as error:  # the hub, its HTTP client and torch share no base class
        raise ModelUnavailable(
            f"Cannot load the model {spec.name}: check the name and the connection to huggingface.co,"
            f" or set {spec.setting} to a folder that holds a model. ({squash(str(error))[:160]})"
        ) from error
    model.max_seq_length = min(MAX_TOKENS, model.max_seq_length or MAX_TOKENS)
    return model


def _lacks_vocabulary(model: Any) -> bool:
    tokenizer = getattr(model, "tokenizer", None)
    return isinstance(tokenizer, Sized) and len(tokenizer) < _SMALLEST_VOCABULARY
