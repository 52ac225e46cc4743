"""Logistic regression on a question's embedding and its letters."""

import hashlib
import logging
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from prcite_bot.plan.features import features_of
from prcite_bot.plan.intents import PULL_MASK, Intent, examples
from prcite_index.child_process import run_in_child
from prcite_index.search.embedder import Embedder

log = logging.getLogger(__name__)

_RECIPE = "1"  # raise it when the features or the training change, so that cached weights are not reused
_BEYOND_DOUBT = 0.97


class IntentClassifier:
    """Trained on first use, and cached for each model."""

    def __init__(self, embedder: Embedder, cache: Path) -> None:
        self._embedder, self._cache = embedder, cache

    def warm_up(self) -> None:
        self.probabilities("")
        self._embed([""])

    def probabilities(self, text: str) -> dict[Intent, float]:
        """Where the letters alone leave no doubt, the model, which takes fifty times as long, is not asked."""
        weights, features = self._weights, features_of(text)
        buckets, values = list(features), np.array(list(features.values()))
        odds = _softmax(weights["quick_bias"] + weights["quick_letters"][:, buckets] @ values)
        if odds.max() < _BEYOND_DOUBT:
            meaning = weights["meaning"] @ self._embed([text])[0]
            odds = _softmax(weights["bias"] + weights["letters"][:, buckets] @ values + meaning)
        return dict(zip(Intent, odds.tolist(), strict=True))

    def _embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._embedder.questions([text.replace(PULL_MASK, "#123") for text in texts])

    @cached_property
    def _weights(self) -> dict[str, NDArray[np.float32]]:
        recipe = hashlib.sha256(repr((_RECIPE, self._embedder.name, examples())).encode()).hexdigest()[:16]
        path = self._cache / f"intents-{recipe}.npz"
        with suppress(OSError, EOFError, ValueError, BadZipFile), np.load(path) as cached:  # missing, or cut short
            return dict(cached)
        weights = self._train()
        try:
            self._cache.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=self._cache, delete=False) as aside:
                np.savez(aside, allow_pickle=False, **weights)
            Path(aside.name).replace(path)
        except OSError as error:
            log.warning("Cannot cache the question classifier in %s (%s); set PRCITE_CACHE.", self._cache, error)
        return weights

    def _train(self) -> dict[str, NDArray[np.float32]]:
        self._embed([""])  # a model that won't load fails before the promise below
        log.info("Learning to read questions with this model; this happens once, and takes about half a minute.")
        texts = [line for intent in Intent for line in examples()[intent]]
        labels = [position for position, intent in enumerate(Intent) for _ in examples()[intent]]
        fit = "prcite_bot.plan.training:fit"
        return dict(run_in_child("learn to read questions", fit, texts, labels, self._embed(texts)))


def _softmax(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    odds = np.exp(logits - logits.max())
    return np.asarray(odds / odds.sum())
