"""The local Gram matrices."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from graphssl import Array, in_parallel
lazy from graphssl_plugins.weighting.lnp import kernels

RIDGE = 1e-3
NUMBERS = 2**22  # of differences held at once


def gram_matrices(X: Any, centres: Array, neighbours: Array, compiled: bool) -> Array:
    """For each patch, G / trace(G) + RIDGE I, with G[a, b] = (x - x_a)·(x - x_b) (equation 2).

    G alone is singular when neighbours repeat or outnumber the dimensions.
    """
    m, k = neighbours.shape
    G = np.zeros((m, k, k), like=centres)
    if compiled and isinstance(X, np.ndarray):
        in_parallel(lambda a, b: kernels.grams(a, b, X, centres, neighbours, RIDGE, G), m)
        return G
    step = max(NUMBERS * X.shape[0] // (k * max(X.size, 1)), 1)
    for start in range(0, m, step):
        part = slice(start, start + step)
        if issparse(X):
            _sparse(X[neighbours[part].ravel()] - X[np.repeat(centres[part], k)], G[part])
        else:
            Z = X[neighbours[part]].astype(float) - X[centres[part]][:, None]
            G[part] = Z @ Z.transpose(0, 2, 1)
    trace = np.trace(G, axis1=1, axis2=2)
    G /= np.where(trace > 0, trace, 1)[:, None, None]
    return G + np.asarray(RIDGE * np.eye(k), like=G)


def _sparse(Z: Any, G: Array) -> None:
    """Each patch gets columns of its own, so that Z Zᵀ has only the blocks that are wanted."""
    k = G.shape[1]
    patch = np.repeat(np.arange(Z.shape[0]) // k, np.diff(Z.indptr))
    columns = np.unique(patch * Z.shape[1] + Z.indices, return_inverse=True)[1]
    Z = csr_array((Z.data, columns, Z.indptr), shape=(Z.shape[0], len(columns) + 1))
    blocks = (Z @ Z.T).tocoo()
    G.reshape(-1, k)[blocks.row, blocks.col % k] = blocks.data
