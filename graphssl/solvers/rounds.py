"""Nonnegative problems, solved so that every row is accurate relative to its own best score.

Scores fall exponentially with distance from the labels, so one solve resolves only the nearer
nodes. Those are frozen, and the rest is rescaled and solved again with them as its boundary.

A boundary that is wrong by a share of its row sums leaves the inside wrong by at most that share,
so the rounds' relative errors add up. Each round spends a part of one budget.
"""

from bisect import bisect_right

import numpy as np
from scipy.sparse import csgraph

from graphssl._utils.arrays import Array, largest, moved, on_host, row_max, row_sums, sources, zeros
from graphssl._utils.names import Selection
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.matrices import assemble
from graphssl.labels.scores import TIE, TOLERANCE, Scores
from graphssl.solvers.refinement import Refiner
from graphssl.solvers.system import System

CRAWLING = 8  # if a round settles less than one part in this many, later ones look only nearby


class Rounds:
    def __init__(self, system: System, B: Array, fixed: Array, refiner: Refiner) -> None:
        self.system, self.B, self.fixed, self.refiner = system, B, fixed, refiner
        self.budget = TOLERANCE / (2 * B.shape[1])  # a row's sum is at most c times its best
        self.carried = 0.0

    def solve(self) -> Scores:
        system, B, fixed = self.system, self.B, self.fixed
        R = B * system.inverse[:, None]
        if fixed.any():
            R += (system.graph.weights @ (B * fixed[:, None])) * system.inverse[:, None]
        scale = int(np.frexp(float(R.max()))[1])
        R *= 2.0**-scale
        if fixed.any() and not self.refiner.exact:
            system.boundary = B * fixed[:, None] * 2.0**-scale
        self.U, self.error, settled = self._round(system, R, int(system.free.sum()))
        del R
        self.exponent = np.where(system.free, float(scale), 0.0)
        if fixed.any():
            np.copyto(self.U, B, where=fixed[:, None])
        if not settled.all():
            self._far_nodes(settled)
        np.maximum(self.U, 0, out=self.U)
        return Scores(self.U, self.exponent, TIE * row_max(self.U), self.error)

    def _round(
        self, system: System, R: Array, pending: int, rim: Array | None = None
    ) -> tuple[Array, Array, Array]:
        """Solve once. Returns the solution, its error, and which rows are settled.

        `rim` marks rows beside pending nodes that were left out, as if their scores were 0.
        """
        if not R.any():  # all that feeds these rows is too small for float64
            return R, zeros(R, len(R)), ~system.free
        share = TOLERANCE - self.carried * R.shape[1]
        passes = self.refiner.passes(system, R, lambda best: share * best)
        for count, (U, error) in enumerate(passes):
            if not self.refiner.exact or (rim is None and (error <= share * row_max(U)).all()):
                inherited = self.carried * row_sums(U) if self.carried else 0
                return U, error + inherited, error == error
            sums = np.maximum(row_sums(np.maximum(U, 0)), 1e-300)
            if rim is not None:
                error = error + (sums + error)[rim].max() / self.system.least_damping
            # Spend in proportion to the progress made, so that the budget lasts.
            relative = np.minimum(error, sums) / sums
            spare = (self.budget - self.carried) / 2
            spare *= int((system.free & (relative <= spare)).sum()) / pending
            settled = system.free & (relative <= spare)
            enough = int(settled.sum())
            if 2 * enough > int(system.free.sum()) or (enough and count) or rim is not None:
                break
        error = error + self.carried * sums
        self.carried += float((relative * settled).max())
        return U, error, settled | ~system.free

    def _far_nodes(self, settled: Array) -> None:
        self.U[~settled] = 0
        pending, hops = np.flatnonzero(~settled), None
        self.place = np.full_like(settled, -1, dtype=np.int32)
        front, ahead, most = 0, 64, 0
        while len(pending):
            size = len(pending) if hops is None else self._within(hops, pending, front + ahead)
            rows = pending[:size]
            system, R, scale = self._cut_out(rows)
            if not R.any():  # cut off by fixed zeros
                self.error[pending] = 0
                return
            rim = None if hops is None or size == len(pending) else hops[rows] == front + ahead
            U, error, settled = self._round(system, R, len(pending), rim)
            done, left = rows[settled], rows[~settled]
            self.U[done], self.error[done], self.exponent[done] = U[settled], error[settled], scale
            pending[len(done) : size] = left
            pending = pending[len(done) :]

            if hops is not None:
                gained = int(hops[done].max()) - front if len(done) else 0
                front += max(gained, 0)
                # Look further for as long as that pays, or if hardly anything could be settled.
                ahead *= 2 if gained > 1.5 * most or CRAWLING**2 * len(done) < size else 1
                most = max(most, gained)
            elif CRAWLING * len(done) < len(pending) and self.system.least_damping > 0:
                hops = self._hops()
                pending = pending[np.argsort(hops[pending])]
                waiting = zeros(settled, len(hops), dtype=bool)
                waiting[pending] = True
                front = int(hops[~waiting & np.isfinite(hops)].max())

    def _hops(self) -> Array:
        """Each node's distance from the rows that have a right side."""
        starts = np.flatnonzero(on_host(largest(self.B) > 0))
        W = on_host(self.system.graph.weights).T.tocsr()
        return moved(csgraph.dijkstra(W, indices=starts, unweighted=True, min_only=True), self.B)

    @staticmethod
    def _within(hops: Array, pending: Array, limit: int) -> int:
        """How many of the pending nodes, nearest first, are at most `limit` hops away."""
        return bisect_right(pending, limit, key=hops.__getitem__)

    def _cut_out(self, rows: Array) -> tuple[System, Array, int]:
        """The system of some rows alone, its right side over `2 ** scale`, and that scale."""
        whole = self.system.graph
        W, inverse = whole.weights[rows], self.system.inverse[rows]
        source = sources(W)
        own = np.arange(len(rows), dtype=np.int32, like=rows)
        self.place[rows] = own
        target = self.place[W.indices]
        self.place[rows] = -1
        inside, outside = target >= 0, target < 0
        inner = assemble(
            W.data[inside], target[inside], np.bincount(source[inside], None, len(rows))
        )
        graph = AffinityGraph(Selection(whole.nodes, rows), inner, whole.directed)
        source, neighbour, weight = source[outside], W.indices[outside], W.data[outside]
        shift = self.system.shift[rows] + np.bincount(source, weight, len(rows))

        # Each row is fed by its own right side and by its frozen neighbours, at any scale.
        fed = np.concatenate([own, source])
        feeds = np.concatenate([self.B[rows], self.U[neighbour]])
        logs = np.concatenate([0 * inverse, np.log2(weight) + self.exponent[neighbour]])
        sizes = row_max(feeds)
        live = sizes > 0
        fed, sizes = fed[live], sizes[live]
        logs = logs[live] + np.log2(sizes) + np.log2(inverse[fed])
        scale = int(logs.max()) if len(logs) else 0
        R = zeros(feeds, len(rows), feeds.shape[1])
        np.add.at(R, fed, feeds[live] / sizes[:, None] * np.exp2(logs - scale)[:, None])
        return System(graph, shift, shift == shift), R, scale
