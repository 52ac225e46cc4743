"""The texts on which an export must agree with its original."""

from typing import TYPE_CHECKING, Any

import numpy as np

from prcite_index.search.models.spec import ModelSpec

if TYPE_CHECKING:
    from prcite_index.search.models.loading import Model

_LEAST_COSINE, _LARGEST_LOGIT_ERROR = 0.97, 1.0
_LONG_PROBE = (
    "Release the lock before retrying. When a write timed out, `Pool.acquire()` kept the mutex, so every later"
    " request waited for ever (#412). This change frees it on each exit path, and adds a test with 3 workers. "
)
# A traced graph may have one length baked in, so they run from one word to past the limit.
TEXTS = ["crash", "which PR made the parser faster?", "Fix Unicode names: naïve 日本語", _LONG_PROBE, _LONG_PROBE * 8]
PAIRS = [("why did requests hang?", probe) for probe in TEXTS]


def outputs(model: "Model", spec: ModelSpec) -> Any:
    return np.vstack([model.documents(TEXTS), model.questions(TEXTS)]) if spec.is_embedder else model.scores(PAIRS)


def check(model: "Model", spec: ModelSpec, expected: Any) -> None:
    found = outputs(model, spec)
    if spec.is_embedder and not (cosine := (expected * found).sum(axis=1).min()) >= _LEAST_COSINE:
        raise ValueError(f"its int8 vectors stray from the original's, to a cosine of {cosine:.2f}")
    if not spec.is_embedder and not (error := np.abs(expected - found).max()) <= _LARGEST_LOGIT_ERROR:
        raise ValueError(f"its int8 scores stray from the original's, by {error:.1f}")
