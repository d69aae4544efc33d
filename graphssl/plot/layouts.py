"""Where to draw the nodes, in time that is linear in the edges. Positions are complex numbers."""

from typing import Any

import numpy as np
from scipy.sparse import csgraph, issparse

from graphssl._utils.arrays import Array, Sparse, on_host
from graphssl.graph.inputs import as_graph

PIVOTS, STEPS, REPELLED = 30, 120, 4
UNFOLDED = 50  # nodes, below which forces alone untangle a component


def layout(G: Any) -> Array:
    """n x 2: points in the plane stay where they are, and all else is laid out by its edges."""
    graph = as_graph(G, "weight", False)
    X = graph.fitted and graph.fitted.given
    if X is not None and X.shape[1] == 2 and not issparse(X):
        return np.array(on_host(X), float)
    graph, rng = graph.undirected.on_host, np.random.default_rng(0)
    order, sizes = np.argsort(graph.components, kind="stable"), np.bincount(graph.components)
    W, starts = graph.weights[order][:, order], np.cumsum(sizes) - sizes
    z = (rng.random(len(graph)) + 1j * rng.random(len(graph))).astype(np.complex64)
    loose = np.repeat(sizes > 2, sizes)
    for start, size in zip(starts[sizes >= UNFOLDED], sizes[sizes >= UNFOLDED], strict=True):
        rows = slice(start, start + size)
        places, depth = _by_distances(W[rows, rows], rng)
        z[rows] = places + 0.1 * z[rows]
        loose[rows] = depth <= 2 * size**0.4  # a mesh is deeper, and is unrolled already
    if loose.any():
        z[loose] = _by_forces(W[loose][:, loose], z[loose], graph.components[order][loose], rng)
    z = _in_squares(z, starts, sizes) + np.repeat(_shelves(sizes), sizes)
    return np.column_stack([z.real, z.imag])[np.argsort(order)]


def _by_distances(W: Sparse, rng: np.random.Generator) -> tuple[Array, float]:
    """Positions from the distances to a few pivots (Brandes and Pich), and the longest of those."""
    n = W.shape[0]
    hops = csgraph.dijkstra(W, indices=rng.choice(n, PIVOTS, replace=False), unweighted=True)
    squares = hops**2 - (hops**2).mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    x, y = np.linalg.eigh(squares @ squares.T)[1][:, -2:].T @ squares
    return (y + 1j * x) / (np.hypot(x, y).std() + 1e-9) * n**0.25, hops.max()


def _by_forces(W: Sparse, z: Array, part: Array, rng: np.random.Generator) -> Array:
    """Each node moves towards two neighbours, and away from a few others of its component."""
    first, degrees = np.searchsorted(part, part), np.diff(W.indptr)
    sizes = np.searchsorted(part, part, "right") - first
    for step in np.linspace(1, 0.02, STEPS, dtype=np.float32):
        for _ in range(2):
            gap = z[W.indices[W.indptr[:-1] + (rng.random(len(z)) * degrees).astype(int)]] - z
            z += gap * (step / 2 / (1 + abs(gap) ** 2 / 9))
        for _ in range(REPELLED):
            gap = z - z[first + (rng.random(len(z)) * sizes).astype(int)]
            size = abs(gap) ** 2
            z += gap * (2 * step / ((0.3 + size) * (1 + size / 30)))
    return z


def _in_squares(z: Array, starts: Array, sizes: Array) -> Array:
    """Each component around 0, within a square whose area is its size."""

    def each(reduce: np.ufunc, values: Array) -> Array:
        return np.repeat(reduce.reduceat(values, starts), sizes)

    count = np.repeat(sizes, sizes)
    z = z - each(np.add, z) / count
    # A few stragglers would squeeze the rest into a dot, so they are drawn in.
    far = abs(z) / (2 * each(np.add, abs(z)) / count + 1e-9)
    z /= (1 + far**4) ** 0.25
    middle = [(each(np.maximum, x) + each(np.minimum, x)) / 2 for x in (z.real, z.imag)]
    z -= middle[0] + 1j * middle[1]
    reach = each(np.maximum, np.maximum(abs(z.real), abs(z.imag)))
    return np.asarray(z * (0.48 * np.sqrt(count) - 0.3) / np.maximum(reach, 1e-9))


def _shelves(sizes: Array) -> Array:
    """The middles of those squares, in rows, the largest first."""
    sides, middles = np.sqrt(sizes), np.zeros(len(sizes), complex)
    width = max(np.sqrt(sizes.sum()), sides.max() + 1)
    x = y = height = 0.0
    for k in np.argsort(-sizes, kind="stable").tolist():
        side = sides[k]
        if x + side > width:
            x, y, height = 0.0, y + height, 0.0
        middles[k] = complex(y + side / 2, -x - side / 2)  # on their side, as pictures are wide
        x, height = x + side, max(height, side)
    return middles
