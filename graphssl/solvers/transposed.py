"""`(Lᵀ + diag(shift)) U = B`, in which labels are pushed along the edges of a directed graph.

Let d be the diagonal, and Q the transpose of `W / d`. Then `x = d U` solves `(I - Q) x = B`, and
counts the visits of walks that start at the labels. That is an ordinary `Equation` on the graph
with the weights Q, whose shift is `1 - Q 1`. The shift is negative at nodes that many edges point
to, but the inverse stays nonnegative, and that is all that the error bound needs.
"""

from dataclasses import replace

import numpy as np

from graphssl._utils.arrays import Array, row_sums, scaled
from graphssl._utils.errors import InputError
from graphssl.graph.affinity import AffinityGraph
from graphssl.labels.scores import Scores
from graphssl.solvers.equation import ONE_WAY_SINGULAR, Equation
from graphssl.solvers.log import Log
from graphssl.solvers.solver import Solver


class TransposedEquation:
    """As `Equation`."""

    def __init__(self, solver: Solver, shift: Array, fixed: Array, solves: int = 1) -> None:
        self.solver = solver
        self.shift = shift
        self.fixed = fixed
        graph = solver.graph
        diagonal = graph.strengths + shift
        self._diagonal = np.where(diagonal > 0, diagonal, 1.0)[:, None]
        self._trapped = ~graph.reach(fixed | (shift > 0))  # a walk that gets here never ends

        Q = scaled(graph.weights, 1 / self._diagonal[:, 0]).T.tocsr()
        Q.data = np.maximum(Q.data, np.finfo(float).tiny)  # so that no edge is lost to underflow
        visits = AffinityGraph(graph.nodes, Q, directed=True)
        self._visits = Equation(solver.on(visits), 1 - visits.strengths, fixed, solves)

    def solve(self, B: Array, log: Log, start: Array | None = None) -> Scores:
        start = None if start is None else start * self._diagonal
        x = self._visits.solve(self._right_side(B), log, start)
        # At a hub, the shift and the edges cancel down to 1, and that many digits are lost.
        assert x.error is not None
        largest_inflow = float(self._visits.solver.graph.strengths.max())
        rounding = np.finfo(float).eps * largest_inflow * row_sums(x.rows)
        return replace(x, error=x.error + rounding) / self._diagonal

    def improve(self, B: Array, log: Log, start: Array) -> Array:
        x = self._visits.improve(self._right_side(B), log, start * self._diagonal)
        U: Array = x / self._diagonal
        return U

    def _right_side(self, B: Array) -> Array:
        """For x, whose fixed rows are the diagonal times U's."""
        if self._trapped.any():
            reached = self._visits.solver.graph.reach(row_sums(B) > 0)
            if (self._trapped & reached).any():
                raise InputError(ONE_WAY_SINGULAR)
        return np.where(self.fixed[:, None], B * self._diagonal, B) if self.fixed.any() else B


AnyEquation = Equation | TransposedEquation
