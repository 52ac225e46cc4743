"""Loading sentence-transformers models. It is put off until first use, since the import alone takes seconds."""

import logging
from contextlib import suppress
from typing import Any, Literal

from prcite_index.errors import ModelUnavailable
from prcite_index.text import squash

log = logging.getLogger(__name__)

_SMALLEST_VOCABULARY = 20  # with its files missing, a tokenizer loads all the same, empty


def load_model(kind: Literal["SentenceTransformer", "CrossEncoder"], name: str, setting: str, max_tokens: int) -> Any:
    import huggingface_hub
    import sentence_transformers
    import transformers

    transformers.logging.disable_progress_bar()
    huggingface_hub.logging.set_verbosity_error()  # it logs each retry, and a failure comes back as one error of ours
    build = getattr(sentence_transformers, kind)
    options = {"model_kwargs": {"dtype": "float32"}}  # bfloat16 is slow on most CPUs
    try:
        model = None
        # Once downloaded, a model needs no network, and the hub is not asked again. Half a download fails in many ways.
        with suppress(Exception):
            model = build(name, local_files_only=True, **options)
        if model is None or len(model.tokenizer) < _SMALLEST_VOCABULARY:
            log.info("Downloading the model %s; this happens once.", name)
            model = build(name, **options)
    except Exception as error:  # the hub, its HTTP client and torch share no base class
        raise ModelUnavailable(
            f"Cannot load the model {name}: check the name and the connection to huggingface.co,"
            f" or set {setting} to a folder that holds a model. ({squash(str(error))[:160]})"
        ) from error
    model.max_seq_length = min(max_tokens, model.max_seq_length or max_tokens)
    return model
