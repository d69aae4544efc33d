"""The solver on Dask: conjugate gradients over its operator, and far nodes chosen by a mask."""

from operator import itemgetter
from typing import Any

import numpy as np

from graphssl._utils.arrays import Array
from graphssl._utils.errors import SolverError
from graphssl.distributed.cluster import Held
from graphssl.distributed.graph import BandedGraph
from graphssl.distributed.operator import DaskOperator
from graphssl.inference.rowwise import StatedSystem
from graphssl.labels.scores import Scores
from graphssl.solvers.equation import Equation
from graphssl.solvers.far_nodes import Part, Solution
from graphssl.solvers.log import Log
from graphssl.solvers.nonnegative import whole_system
from graphssl.solvers.operator import Operator
from graphssl.solvers.solver import Solver
from graphssl.solvers.system import System

LEAST_EXPONENT = -963  # of 2, which is about 1e-290


def solve_bands(graph: BandedGraph, stated: Held, columns: int, log: Log) -> Held:
    """From each band's `StatedSystem` to its `Scores`."""
    cluster = graph.blocks.cluster
    samples = StatedSystem.of_no_rows(columns)
    arrays: list[Any] = [
        graph.components.like(cluster.map(itemgetter(k), stated), sample)
        for k, sample in enumerate(samples)
    ]
    B, shift, fixed = arrays
    scores = Equation(DaskSolver(graph), shift, fixed).solve(B, log)
    return cluster.map(Scores, *(array.pieces for array in vars(scores).values()))


class DaskSolver(Solver):
    def __init__(self, graph: Any) -> None:
        super().__init__(graph, "iterative")
        self._blocks = graph.blocks

    def operator(self, system: System, columns: int) -> Operator:
        return DaskOperator(system, self._blocks)

    def far_nodes(
        self, system: System, B: Array, solution: Solution, pending: Array
    ) -> MaskedFarNodes:
        return MaskedFarNodes(system, B, solution, pending)


class MaskedFarNodes:
    """`FarNodes` that are solved on the whole graph, with all the other rows held.

    The boundary then goes through an ordinary product, so its values must not underflow.
    """

    def __init__(self, system: System, B: Array, solution: Solution, pending: Array) -> None:
        self._system = system
        self._B = B
        self._solution = solution
        self._pending = pending
        solution.U *= ~pending[:, None]
        solution.error *= ~pending

    @property
    def count(self) -> int:
        return int(self._pending.sum())

    def next_part(self) -> Part | None:
        system = System(self._system.graph, self._system.shift, free=self._pending)
        boundary = self._solution.U * np.exp2(self._solution.exponent)[:, None]
        part = whole_system(system, self._B, boundary)
        if part.exponent < LEAST_EXPONENT:
            raise SolverError(
                "Some nodes are so far from every label that their scores underflow on Dask. "
                "Use an alpha nearer 1, the rule 'harmonic', or graphssl.classify."
            )
        return part if part.R.any() else None

    def settle(self, part: Part, U: Array, error: Array, settled: Array) -> None:
        np.copyto(self._solution.U, U, where=settled[:, None])
        np.copyto(self._solution.error, error, where=settled)
        np.copyto(self._solution.exponent, float(part.exponent), where=settled)
        self._pending = self._pending & ~settled
