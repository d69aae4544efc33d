"""Where to draw the nodes, in time that is linear in the edges."""

from typing import Any

import numpy as np
from scipy.sparse import csgraph, issparse

from graphssl.arrays import Array, Sparse, on_host
from graphssl.inputs import as_graph

PIVOTS, STEPS, REPELLED = 30, 120, 4


def layout(G: Any) -> Array:
    """n x 2: points in the plane stay where they are, and all else is laid out by its edges."""
    graph = as_graph(G, "weight", False)
    X = graph.fitted and graph.fitted.links.features
    if X is not None and X.shape[1] == 2 and not issparse(X):
        return np.array(on_host(X), float)
    graph = graph.undirected.on_host
    sizes, rng = np.bincount(graph.components), np.random.default_rng(0)
    members = np.split(np.argsort(graph.components, kind="stable"), np.cumsum(sizes)[:-1])
    places, x, y, height = np.zeros((len(graph), 2)), 0.0, 0.0, 0.0
    width = 1.25 * max(np.sqrt(len(graph)), np.sqrt(sizes.max()) + 1)
    # Components go on shelves, the largest first, each in a square with an area of its size.
    for rows in sorted(members, key=len, reverse=True):
        side = np.sqrt(len(rows))
        if x + side > width:
            x, y, height = 0.0, y - height, 0.0
        turn = np.exp(2j * np.pi * np.arange(len(rows)) / len(rows))
        z = _connected(graph.weights[rows][:, rows], rng) if len(rows) > 8 else turn / 2
        z -= complex(z.real.max() + z.real.min(), z.imag.max() + z.imag.min()) / 2
        z *= 0.45 * side / max(abs(z.real).max(), abs(z.imag).max(), 1e-9)
        places[rows] = np.column_stack([x + side / 2 + z.real, y - side / 2 + z.imag])
        x, height = x + side, max(height, side)
    return places


def _connected(W: Sparse, rng: np.random.Generator) -> Array:
    """Complex positions: from distances to a few pivots (Brandes and Pich), then sampled forces."""
    n = W.shape[0]
    hops = csgraph.dijkstra(
        W, indices=rng.choice(n, min(PIVOTS, n), replace=False), unweighted=True
    )
    squares = hops**2 - (hops**2).mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    x, y = np.linalg.eigh(squares @ squares.T)[1][:, -2:].T @ squares
    z = (y + 1j * x) / (np.hypot(x, y).std() + 1e-9) * n**0.25
    z = (z + 0.1 * (rng.random(n) + 1j * rng.random(n))).astype(np.complex64)
    if hops.max() > 2 * n**0.4:  # a mesh, which the distances have already unrolled
        return np.asarray(z)
    target = W.indices
    for step in np.linspace(1, 0.02, STEPS):
        # Each node moves towards two of its neighbours, and away from a few nodes at random.
        for _ in range(2):
            gap = z[target[W.indptr[:-1] + (rng.random(n) * np.diff(W.indptr)).astype(int)]] - z
            z += step * gap / (1 + abs(gap) ** 2 / 9) / 2
        for _ in range(REPELLED):
            gap = z - z[rng.permutation(n)]
            size = abs(gap) ** 2
            z += step * 2 * gap / ((0.3 + size) * (1 + size / 30))
    return np.asarray(z)
