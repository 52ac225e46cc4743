"""Logistic regression on a question's embedding and its letters. The letters are what survives a typo."""

import hashlib
import logging
import tempfile
import zlib
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from prcite_bot.understand.intents import PULL_MASK, Intent, examples
from prcite_bot.understand.vocabulary import example_words, subject_words, tokens
from prcite_index.search.embedder import Embedder

log = logging.getLogger(__name__)

_RECIPE = "1"  # raise it when the features or the training change, so that cached weights are not reused
_BUCKETS = 1 << 14
_EMBEDDING_SCALE = 0.05  # each dimension is standardised, since models spread their vectors very differently
_INVERSE_PENALTY = 20


def _features(text: str) -> dict[int, float]:
    words = tokens(text)
    # A word that the examples lack stands for any subject: "who suggested the <?>".
    shapes = ["<", *(word if word in example_words() else "<?>" for word in words), ">"]
    groups = (
        [*shapes, *map(" ".join, pairwise(shapes)), *[f"subjects {min(len(subject_words(text)), 3)}"] * 2],
        [f"~{f' {word} '[at : at + size]}" for word in words for size in (3, 4) for at in range(len(word) + 3 - size)],
    )
    features: dict[int, float] = {}
    for group in groups:
        counts = Counter(zlib.crc32(feature.encode()) % _BUCKETS for feature in group)
        length = sum(count * count for count in counts.values()) ** 0.5
        features |= {bucket: features.get(bucket, 0) + count / length for bucket, count in counts.items()}
    return features


class IntentClassifier:
    """Trained on first use, and cached for each model."""

    def __init__(self, embedder: Embedder, cache: Path) -> None:
        self._embedder, self._cache = embedder, cache

    def probabilities(self, text: str) -> dict[Intent, float]:
        weights = self._weights
        features = _features(text)
        logits = weights["bias"] + weights["meaning"] @ self._embed([text])[0]
        logits += weights["letters"][:, list(features)] @ np.array(list(features.values()))
        odds = np.exp(logits - logits.max())
        return dict(zip(Intent, (odds / odds.sum()).tolist(), strict=True))

    def _embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._embedder.questions([text.replace(PULL_MASK, "#123") for text in texts])

    @cached_property
    def _weights(self) -> dict[str, NDArray[np.float32]]:
        recipe = hashlib.sha256(repr((_RECIPE, self._embedder.name, examples())).encode()).hexdigest()[:16]
        path = self._cache / f"intents-{recipe}.npz"
        if path.exists():
            with np.load(path) as cached:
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
        from scipy import sparse
        from sklearn.linear_model import LogisticRegression

        self._embed([""])  # a model that won't load fails before the promise below
        log.info("Learning to read questions with this model; this happens once, and takes about a minute.")
        texts = [line for intent in Intent for line in examples()[intent]]
        labels = [position for position, intent in enumerate(Intent) for _ in examples()[intent]]
        vectors = self._embed(texts)
        mean, scale = vectors.mean(axis=0), _EMBEDDING_SCALE / (vectors.std(axis=0) + 1e-6)
        cells = [(value, row, bucket) for row, text in enumerate(texts) for bucket, value in _features(text).items()]
        values, rows, buckets = zip(*cells, strict=True)
        letters = sparse.csr_matrix((values, (rows, buckets)), shape=(len(texts), _BUCKETS))
        inputs = sparse.hstack([letters, (vectors - mean) * scale], format="csr", dtype=np.float32)
        model = LogisticRegression(C=_INVERSE_PENALTY, max_iter=300).fit(inputs, labels)
        meaning = model.coef_[:, _BUCKETS:] * scale
        return {"letters": model.coef_[:, :_BUCKETS], "meaning": meaning, "bias": model.intercept_ - meaning @ mean}
