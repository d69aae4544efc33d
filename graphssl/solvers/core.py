"""Eliminate the nodes of low degree exactly, which leaves the graph's core.

Real graphs have long sparse fringes, which cost an iteration most of its rows and of its steps. A
node's score is the weighted mean of its neighbours', so it can be written out of the system: its
neighbours are joined to each other, and take over its shift. That is Gaussian elimination, but with
no subtraction, so it loses no weak edge to rounding.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from graphssl._utils.arrays import Array, Sparse, scaled, sources
from graphssl.graph.affinity import AffinityGraph
from graphssl.solvers.system import System

MOST_NEIGHBOURS = 6  # of a node that is eliminated. Their new edges grow with the square of it
LEAST_SHARE = 0.05  # of the nodes, under which a round saves less than it costs


class Round(NamedTuple):
    """The elimination of some nodes, no two of which are neighbours."""

    P: Sparse  # from the scores of the nodes that remain to those of all the nodes before
    gone: Array
    inverse_diagonal: Array  # of the rows that are gone


class Core:
    """A smaller system, whose solution is the same on the rows that it has.

    Attributes:
        rows: Of the core's nodes, in the whole system.
    """

    def __init__(self, whole: System) -> None:
        W, shift, free = whole.graph.weights, whole.shift, whole.free
        self._whole, self._rounds = whole, []
        self.rows = np.arange(len(free))
        while len(gone := _independent_fringe(W, free)) > LEAST_SHARE * len(free):
            kept = free.copy()
            kept[gone] = False
            if not kept.any():
                break
            W, shift, elimination = _without(W, shift, free, gone, kept)
            self._rounds.append(elimination)
            self.rows, free = self.rows[kept], free[kept]
        # Transposing is the quickest way to sort the rows of a symmetric matrix.
        graph = AffinityGraph(range(len(free)), W.T.tocsr(), directed=False)
        self.system = System(graph, shift, free)

    def reduce(self, R: Array) -> tuple[Array, list[Array]]:
        """From columns of the right side, the core's, and what each round's rows get from it."""
        B, own_parts = np.multiply(R, self._whole.diagonal[:, None], order="C"), []
        for P, gone, inverse_diagonal in self._rounds:
            own_parts.append(B[gone] * inverse_diagonal[:, None])
            B = P.T @ B
        return B * self.system.inverse_diagonal[:, None], own_parts

    def expand(self, X: Array, own_parts: list[Array]) -> Array:
        """From the core's solution, that of the whole system."""
        for (P, gone, _), own in zip(self._rounds[::-1], own_parts[::-1], strict=True):
            X = P @ X
            X[gone] += own
        return X


def _independent_fringe(W: Sparse, free: Array) -> Array:
    """The rows of low degree that come before all their neighbours, in order of degree."""
    degrees = np.diff(W.indptr)
    low = np.flatnonzero(free & (degrees <= MOST_NEIGHBOURS))
    # Were ties broken by the rows' numbers, only one node of a path would come first.
    order = np.full(len(free), np.inf)
    order[low] = degrees[low] + np.random.default_rng(0).random(len(low))
    edges = W[low]
    ends = sources(edges)
    beaten = order[edges.indices] <= order[low[ends]]
    return np.delete(low, ends[beaten])


def _without(
    W: Sparse, shift: Array, free: Array, gone: Array, kept: Array
) -> tuple[Sparse, Array, Round]:
    """The weights and the shift of the rows that are kept. The rows that are not free go too."""
    edges = W[gone]
    inverse_diagonal = 1 / (edges.sum(axis=1) + shift[gone])
    chances = scaled(edges[:, kept], rows=inverse_diagonal)
    P = _interpolation(chances, gone, np.flatnonzero(kept), len(kept))

    # The chance that a walk which steps to a node ends before it is back among those kept.
    ending = 1.0 - free
    ending[gone] = (shift[gone] + edges @ ending) * inverse_diagonal
    remaining = W[kept]
    joined = remaining @ P
    joined.data[joined.indices == sources(joined)] = 0  # a loop adds nothing to a Laplacian
    joined.eliminate_zeros()
    return joined, shift[kept] + remaining @ ending, Round(P, gone, inverse_diagonal)


def _interpolation(chances: Sparse, gone: Array, kept: Array, n: int) -> Sparse:
    """A kept row takes its own score, and one that is gone its neighbours' by these chances."""
    rows = np.concatenate([kept, gone[sources(chances)]], dtype=np.int32)
    columns = np.concatenate([np.arange(len(kept)), chances.indices], dtype=np.int32)
    values = np.concatenate([np.ones(len(kept)), chances.data])
    return csr_array((values, (rows, columns)), shape=(n, len(kept)))
