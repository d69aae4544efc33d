"""Run an iteration for as long as the error bound asks."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import islice
from math import inf

import numpy as np

from graphssl._utils.arrays import Array, largest, row_sums, zeros
from graphssl._utils.progress import Progress
from graphssl._utils.threads import in_parallel
from graphssl.solvers.core import Core
from graphssl.solvers.krylov import Iteration, Precondition, conjugate_gradients
from graphssl.solvers.operator import Operator
from graphssl.solvers.system import Certificate, Stalled, Tolerance

GREATEST_FALL = 1e-14  # of the residual in one pass; beyond it, rounding takes over
DIVERGED = 1e12  # times the first residual
FALL_BETWEEN_CHECKS = 1e-4  # of the residual; working out the goal costs about as much as a step
ROUGH_FALL = 0.03  # of the residual, in a rough solve
ENOUGH_DAMPING = 1e-7  # for the vector of ones to give a useful bound
ROUGH_RESIDUAL = 0.3  # of the hitting times' equation, whose right side is 1


@dataclass
class Iterative:
    """A `Method` that runs one of the iterations in `krylov`.

    Attributes:
        most_steps: After so many, it gives way to the next method.
        precondition: For conjugate gradients.
        hitting_times: The last ones that were solved for, from which to start the next.
    """

    A: Operator
    iteration: Iteration
    name: str
    most_steps: float
    precondition: Precondition | None = None
    hitting_times: Array | None = None
    _certificate: Certificate | None = None
    uses_start = True

    def certificate(self, progress: Progress) -> Certificate:
        """All ones under a shift, and otherwise the hitting times of the fixed rows."""
        if self._certificate is None:
            system = self.A.system
            if system.least_damping > ENOUGH_DAMPING:
                self._certificate = Certificate(system.free * 1.0, system.damping, system.free)
            else:
                v = self.hitting_times = self._solve_hitting_times(progress)
                self._certificate = Certificate(v[:, 0], self.A.apply(v)[:, 0], system.free)
        return self._certificate

    def rough_solution(self, R: Array, progress: Progress) -> Array:
        A = self.A
        self._weigh_peaks_by(A.system.free * 1.0)
        X = zeros(R, *R.shape)
        for group in A.column_groups(R.shape[1]):
            # An infinite goal is met as soon as it is first looked at.
            A.add_to(X, group, 1.0, self._solve(R[:, group], lambda _: inf, progress, ROUGH_FALL))
        return X

    def refine(self, U: Array, R: Array, tolerance: Tolerance, progress: Progress) -> Array:
        certificate = self.certificate(progress)
        self._weigh_peaks_by(self.A.system.free / certificate.Av)
        for batch in self._batches(R.shape[1]):
            self._refine_batch(U, R, batch, tolerance, progress)
        return certificate.error_bound(row_sums(R))

    def _weigh_peaks_by(self, weights: Array) -> None:
        self.A.weigh_peaks_by(weights)

    def _refine_batch(
        self, U: Array, R: Array, batch: list[slice], tolerance: Tolerance, progress: Progress
    ) -> None:
        A, free = self.A, self.A.system.free
        v = np.where(free, self.certificate(progress).v, 1.0)
        # A row's tolerance grows with its best score, so the scores so far ease the goal.
        best = largest(U)
        first_check = inf if best.any() else FALL_BETWEEN_CHECKS

        def goal(group: slice, peaks: Array) -> float:
            """The peak residual at which this group has used its share of every row's tolerance."""
            allowed = tolerance(np.maximum(best, peaks))
            strictest = float(np.where(free, allowed / v, inf).min())
            share: float = (group.stop - group.start) / R.shape[1]
            return 0.9 * strictest * share

        def correct(first: int, last: int) -> None:
            for group in batch[first:last]:
                with np.errstate(all="ignore"):  # each thread must say this for itself
                    X = self._solve(R[:, group], partial(goal, group), progress, first_check)
                if X.any():  # a good start needs no step
                    A.correct(U, R, group, X)

        in_parallel(correct, len(batch))

    def _batches(self, columns: int) -> list[list[slice]]:
        """The groups of columns, in batches whose members are solved at the same time."""
        groups = self.A.column_groups(columns)
        if self.A.groups_on_threads:
            return [batch for batch in (groups[:2], groups[2:]) if batch]
        return [[group] for group in groups]

    def _solve_hitting_times(self, progress: Progress) -> Array:
        """A column v with `A v` near enough to 1 that it is positive."""
        A = self.A
        ones = A.system.free * 1.0
        self._weigh_peaks_by(ones)
        v = zeros(ones, len(ones), 1)
        residual = ones[:, None]
        if self.hitting_times is not None:
            v += self.hitting_times
            residual = residual - A.apply(v)
        X = self._solve(residual, lambda _: ROUGH_RESIDUAL, progress, first_check=inf)
        A.add_to(v, slice(0, 1), 1.0, X)
        return v

    def _solve(
        self, columns: Array, goal: Callable[[Array], float], progress: Progress, first_check: float
    ) -> Array:
        """A block X that solves `A X = columns` until the residual is under the goal.

        That is a function of each row's peak in X. It is first worked out when the residual has
        fallen by the factor `first_check`.
        """
        R = self.A.pack(columns)
        X = np.zeros_like(R)
        _, peaks = self.A.subtract(R, np.zeros(R.shape[1]), R)
        residual = initial = float(peaks.sum())
        if initial == 0:
            return X
        check_at = first_check * initial
        options = {"precondition": self.precondition} if self.precondition else {}
        steps = islice(self.iteration(self.A, X, R, **options), int(self.most_steps))
        while True:
            if residual <= check_at:
                wanted = max(goal(self.A.row_peaks(X)), GREATEST_FALL * initial)
                if residual <= wanted:
                    break
                check_at = max(wanted, residual * FALL_BETWEEN_CHECKS)
            if (following := next(steps, None)) is None:
                raise Stalled(f"{self.name} did not converge in {int(self.most_steps):,} steps")
            residual = following
            progress.advance(status=f"residual {residual / initial:.0e}")
            if not residual < DIVERGED * initial:
                raise Stalled(f"{self.name} diverged")
        if not np.isfinite(X).all():
            raise Stalled(f"{self.name} diverged")
        return X


class OnCore(Iterative):
    """Iterates on the system's core alone. The error bound is still that of the whole system."""

    def __init__(self, A: Operator, core: Core, method: Iterative) -> None:
        super().__init__(A, conjugate_gradients, f"{method.name} on the core", method.most_steps)
        self._core, self._method = core, method

    def _weigh_peaks_by(self, weights: Array) -> None:
        """The eliminated rows have no residual, and the core's are over a smaller diagonal."""
        rows = self._core.rows
        shrinkage = self._core.system.diagonal * self.A.system.inverse_diagonal[rows]
        self._method.A.weigh_peaks_by(weights[rows] * shrinkage)

    def _solve(
        self, columns: Array, goal: Callable[[Array], float], progress: Progress, first_check: float
    ) -> Array:
        reduced, own_parts = self._core.reduce(columns)
        own_peaks = [largest(part)[:, None] for part in own_parts]

        def core_goal(peaks: Array) -> float:
            # The mean of the neighbours' peaks is seldom twice the peak of their mean. Where it
            # is, the bound shows that, and there is another pass.
            return goal(self._core.expand(peaks[:, None], own_peaks)[:, 0] / 2)

        block = self._method._solve(reduced, core_goal, progress, first_check)
        X = self._method.A.in_graph_order(block)[:, : columns.shape[1]]
        return self.A.pack(self._core.expand(X, own_parts))
