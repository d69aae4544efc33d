"""Run an iteration for as long as the error bound asks."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice

import numpy as np

from graphssl._utils.arrays import Array, largest, on_gpu, row_sums, zeros
from graphssl._utils.progress import Progress
from graphssl._utils.threads import in_parallel
from graphssl.solvers.operator import Operator
from graphssl.solvers.system import Allowance, Stalled, error_bound

Iteration = Callable[[Operator, Array, Array], Iterator[float]]
DEPTH = 1e-14  # the most that one pass can reduce a residual by
DIVERGED = 1e12
SHARED = 200_000  # nodes
LOOK_EVERY = 1e-4  # the fall in the residual between two looks at the solution


class Iterative:
    def __init__(
        self, A: Operator, iteration: Iteration, name: str, steps: float, progress: Progress
    ) -> None:
        self.A, self.iteration, self.steps, self.progress = A, iteration, int(steps), progress
        self.name = name + " on the GPU" * on_gpu(A.mass)
        self.passes = 0

    @cached_property
    def certificate(self) -> tuple[Array, Array]:
        """A positive v with `A v > 0`: all ones under a shift, or else the hitting times."""
        system = self.A.system
        if system.least_damping > 1e-7:
            return system.free, system.damping
        ones = system.free.astype(float)
        self.A.measure_by(ones)
        v = zeros(ones, len(ones), 1)
        self.A.unpack(v, 1.0, self._solve(ones[:, None], lambda X: 0.3, look=0.3))
        return v[:, 0], np.where(system.free, self.A.apply(v)[:, 0], 1.0)

    def improve(self, U: Array, R: Array, allowance: Allowance) -> Array:
        A, free = self.A, self.A.system.free
        v, Av = self.certificate
        error_bound(v, v, Av, free)  # fail now if it proves nothing
        A.measure_by(free / Av)
        best = largest(U) if self.passes else zeros(U, len(U))
        self.passes += 1

        def correct(panel: slice) -> None:
            def goal(X: Array) -> float:
                allowed = allowance(np.maximum(best, A.row_peaks(X)))
                least = np.where(free, allowed / np.where(free, v, 1.0), np.inf).min()
                return float(0.9 * least * (panel.stop - panel.start) / R.shape[1])

            with np.errstate(all="ignore"):  # which each thread must say for itself
                X = self._solve(R[:, panel], goal)
            A.unpack(R[:, panel], -1.0, A.times(X))
            A.unpack(U[:, panel], 1.0, X)

        # The scores so far ease the goals of the next panels. On a graph this small, a panel for
        # each thread beats sharing every step.
        panels, together = A.panels(R.shape[1]), len(R) < SHARED and not on_gpu(R)
        for wave in (panels[:2], panels[2:]) if together else ([panel] for panel in panels):
            in_parallel(lambda a, b, wave=wave: list(map(correct, wave[a:b])), len(wave))  # type: ignore[misc]
            if wave and wave[-1] != panels[-1]:
                np.maximum(best, largest(U[:, wave[0].start : wave[-1].stop]), out=best)
        return error_bound(row_sums(R), v, Av, free)

    def _solve(
        self, columns: Array, goal: Callable[[Array], float], look: float = LOOK_EVERY
    ) -> Array:
        """Iterate until the peaks of the residual are under the goal, which depends on X."""
        R = self.A.pack(columns)
        X = np.zeros_like(R)
        first = self.A.subtract(R, np.zeros(R.shape[1]), R)[1].sum()
        if first == 0:
            return X
        steps = self.iteration(self.A, X, R)
        converge(steps, self.steps, first, lambda: goal(X), look, self.progress, self.name)
        if not np.isfinite(X).all():
            raise Stalled(f"{self.name} diverged")
        return X


def converge(
    residuals: Iterator[float],
    steps: int,
    first: float,
    goal: Callable[[], float],
    look: float,
    progress: Progress,
    name: str,
) -> None:
    """Take steps until the residual is under the goal, which is costly and so seldom asked for."""
    look *= first
    for residual in islice(residuals, steps):
        progress.advance(status=f"residual {residual / first:.0e}")
        if not residual < DIVERGED * first:
            raise Stalled(f"{name} diverged")
        if residual <= look:
            if residual <= (wanted := max(goal(), DEPTH * first)):
                return
            look = max(wanted, residual * LOOK_EVERY)
    raise Stalled(f"{name} did not converge in {steps:,} steps")
