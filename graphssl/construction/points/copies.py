"""Find identical rows."""

import numpy as np
from scipy.sparse import issparse

from graphssl._utils.arrays import Array, moved, on_gpu
from graphssl.construction.features.distances import distances
from graphssl.construction.features.matrix import Features


def originals(X: Features) -> Array:
    """For each row, the first row that equals it."""
    direction = np.random.default_rng(0).normal(size=X.shape[1])
    # Not BLAS, which may round equal rows differently.
    if on_gpu(X):
        keys = (X * moved(direction, X)).sum(axis=1)
    else:
        keys = X @ direction if issparse(X) else np.einsum("ij,j->i", X, direction)
    original = np.arange(len(keys), dtype=np.int32, like=keys)
    waiting = original.copy()
    while len(waiting):  # again only for different rows that share a key
        _, first, group = np.unique(keys[waiting], return_index=True, return_inverse=True)
        candidate = waiting[first][group]
        later = candidate != waiting
        waiting, candidate = waiting[later], candidate[later]
        same = distances(X, waiting, X, candidate) == 0
        original[waiting[same]] = candidate[same]
        waiting = waiting[~same]
    return original
