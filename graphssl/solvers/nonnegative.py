"""A nonnegative right side, solved so that every row is accurate relative to its own best score.

Scores fall exponentially with distance from the labels, so one solve resolves only the nearer
nodes. Those are settled, and the rest is solved again in a later round, with them as its boundary.

A boundary that is wrong by a share of its row sums leaves the inside wrong by at most that share,
so the rounds' relative errors add up. Each round spends a part of one budget.
"""

from math import frexp

import numpy as np

from graphssl._utils.arrays import Array, row_max, row_sums, zeros
from graphssl.labels.scores import TIE, TOLERANCE, Scores
from graphssl.solvers.far_nodes import Part, Solution
from graphssl.solvers.log import Log
from graphssl.solvers.refinement import Refiner
from graphssl.solvers.solver import Solver
from graphssl.solvers.system import System


def solve_nonnegative(
    solver: Solver,
    refiner: Refiner,
    B: Array,
    fixed: Array,
    live: Array,
    start: Array | None,
    log: Log,
) -> Scores:
    """Solve the refiner's system. Outside the rows that are `live`, the solution is 0."""
    system = refiner.system
    any_fixed = bool(fixed.any())
    part = whole_system(system, B, B * fixed[:, None] if any_fixed else None)
    unit = 2.0**-part.exponent
    wanted = system.free & live
    rounds = Rounds(B.shape[1], log)
    if solver.exact:
        with np.errstate(over="ignore"):  # a start that is far off is not used
            start = None if start is None else start * unit
        U, error, settled = rounds.solve(refiner, part, wanted, int(wanted.sum()), start)
        pending = wanted & ~settled
    else:
        boundary = B * fixed[:, None] * unit if any_fixed else None
        U, error = solver.single_pass(system, B).solve(part.R, boundary, log)
        pending = np.zeros_like(wanted)
    solution = Solution(U, np.where(system.free, float(part.exponent), 0.0), error)
    del part  # and with it a block of memory
    if any_fixed:
        np.copyto(U, B, where=fixed[:, None])

    if pending.any():
        far = solver.far_nodes(system, B, solution, pending)
        while far.count and (later := far.next_part()):
            refiner = solver.on(later.system.graph).refiner(later.system, B.shape[1])
            far.settle(later, *rounds.solve(refiner, later, later.system.free, far.count))

    U = np.maximum(solution.U, 0, out=solution.U)
    return Scores(U, solution.exponent, TIE * row_max(U), solution.error)


def whole_system(system: System, B: Array, boundary: Array | None) -> Part:
    """The system with its right side, given the values of the rows that are not free."""
    R = B * system.inverse_diagonal[:, None]
    if boundary is not None:
        inflow = system.graph.weights @ boundary
        inflow *= system.inverse_diagonal[:, None]
        R += inflow
    _, exponent = frexp(float(R.max()))
    exponent = max(exponent, np.finfo(float).minexp)  # or its inverse would overflow
    R *= 2.0**-exponent
    return Part(system, R, exponent)


class Rounds:
    """Solves one round at a time, and keeps the account of the error that they pass on."""

    def __init__(self, columns: int, log: Log) -> None:
        self._columns = columns
        self._log = log
        # Both are shares of a row's sum, which is at most `columns` times its best score.
        self._budget = TOLERANCE / (2 * columns)
        self._spent = 0.0

    def solve(
        self, refiner: Refiner, part: Part, wanted: Array, pending: int, start: Array | None = None
    ) -> tuple[Array, Array, Array]:
        """The part's solution, its error, and which of the rows that are `wanted` are settled.

        `pending` counts the rows that are still to be settled, in this part and beyond it.
        """
        if not part.R.any():  # all that flows into these rows is too small for float64
            return part.R, zeros(part.R, len(part.R)), np.zeros_like(wanted)
        share = TOLERANCE - self._spent * self._columns
        size = int(wanted.sum())

        def tolerance(best: Array) -> Array:
            return np.where(wanted, share * best, np.inf)

        passes = refiner.passes(part.R, tolerance, self._log, start)
        for earlier_passes, (U, bound) in enumerate(passes):
            error = bound * wanted  # the other rows are exactly 0
            if part.cut is None and (error <= tolerance(row_max(U))).all():
                inherited = self._spent * row_sums(U) if self._spent else 0
                return U, error + inherited, wanted

            sums = np.maximum(row_sums(np.maximum(U, 0)), 1e-300)
            if part.cut is not None:
                # By the maximum principle, what was left out is no larger than the cut's rows.
                error = error + (sums + error)[part.cut].max() / part.system.least_damping
            relative_error = np.minimum(error, sums) / sums
            settled = self._affordable(relative_error, wanted, pending)
            count = int(settled.sum())
            settled_most = 2 * count > size
            settled_some_at_last = count > 0 and earlier_passes > 0
            # A further pass cannot lessen the error that comes from a cut.
            if settled_most or settled_some_at_last or part.cut is not None:
                break
        error = error + self._spent * sums
        self._spent += float((relative_error * settled).max())
        return U, error, settled

    def _affordable(self, relative_error: Array, wanted: Array, pending: int) -> Array:
        """The rows to settle. Spending in proportion to the progress makes the budget last."""
        half_of_the_rest = (self._budget - self._spent) / 2
        within_reach = wanted & (relative_error <= half_of_the_rest)
        progress = int(within_reach.sum()) / pending
        return wanted & (relative_error <= half_of_the_rest * progress)
