"""Fit the intent classifier. Run it aside: scikit-learn would stay in the bot's memory for good."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from prcite_bot.plan.features import BUCKETS, features_of

_EMBEDDING_SCALE = 0.05  # each dimension is standardised, since models spread their vectors very differently
_INVERSE_PENALTY = 20


def fit(texts: list[str], labels: list[int], vectors: NDArray[np.float32]) -> dict[str, NDArray[np.float32]]:
    mean, scale = vectors.mean(axis=0), _EMBEDDING_SCALE / (vectors.std(axis=0) + 1e-6)
    cells = [(value, row, bucket) for row, text in enumerate(texts) for bucket, value in features_of(text).items()]
    values, rows, buckets = zip(*cells, strict=True)
    letters = sparse.csr_matrix((values, (rows, buckets)), shape=(len(texts), BUCKETS))
    inputs = sparse.hstack([letters, (vectors - mean) * scale], format="csr", dtype=np.float32)
    model = LogisticRegression(C=_INVERSE_PENALTY, max_iter=300).fit(inputs, labels)
    meaning = model.coef_[:, BUCKETS:] * scale
    quick = LogisticRegression(C=_INVERSE_PENALTY, max_iter=300).fit(letters.astype(np.float32), labels)
    return {
        "letters": model.coef_[:, :BUCKETS].astype(np.float16),
        "meaning": meaning,
        "bias": model.intercept_ - meaning @ mean,
        "quick_letters": quick.coef_.astype(np.float16),
        "quick_bias": quick.intercept_,
    }
