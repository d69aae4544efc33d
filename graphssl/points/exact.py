"""Exact nearest neighbours: rough candidates, true distances, and a check that none was missed."""

import numpy as np
from scipy.sparse import issparse

from graphssl.arrays import Array, on_gpu
from graphssl.points.ball import within
from graphssl.points.distances import distances
from graphssl.points.features import Features, values_of
from graphssl.points.products import Products

SPARE = 4  # candidates beyond k, so that rounding seldom reaches the k-th
SMALL = 2**22  # pairs that NumPy gets through before numba could be imported


def exact_nearest(X: Features, Q: Features | None, k: int) -> tuple[Array, Array]:
    """The k nearest points to each query, nearest first, and their distances.

    With no queries, the points are their own, and none is its own neighbour.
    """
    queries, others = X if Q is None else Q, X.shape[0] - (Q is None)
    count = min(k + SPARE, others)
    if on_gpu(X):
        from graphssl.gpu import neighbours

        products = Products(X, Q, np.float32)
        sides = products.points, products.norms, products.queries, products.query_norms
        candidates, last = neighbours.candidates(*sides, products.own, count)
        last *= products.unit**2
    elif issparse(X) or X.shape[0] * queries.shape[0] < SMALL or count > 256:
        products = Products(X, Q, float)
        candidates, last = _partitioned_candidates(products, count)
    else:
        from graphssl.points.tiles import tiled_candidates

        products = Products(X, Q, np.float32)
        candidates, last = tiled_candidates(products, count)
    found, distance = ranked(X, queries, candidates, k)
    if count == others:
        return found, distance

    radius = distance[:, -1]
    doubt = radius**2 * (1 - 1e-12) - (last - products.error(radius))
    del products
    if (doubt > 0).any():
        values = map(values_of, (X, queries))
        whole = all((np.rint(A) == A).all() for A in values)  # then squares differ by 1 or more
        rows = np.flatnonzero(doubt > (0.5 if whole else 0))
        for query, point, length in (
            within(X, queries[rows], radius[rows] * (1 + 1e-12)) if len(rows) else ()
        ):
            if Q is None:
                length[point == rows[query]] = np.inf
            order = np.lexsort(np.stack([length, query]))
            done, first = np.unique(query, return_index=True)
            best = order[first[:, None] + np.arange(k, like=first)]
            found[rows[done]], distance[rows[done]] = point[best], length[best]
    return found, distance


def ranked(X: Features, Q: Features, candidates: Array, k: int) -> tuple[Array, Array]:
    """The k nearest of each query's candidates, by their true distances."""
    query = np.repeat(
        np.arange(len(candidates), dtype=np.int32, like=candidates), candidates.shape[1]
    )
    distance = distances(Q, query, X, candidates.ravel()).reshape(candidates.shape)
    order = np.argsort(distance, axis=1)[:, :k]
    return np.take_along_axis(candidates, order, 1), np.take_along_axis(distance, order, 1)


def _partitioned_candidates(products: Products, count: int) -> tuple[Array, Array]:
    found = np.empty((len(products.query_norms), count), np.int32)
    last = np.empty(len(found))
    for part, squares in products.blocks():
        if products.own:
            np.fill_diagonal(squares[:, part], np.inf)
        found[part] = np.argpartition(squares, count - 1, axis=1)[:, :count]
        last[part] = squares[np.arange(len(squares)), found[part, -1]]
    return found, last
