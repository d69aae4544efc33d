"""What successive solves on one graph have in common."""

import numpy as np

from graphssl._utils.arrays import Array
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.reweighting import with_weights
from graphssl.solvers.choice import SolverChoice, is_small
from graphssl.solvers.equation import Equation
from graphssl.solvers.look_ahead import LookAhead
from graphssl.solvers.solver import Solver
from graphssl.solvers.transposed import AnyEquation, TransposedEquation


class Workspace:
    """Keeps the last equation on a graph, so that asking for the same one again costs nothing.

    Whoever runs a rule several times, for several tags or folds, gives every run one workspace.

    Args:
        transposed: Solve with Lᵀ in place of L.
    """

    def __init__(
        self,
        graph: AffinityGraph,
        choice: SolverChoice = "auto",
        transposed: bool = False,
    ) -> None:
        self.solver = Solver(graph, choice)
        self._transposed = transposed and graph.directed
        self.is_part = False  # whether the graph is only some rows of the rule's
        self.look_ahead: LookAhead | None = None
        self._last: AnyEquation | None = None
        self._last_weights: Array | None = None

    def within(self, rows: Array) -> Workspace:
        """One for the edges among these rows, which are distinct."""
        part = Workspace(self.solver.graph.among(rows), self.solver.choice, self._transposed)
        part.is_part = True
        return part

    def expect(self, rows: Array, labellings: Array) -> None:
        """Say that a rule will be run for each of these labellings, as `LookAhead` takes them."""
        solver = self.solver
        iterates = solver.exact and solver.choice != "direct" and not is_small(solver.graph, 2)
        if iterates and labellings.shape[1] > 1:
            self.look_ahead = LookAhead(rows, labellings)

    def equation(
        self,
        shift: Array,
        fixed: Array,
        weights: Array | None,
        solves: int,
        earlier: AnyEquation | None = None,
    ) -> AnyEquation:
        """It keeps these arrays, so they must not change. `earlier` had other `weights`."""
        if self._last is None or not self._is_last(shift, fixed, weights):
            self._last = None  # before the next one takes its memory
            self._last = self._new(shift, fixed, weights, solves, earlier)
            self._last_weights = weights
        return self._last

    def _is_last(self, shift: Array, fixed: Array, weights: Array | None) -> bool:
        assert self._last is not None
        if weights is None or self._last_weights is None:
            same_weights = weights is self._last_weights
        else:
            same_weights = bool(np.array_equal(weights, self._last_weights))
        return bool(
            same_weights
            and np.array_equal(shift, self._last.shift)
            and np.array_equal(fixed, self._last.fixed)
        )

    def _new(
        self,
        shift: Array,
        fixed: Array,
        weights: Array | None,
        solves: int,
        earlier: AnyEquation | None,
    ) -> AnyEquation:
        solver = self.solver
        if weights is not None:
            graph = with_weights(solver.graph, weights)
            # A weight of 0 removes its edge, and an ordering holds only for the same edges.
            same_edges = graph.weights.nnz == solver.graph.weights.nnz
            solver = Solver(graph, solver.choice, solver if same_edges else None)
        if self._transposed:
            return TransposedEquation(solver, shift, fixed, solves)
        if isinstance(earlier, Equation) and solver.shares_edges_with(earlier.solver):
            return Equation(solver, shift, fixed, solves, earlier)
        return Equation(solver, shift, fixed, solves)
