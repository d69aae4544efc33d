"""The solver that the user chose, on one graph. It makes the methods, and keeps what they share."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from graphssl._utils.arrays import Array, largest
from graphssl._utils.errors import InputError
from graphssl.graph.affinity import AffinityGraph
from graphssl.multilevel.hierarchy import Hierarchy
from graphssl.multilevel.settings import Multilevel
from graphssl.solvers.choice import (
    Attempt,
    SolverChoice,
    attempts,
    has_costly_fringe,
    is_small,
    multilevel_attempt,
)
from graphssl.solvers.core import Core
from graphssl.solvers.cycle import Cycle
from graphssl.solvers.direct import Direct
from graphssl.solvers.far_nodes import FarNodes, Solution, SubgraphFarNodes
from graphssl.solvers.iterative import Iterative, OnCore
from graphssl.solvers.krylov import bicgstab, conjugate_gradients, jacobi
from graphssl.solvers.levels import TOP_NODES, Levels
from graphssl.solvers.operator import Operator
from graphssl.solvers.ordering import Ordering
from graphssl.solvers.refinement import Method, MethodMaker, Refiner
from graphssl.solvers.reuse import reusing
from graphssl.solvers.single_pass import SinglePass
from graphssl.solvers.system import Stalled, System
lazy from graphssl.solvers.compiled import CompiledOperator

SINGLE_PASS_TOP_NODES = 3000  # every level further costs agreement with the exact solution
DIRECT_COMPILES = 2**23  # entries, from which checking a direct solve is worth importing numba


class Solver:
    """Every system on the graph shares its ordering, and its hierarchy if the same rows are fixed.

    Args:
        same_edges: A solver on a graph with the same edges and other weights, to share an ordering.
    """

    def __init__(
        self,
        graph: AffinityGraph,
        choice: SolverChoice = "auto",
        same_edges: Solver | None = None,
    ) -> None:
        if graph.directed and isinstance(choice, Multilevel):
            raise InputError(
                "Multilevel needs a symmetric system, and this rule follows the edges of a "
                "directed graph. Use another solver."
            )
        self.graph = graph
        self.choice = choice
        self.exact = isinstance(choice, str) or choice.exact
        self._ordering: Ordering = same_edges._ordering if same_edges else Ordering(graph)
        self._last_hierarchy: tuple[type, Array, Hierarchy] | None = None

    def on(self, graph: AffinityGraph) -> Solver:
        """The same choice of solver, on another graph or this one."""
        return self if graph is self.graph else Solver(graph, self.choice)

    def shares_edges_with(self, other: Solver) -> bool:
        return self._ordering is other._ordering

    def refiner(
        self, system: System, columns: int, solves: int = 1, earlier: Method | None = None
    ) -> Refiner:
        """For so many `solves` of so many `columns`.

        `earlier` solved the same rows under other weights. What it set up is tried first.
        """
        operator = cache(partial(self.operator, system, columns * solves))
        tried = attempts(self.choice, system, columns, solves)
        makers: list[MethodMaker] = [partial(self._method, a, system, operator) for a in tried]
        if earlier:
            return Refiner(system, makers, reusing(earlier, system))
        iterates = self.choice == "auto" and tried[0].method != "direct"
        if iterates and has_costly_fringe(system, columns, solves):
            makers = _on_core(system, operator, columns, solves) + makers
        return Refiner(system, makers, None)

    def single_pass(self, system: System, B: Array) -> SinglePass:
        """The inexact solver. The rows that have a right side are kept on every level."""
        assert isinstance(self.choice, Multilevel)
        operator = self.operator(system, B.shape[1])
        levels = self._levels(operator, largest(B) > 0, SINGLE_PASS_TOP_NODES)
        exact = _multilevel(operator, levels, multilevel_attempt(system).most_steps)
        return SinglePass(exact, levels, self.choice.sweeps)

    def far_nodes(self, system: System, B: Array, solution: Solution, pending: Array) -> FarNodes:
        return SubgraphFarNodes(system, B, solution, pending)

    def operator(self, system: System, columns: int) -> Operator:
        if self.choice == "gpu":
            from graphssl.solvers.gpu import GpuOperator

            return GpuOperator(system)
        if is_small(self.graph, columns):
            return Operator(system)
        return CompiledOperator(system, self._ordering)

    def _method(self, attempt: Attempt, system: System, operator: Callable[[], Operator]) -> Method:
        method, most_steps = attempt
        if method == "direct":
            compiled = self.graph.weights.nnz >= DIRECT_COMPILES
            return Direct(operator() if compiled else Operator(system))
        if method == "multilevel":
            nobody = np.zeros(len(self.graph), bool)
            return _multilevel(operator(), self._levels(operator(), nobody, TOP_NODES), most_steps)
        if method == "jacobi":
            return Iterative(operator(), jacobi, "Jacobi", most_steps)
        if self.graph.directed:
            return Iterative(operator(), bicgstab, "BiCGSTAB", most_steps)
        return Iterative(operator(), conjugate_gradients, "conjugate gradients", most_steps)

    def _levels(self, operator: Operator, keep: Array, top_nodes: int) -> Levels:
        free = operator.system.free
        # A fixed node that is kept is an exact boundary on every level.
        keep = operator.in_block_order(keep | (~free & self.graph.reach(free)))
        if self._last_hierarchy:
            kind, kept, hierarchy = self._last_hierarchy
            if kind is type(operator) and np.array_equal(kept, keep):
                return Levels(operator, hierarchy)
            self._last_hierarchy = None
            del hierarchy  # before the next one takes its memory
        settings = self.choice if isinstance(self.choice, Multilevel) else Multilevel()
        hierarchy = Hierarchy(operator.ordered_graph, keep, settings.scheme, top_nodes)
        self._last_hierarchy = type(operator), keep, hierarchy
        return Levels(operator, hierarchy)


def _on_core(
    system: System, operator: Callable[[], Operator], columns: int, solves: int
) -> list[MethodMaker]:
    """The iterations that suit the system's core, each as a method for the whole system."""
    try:
        core = Core(system)
    except Stalled:  # the weights that it is left with underflow
        return []
    solver = Solver(core.system.graph)
    on_core = cache(partial(solver.operator, core.system, columns * solves))

    def method(attempt: Attempt) -> Method:
        iteration = solver._method(attempt, core.system, on_core)
        assert isinstance(iteration, Iterative)
        return OnCore(operator(), core, iteration)

    tried = attempts("auto", core.system, columns, solves)
    return [partial(method, a) for a in tried if a.method in ("krylov", "multilevel")]


def _multilevel(operator: Operator, levels: Levels, most_steps: float) -> Iterative:
    cycle = cache(partial(Cycle, operator, levels))  # a single pass may never need it

    def precondition(R: Array, Z: Array) -> None:
        cycle()(R, Z)

    name = "multilevel conjugate gradients"
    return Iterative(operator, conjugate_gradients, name, most_steps, precondition)
