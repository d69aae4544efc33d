"""Features that count words."""

import numpy as np
from scipy.sparse import csr_array, issparse

from graphssl.arrays import Array, Sparse, on_gpu, scaled
from graphssl.points.features import Features, unit_rows, values_of

FULLEST = 0.15  # the share of nonzero entries; pictures of digits have more


def is_text(X: Features) -> bool:
    """By what X holds, not how it is stored."""
    values = values_of(X)
    if on_gpu(X) or not values.size or values.min() < 0:
        return False
    return bool(0 < np.count_nonzero(values) < FULLEST * X.shape[0] * X.shape[1])


def root_counts(X: Features) -> Sparse:
    """A word's tenth use says less than its first."""
    X = csr_array(X, dtype=float)
    return csr_array((np.sign(X.data) * np.sqrt(abs(X.data)), X.indices, X.indptr), shape=X.shape)


def rarity(X: Features) -> Array:
    """Each word's inverse document frequency."""
    users = np.bincount(X.indices, minlength=X.shape[1]) if issparse(X) else (X > 0).sum(axis=0)
    return np.asarray(1 + np.log((1 + X.shape[0]) / (1 + users)))


def tfidf(X: Features, rarity: Array) -> Sparse:
    return unit_rows(scaled(root_counts(X), columns=rarity))
