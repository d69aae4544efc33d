"""Which classes are neighbours of which."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from graphssl import AffinityGraph, Array, Seeds, on_host

PLENTY = 30  # edges between labelled nodes
FEWEST = 5  # labels, below which their pairs could show nothing
MOST_WORK = 2**22


class Mixing:
    """Counts of labelled pairs that are joined: by an edge or, if those are few, by three.

    Attributes:
        hops: 1 or 3. Walks of two would come back to their own class even if neighbours differ.
        pairs: About how many independent pairs were seen.
        joint: c x c, each pair of classes' share of them.
    """

    def __init__(self, graph: AffinityGraph, seeds: Seeds) -> None:
        rows, Y = on_host(seeds.rows), on_host(seeds.weighted)
        out, unit = on_host(graph.weights[seeds.rows]), float(graph.degrees.max())
        place = np.full(len(graph), -1, np.int32)
        place[rows] = np.arange(len(rows))
        self.hops, found = 1, _pairs(out, place, unit)
        if len(found.weights) < 2 * PLENTY and len(rows) >= FEWEST:
            longer = _pairs(_three_hops(graph, out, unit), np.arange(len(rows)), 1)
            self.hops, found = (3, longer) if longer.size > found.size else (1, found)
        rarer = min(
            2 * (1 - ((Y.sum(axis=0) / Y.sum()) ** 2).sum()), 1
        )  # pairs in one huge class say nothing
        self.pairs = found.size * rarer
        first, second, weights = found
        K = csr_array(
            (weights, second, np.searchsorted(first, np.arange(len(Y) + 1))), (len(Y),) * 2
        )
        joint = np.einsum("ia,ib->ab", Y, K @ Y, optimize=Y.shape[1] > 20)
        self.joint = joint / (joint.sum() or 1)


class Pairs(NamedTuple):
    """Joined labels, by their places in `seeds.rows`, and once in each direction."""

    first: Array
    second: Array
    weights: Array

    @property
    def size(self) -> float:
        """Their number, less for their unequal weights (Kish)."""
        weights = self.weights / (self.weights.max(initial=0) or 1)
        return float(weights.sum() ** 2 / ((weights**2).sum() or 1) / 2)


def _pairs(K: csr_array, place: Array, unit: float) -> Pairs:
    """From a row for each label. `place` is each column's label, or -1."""
    first = np.repeat(np.arange(K.shape[0], dtype=np.int32), np.diff(K.indptr))
    second = place.take(K.indices)
    kept = np.flatnonzero((second >= 0) & (second != first))
    return Pairs(first[kept], second[kept], K.data[kept] / unit)


def _three_hops(graph: AffinityGraph, out: csr_array, unit: float) -> csr_array:
    middle, column = np.unique(out.indices, return_inverse=True)
    rows = np.asarray(middle, like=graph.weights.indptr)
    if int(np.diff(graph.weights.indptr)[rows].sum()) > MOST_WORK:
        return csr_array((out.shape[0],) * 2)
    chances = out.data / on_host(graph.degrees[rows])[column]
    steps = csr_array((chances, column, out.indptr), shape=(out.shape[0], len(middle)))
    between = on_host(graph.weights[rows])[:, middle]
    between.data /= unit
    return csr_array(steps @ between @ steps.T)
