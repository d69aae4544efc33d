"""The rows whose scores were too small to resolve beside the others, part by part.

Each part is a system of its own. The rows that are settled already are its boundary, and its right
side is scaled up to about 1.
"""

from bisect import bisect_right
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from scipy.sparse import csgraph

from graphssl._utils.arrays import Array, largest, moved, on_host, row_max, sources, zeros
from graphssl._utils.names import Selection
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.matrices import assemble
from graphssl.solvers.system import System

SLOW_PROGRESS = 8  # if a round settles under one row in this many, later ones look only nearby
FIRST_WINDOW = 64  # hops


@dataclass
class Solution:
    """Row i is `U[i] * 2 ** exponent[i]`, and its error is in the same unit."""

    U: Array
    exponent: Array
    error: Array


class Part(NamedTuple):
    """A system to solve next, whose right side is `R * 2 ** exponent`."""

    system: System
    R: Array
    exponent: int
    cut: Array | None = None  # its rows beside pending ones that were left out, as if they were 0


class FarNodes(Protocol):
    @property
    def count(self) -> int:
        """How many rows are pending."""
        ...

    def next_part(self) -> Part | None:
        """None if every pending row is 0."""
        ...

    def settle(self, part: Part, U: Array, error: Array, settled: Array) -> None:
        """Write the settled rows of that part's solution into the whole."""
        ...


class SubgraphFarNodes:
    """`FarNodes` for a graph in memory. Each part is cut out, and costs only as its size does."""

    def __init__(self, system: System, B: Array, solution: Solution, pending: Array) -> None:
        self._system = system
        self._B = B
        self._solution = solution
        self._pending = np.flatnonzero(pending)
        self._place = np.full_like(pending, -1, dtype=np.int32)  # of each row in a part
        self._window: Window | None = None
        solution.U[pending] = 0
        solution.error[pending] = 0

    @property
    def count(self) -> int:
        return len(self._pending)

    def next_part(self) -> Part | None:
        size = self._window.size(self._pending) if self._window else self.count
        rows = self._pending[:size]
        part = self._cut_out(rows)
        if not part.R.any():  # fixed zeros stand between these rows and every source
            return None
        if self._window and size < self.count:
            return part._replace(cut=self._window.outermost(rows))
        return part

    def settle(self, part: Part, U: Array, error: Array, settled: Array) -> None:
        size = len(settled)
        rows = self._pending[:size]
        done, left = rows[settled], rows[~settled]
        self._solution.U[done] = U[settled]
        self._solution.error[done] = error[settled]
        self._solution.exponent[done] = part.exponent

        # In place, as copying all that is pending in every round would take quadratic time.
        self._pending[len(done) : size] = left
        self._pending = self._pending[len(done) :]

        if self._window:
            self._window.advance(done, size)
        elif SLOW_PROGRESS * len(done) < self.count and self._system.least_damping > 0:
            self._window = Window(self._system.graph, self._B, self._pending)
            self._pending = self._pending[np.argsort(self._window.hops[self._pending])]

    def _cut_out(self, rows: Array) -> Part:
        whole = self._system.graph
        size = len(rows)
        W = whole.weights[rows]
        source = sources(W)
        self._place[rows] = np.arange(size, dtype=np.int32, like=rows)
        target = self._place[W.indices]
        self._place[rows] = -1

        inside = target >= 0
        counts = np.bincount(source[inside], minlength=size)
        weights = assemble(W.data[inside], target[inside], counts)
        graph = AffinityGraph(Selection(whole.nodes, rows), weights, whole.directed)

        # An edge that leaves the part stays in the diagonal, where it acts as a shift.
        outside = ~inside
        source, neighbour, weight = source[outside], W.indices[outside], W.data[outside]
        shift = self._system.shift[rows] + np.bincount(source, weight, size)
        system = System(graph, shift, free=np.ones_like(shift, dtype=bool))
        return Part(system, *self._right_side(rows, source, neighbour, weight))

    def _right_side(
        self, rows: Array, source: Array, neighbour: Array, weight: Array
    ) -> tuple[Array, int]:
        """Each row's own right side, plus what its settled neighbours send it along these edges.

        The terms may be of any size, so they are scaled as logarithms before they are added.
        """
        own = np.arange(len(rows), dtype=np.int32, like=rows)
        receiver = np.concatenate([own, source])
        terms = np.concatenate([self._B[rows], self._solution.U[neighbour]])
        edge_logs = np.log2(weight) + self._solution.exponent[neighbour]
        logs = np.concatenate([zeros(edge_logs, len(rows)), edge_logs])

        sizes = row_max(terms)
        nonzero = sizes > 0
        receiver, terms, sizes = receiver[nonzero], terms[nonzero], sizes[nonzero]
        inverse_diagonal = self._system.inverse_diagonal[rows[receiver]]
        logs = logs[nonzero] + np.log2(sizes) + np.log2(inverse_diagonal)

        exponent = int(logs.max()) if len(logs) else 0
        R = zeros(terms, len(rows), terms.shape[1])
        np.add.at(R, receiver, terms / sizes[:, None] * np.exp2(logs - exponent)[:, None])
        return R, exponent


class Window:
    """The pending rows that are at most a few hops beyond the settled ones.

    On a very deep graph each round settles only a thin layer. Solving for no more than this window
    keeps the time of all the rounds linear in the size of the graph.

    Attributes:
        hops: Each node's distance from the rows that have a right side.
    """

    def __init__(self, graph: AffinityGraph, B: Array, pending: Array) -> None:
        starts = np.flatnonzero(on_host(largest(B) > 0))
        reversed_edges = on_host(graph.weights).T.tocsr()
        hops = csgraph.dijkstra(reversed_edges, indices=starts, unweighted=True, min_only=True)
        self.hops = moved(hops, B)
        settled = np.isfinite(self.hops)
        settled[pending] = False
        self._front = int(self.hops[settled].max())
        self._depth = FIRST_WINDOW
        self._best_gain = 0

    def size(self, pending: Array) -> int:
        """How many of the pending rows, which are sorted by their hops, are in the window."""
        return bisect_right(pending, self._front + self._depth, key=self.hops.__getitem__)

    def outermost(self, rows: Array) -> Array:
        mask: Array = self.hops[rows] == self._front + self._depth
        return mask

    def advance(self, done: Array, size: int) -> None:
        """Move on, after a round that settled the rows `done` in a window of so many."""
        gain = int(self.hops[done].max()) - self._front if len(done) else 0
        self._front += max(gain, 0)
        deeper_paid = gain > 1.5 * self._best_gain
        hardly_moved = SLOW_PROGRESS**2 * len(done) < size
        if deeper_paid or hardly_moved:
            self._depth *= 2
        self._best_gain = max(self._best_gain, gain)
