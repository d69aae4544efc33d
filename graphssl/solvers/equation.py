"""`(L + diag(shift)) U = B` with some rows fixed, set up once and solved for any B."""

from dataclasses import replace
from functools import cached_property
from typing import Literal

import numpy as np

from graphssl._utils.arrays import Array, row_sums
from graphssl._utils.errors import InputError
from graphssl.labels.scores import Scores
from graphssl.solvers.log import Log
from graphssl.solvers.nonnegative import solve_nonnegative
from graphssl.solvers.refinement import Refiner
from graphssl.solvers.singular import grounded_system, solve_singular
from graphssl.solvers.solver import Solver
from graphssl.solvers.system import System

Kind = Literal["regular", "singular"]
ONE_WAY_SINGULAR = (
    "On a directed graph a rule needs a shift or fixed rows, and each node that its labels reach "
    "needs a path to one of those."
)


class Equation:
    """Nothing is set up until a right side needs it, and then only for the rows that it reaches.

    Args:
        solves: How many right sides to expect. The more there are, the sooner factorising pays.
        earlier: The same equation under other weights, whose set-up may still be of use.
    """

    def __init__(
        self,
        solver: Solver,
        shift: Array,
        fixed: Array,
        solves: int = 1,
        earlier: Equation | None = None,
    ) -> None:
        self.solver = solver
        self.shift = shift
        self.fixed = fixed
        self._solves = solves
        self._refiners: dict[Kind, tuple[Array, Refiner]] = {}  # with the rows that each covers
        self._earlier: dict[Kind, tuple[Array, Refiner]] = {}
        if earlier:
            self._earlier = earlier._earlier | earlier._refiners

    def solve(self, B: Array, log: Log, start: Array | None = None) -> Scores:
        graph = self.solver.graph
        live = graph.reach(row_sums(B) > 0)  # the solution is 0 everywhere else
        regular = live & self._anchored
        singular = live & ~regular
        if not singular.any():
            return self._regular(B, regular, log, start)
        if graph.directed:
            raise InputError(ONE_WAY_SINGULAR)
        refiner = self._refiner("singular", singular, B.shape[1])
        scores = solve_singular(self.solver, refiner, B, singular, start, log)
        if regular.any():
            return scores.with_rows(regular, self._regular(B, regular, log, start))
        return scores

    def improve(self, B: Array, log: Log, start: Array) -> Array:
        """Part of the way from `start` to the solution, with no bound on the error."""
        live = self.solver.graph.reach(row_sums(B) > 0)
        singular = (live & ~self._anchored).any()
        nothing_to_solve = not (live & ~self.fixed).any()
        if singular or nothing_to_solve or not self.solver.exact:
            return self.solve(B, log, start).values
        refiner = self._refiner("regular", live, B.shape[1])
        U = np.where(self.fixed[:, None], B, start * live[:, None])
        return refiner.improve(U, B, log)

    @cached_property
    def _anchored(self) -> Array:
        """The rows with a path to a shift or a fixed row. On those the matrix is regular."""
        anchors: Array = self.fixed | (self.shift > 0)
        return anchors if anchors.all() else self.solver.graph.reach(anchors)

    def _regular(self, B: Array, rows: Array, log: Log, start: Array | None) -> Scores:
        c = B.shape[1]
        signed = B.min() < 0
        if signed:  # the signs are solved apart, as a difference's size says nothing of its error
            B = _by_sign(B)
            start = None if start is None else _by_sign(start)
        refiner = self._refiner("regular", rows, B.shape[1])
        scores = solve_nonnegative(self.solver, refiner, B, self.fixed, rows, start, log)
        # A row's error is summed over both signs already, and so bounds that of their difference.
        return replace(scores, rows=scores.rows[:, :c] - scores.rows[:, c:]) if signed else scores

    def _refiner(self, kind: Kind, rows: Array, columns: int) -> Refiner:
        """One that covers these rows, and those of every earlier right side."""
        if kind in self._refiners:
            covered, refiner = self._refiners[kind]
            if not (rows & ~covered).any():
                return refiner
            rows = rows | covered
        graph = self.solver.graph
        if kind == "regular":
            system = System(graph, self.shift, rows & ~self.fixed)
        else:
            system = grounded_system(graph, rows)

        method = None
        if kind in self._earlier:
            _, old = self._earlier.pop(kind)
            if np.array_equal(old.system.free, system.free):
                method = old.method
        refiner = self.solver.refiner(system, columns, self._solves, method)
        self._refiners[kind] = rows, refiner
        return refiner


def _by_sign(B: Array) -> Array:
    return np.concatenate([np.maximum(B, 0), np.maximum(-B, 0)], axis=1)
