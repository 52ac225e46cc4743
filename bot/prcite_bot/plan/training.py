"""Fit the intent classifier. Run it aside: scikit-learn would stay in the bot's memory for good.

`python -m prcite_bot.plan.training` makes the weights that come with the package, after a change of the examples.
"""

import hashlib

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from prcite_bot.plan.classifier import LETTER_WEIGHTS, labelled_examples
from prcite_bot.plan.features import BUCKETS, features_of

_EMBEDDING_SCALE = 0.05  # each dimension is standardised, since models spread their vectors very differently
_INVERSE_PENALTY, _ITERATIONS = 20, 300
_STEP = 1 / 128  # weights that are rounded to it compress well, and give nearly the same odds


def fit(texts: list[str], labels: list[int], vectors: NDArray[np.float32]) -> dict[str, NDArray[np.float32]]:
    mean, scale = vectors.mean(axis=0), _EMBEDDING_SCALE / (vectors.std(axis=0) + 1e-6)
    model = _fitted(sparse.hstack([_letters(texts), (vectors - mean) * scale], format="csr", dtype=np.float32), labels)
    meaning = model.coef_[:, BUCKETS:] * scale
    return {
        "letters": model.coef_[:, :BUCKETS].astype(np.float16),
        "meaning": meaning,
        "bias": model.intercept_ - meaning @ mean,
    }


def fingerprint() -> str:
    """Of all that the package's weights are made from. The weights themselves vary a little with the processor."""
    texts, labels = labelled_examples()
    features = [sorted((bucket, round(value, 5)) for bucket, value in features_of(text).items()) for text in texts]
    return hashlib.sha256(repr((features, labels, BUCKETS, _INVERSE_PENALTY, _ITERATIONS, _STEP)).encode()).hexdigest()


def _letters(texts: list[str]) -> sparse.csr_matrix:
    cells = [(value, row, bucket) for row, text in enumerate(texts) for bucket, value in features_of(text).items()]
    values, rows, buckets = zip(*cells, strict=True)
    return sparse.csr_matrix((values, (rows, buckets)), shape=(len(texts), BUCKETS))


def _fitted(inputs: sparse.csr_matrix, labels: list[int]) -> LogisticRegression:
    return LogisticRegression(C=_INVERSE_PENALTY, max_iter=_ITERATIONS).fit(inputs, labels)


def _save_letter_weights() -> None:
    texts, labels = labelled_examples()
    model = _fitted(_letters(texts).astype(np.float32), labels)
    letters = (np.round(model.coef_ / _STEP) * _STEP + 0.0).astype(np.float16)  # adding zero turns -0.0 into 0.0
    np.savez_compressed(LETTER_WEIGHTS, letters=letters, bias=model.intercept_, fingerprint=fingerprint())


if __name__ == "__main__":
    _save_letter_weights()
