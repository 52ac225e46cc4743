"""Logistic regression on a question's embedding and its letters."""

import hashlib
import logging
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, cached_property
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

LETTER_WEIGHTS = Path(__file__).with_name("letters.npz")  # `python -m prcite_bot.plan.training` makes them

Guess = Callable[[str, dict[Intent, float]], dict[Intent, float] | None]


class IntentClassifier:
    """The weights for the letters alone come with the package. Those with a model are trained once, and cached."""

    def __init__(self, embedder: Embedder, cache: Path, guess: Guess = lambda _text, _odds: None) -> None:
        """`guess` gets a text and the odds by its letters. What it returns, if anything, saves asking the model."""
        self._embedder, self._cache, self._guess = embedder, cache, guess

    def is_trained(self, model: str) -> bool:
        return self._path(model).exists()

    def warm_up(self) -> None:
        self._by_meaning("")

    def probabilities(self, text: str) -> dict[Intent, float]:
        """Where the letters alone leave no doubt, the model, which takes fifty times as long, is not asked."""
        features = features_of(text)
        odds = _softmax(_logits(_letter_weights(), features))
        if max(odds.values()) >= _BEYOND_DOUBT:
            return odds
        return self._guess(text, odds) or _softmax(_logits(self._weights, features) + self._by_meaning(text))

    def _by_meaning(self, text: str) -> NDArray[np.float32]:
        return np.asarray(self._weights["meaning"] @ self._embed([text])[0])

    def _path(self, model: str) -> Path:
        recipe = hashlib.sha256(repr((_RECIPE, model, examples())).encode()).hexdigest()[:16]
        return self._cache / f"intents-{recipe}.npz"

    def _embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._embedder.questions([text.replace(PULL_MASK, "#123") for text in texts])

    @cached_property
    def _weights(self) -> dict[str, NDArray[np.float32]]:
        path = self._path(self._embedder.name)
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
        log.info("Learning to read questions with this model; this happens once, and may take a few minutes.")
        texts, labels = labelled_examples()
        fit = "prcite_bot.plan.training:fit"
        return dict(run_in_child("learn to read questions", fit, texts, labels, self._embed(texts)))


def labelled_examples() -> tuple[list[str], list[int]]:
    texts = [line for intent in Intent for line in examples()[intent]]
    return texts, [position for position, intent in enumerate(Intent) for _ in examples()[intent]]


@cache
def _letter_weights() -> dict[str, NDArray[np.float32]]:
    with np.load(LETTER_WEIGHTS) as shipped:
        return dict(shipped)


def _logits(weights: dict[str, NDArray[np.float32]], features: dict[int, float]) -> NDArray[np.float32]:
    return np.asarray(weights["bias"] + weights["letters"][:, list(features)] @ np.array(list(features.values())))


def _softmax(logits: NDArray[np.float32]) -> dict[Intent, float]:
    odds = np.exp(logits - logits.max())
    return dict(zip(Intent, (odds / odds.sum()).tolist(), strict=True))
