"""Exact nearest neighbours: rough candidates, true distances, and a check that none was missed."""

import numpy as np
from scipy.sparse import issparse

from graphssl._utils.arrays import Array, on_gpu
from graphssl._utils.threads import in_parallel, serial_blas
from graphssl.construction.features.distances import distances
from graphssl.construction.features.matrix import Features, values_of
from graphssl.construction.points.ball import within
from graphssl.construction.points.products import Products
lazy from graphssl.construction.points.tiles import tiled_candidates

SPARE = 4  # candidates beyond k, so that rounding seldom reaches the k-th
SMALL = 2**22  # pairs that NumPy gets through before numba could be imported


def exact_nearest(X: Features, Q: Features | None, k: int) -> tuple[Array, Array]:
    """The k nearest points to each query, nearest first, and their distances.

    With no queries, the points are their own, and none is its own neighbour.
    """
    queries = X if Q is None else Q
    own = np.arange(X.shape[0], like=values_of(X)) if Q is None else None
    large = X.shape[0] * queries.shape[0] >= SMALL and not issparse(X) and k < 256
    rough = large or on_gpu(X)
    found, distance, rows = _attempt(X, Q, own, k, np.float32 if rough else float)
    if rough and len(rows):
        skip = None if own is None else rows
        found[rows], distance[rows], still = _attempt(X, queries[rows], skip, k, float)
        rows = rows[still]
    if not len(rows):
        return found, distance

    # What is left are ties and near-duplicates. Measure all that could be nearer than the k-th.
    for query, point, length in within(X, queries[rows], distance[rows, -1] * (1 + 1e-12)):
        if Q is None:
            length[point == rows[query]] = np.inf
        order = np.lexsort(np.stack([length, query]))
        done, first = np.unique(query, return_index=True)
        best = order[first[:, None] + np.arange(k, like=first)]
        found[rows[done]], distance[rows[done]] = point[best], length[best]
    return found, distance


def _attempt(
    X: Features, Q: Features | None, own: Array | None, k: int, dtype: type
) -> tuple[Array, Array, Array]:
    """Neighbours by products in `dtype`, their distances, and the queries that are in doubt."""
    queries, others = X if Q is None else Q, X.shape[0] - (own is not None)
    products, count = Products(X, Q, dtype), min(k + SPARE, others)
    if dtype is float:
        candidates, last = _partitioned_candidates(products, own, count)
    elif on_gpu(X):
        from graphssl.kernels.gpu import neighbours

        sides = products.points, products.norms, products.queries, products.query_norms
        candidates, last = neighbours.candidates(*sides, products.own, count)
        last *= products.unit**2
    else:
        candidates, last = tiled_candidates(products, count)
    found, distance = ranked(X, queries, candidates, k)
    radius = distance[:, -1]
    doubt = (radius**2 * (1 - 1e-10) - (last - products.error(radius))) * (count < others)
    if (doubt > 0).any() and all((np.rint(A) == A).all() for A in map(values_of, (X, queries))):
        doubt -= 0.5  # between whole numbers, squared distances that differ do so by 1 or more
    return found, distance, np.flatnonzero(doubt > 0)


def ranked(X: Features, Q: Features, candidates: Array, k: int) -> tuple[Array, Array]:
    """The k nearest of each query's candidates, by their true distances."""
    query = np.repeat(
        np.arange(len(candidates), dtype=np.int32, like=candidates), candidates.shape[1]
    )
    distance = distances(Q, query, X, candidates.ravel()).reshape(candidates.shape)
    order = np.argsort(distance, axis=1)[:, :k]
    return np.take_along_axis(candidates, order, 1), np.take_along_axis(distance, order, 1)


def _partitioned_candidates(
    products: Products, own: Array | None, count: int
) -> tuple[Array, Array]:
    last = np.empty_like(products.query_norms)
    found = np.empty_like(last, np.int32, shape=(len(last), count))
    # Each square carries its column in its last bits, since sorting values is several times quicker
    # than sorting their indices. That only rounds them down, which is the safe side.
    columns = np.arange(len(products.norms), like=last)
    mask = 2 ** len(columns).bit_length() - 1
    blocks = products.parts()

    def work(start: int, stop: int) -> None:
        for part in blocks[start:stop]:
            squares = products.squares(part)
            if own is not None:
                squares[np.arange(len(squares), like=last), own[part]] = np.inf
            keys = squares.view(np.int64)
            keys &= ~mask
            keys |= columns
            keys.partition(count - 1, axis=1)
            found[part] = keys[:, :count] & mask
            last[part] = (keys[:, count - 1] & ~mask).view(float)

    with serial_blas():
        in_parallel(work, len(blocks), 0 if on_gpu(last) else len(last) * len(columns))
    return found, last
