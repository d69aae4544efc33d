"""The program of a hub, solved without its Gram matrix, in time that is linear in its degree."""

from typing import Any

import numpy as np
from scipy.sparse import issparse

from graphssl import Array
from graphssl_plugins.weighting.lnp.gram import RIDGE

# The eigenvalues lie between RIDGE and 1 + RIDGE, which fixes the best momentum and the steps.
RATE = (RIDGE / (1 + RIDGE)) ** 0.5
STEPS = int(50 / RATE)


def wide_patch(X: Any, centre: int, neighbours: Array) -> Array:
    """Nesterov's projected gradient on min ½ vᵀGv - 1ᵀv over v >= 0."""
    if issparse(X):  # subtracting the centre from every row would make them dense
        Z, x = X[neighbours], X[[centre]].toarray()[0]
        trace = (Z.data**2).sum() - 2 * (Z @ x).sum() + len(neighbours) * (x @ x)
    else:
        Z = X[neighbours].astype(float) - X[centre]
        x, trace = np.zeros_like(Z[0]), (Z * Z).sum()
    across, scale = Z.T, 1 / trace if trace > 0 else 0.0
    v = ahead = np.zeros(len(neighbours), like=x)
    for _ in range(STEPS):
        rebuilt = across @ ahead - ahead.sum() * x
        gradient = scale * (Z @ rebuilt - x @ rebuilt) + RIDGE * ahead - 1
        previous, v = v, np.maximum(ahead - gradient / (1 + RIDGE), 0)
        if abs(v - ahead).max() <= 1e-13 * v.max():
            break
        ahead = v + (1 - RATE) / (1 + RATE) * (v - previous)
    return np.asarray(v / v.sum(), like=v)
