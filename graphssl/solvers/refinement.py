"""Iterative refinement: the check that every method's answer goes through."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol

import numpy as np

from graphssl._utils.arrays import Array, largest, row_sums, zeros
from graphssl._utils.progress import Progress
from graphssl.solvers.log import Log
from graphssl.solvers.operator import Operator
from graphssl.solvers.superlu import TooLargeToFactorise
from graphssl.solvers.system import Certificate, Stalled, System, Tolerance

MOST_PASSES = 12  # of one method
ROUNDING = 1e-15  # the share of a correction that may be lost when it is added


class Method(Protocol):
    """A way to solve one system, which is set up once and then serves any right side."""

    A: Operator
    name: str
    uses_start: bool  # whether a guess at the solution saves it any work

    def certificate(self, progress: Progress) -> Certificate:
        """One that serves every right side."""
        ...

    def rough_solution(self, R: Array, progress: Progress) -> Array:
        """A rough solution of `A X = R`, with no bound."""
        ...

    def refine(self, U: Array, R: Array, tolerance: Tolerance, progress: Progress) -> Array:
        """Add an approximate solution X of `A X = R` to U, and take `A X` from R.

        Returns a bound on the summed error of each row of U. U and R stay consistent if it raises.
        """
        ...


MethodMaker = Callable[[], Method]


class Refiner:
    """One system and the methods for it, each of which is set up only if those before it stall.

    Attributes:
        method: The one that served last. The next right side starts with it.
    """

    def __init__(self, system: System, makers: list[MethodMaker], ready: Method | None) -> None:
        """`ready` is a method that needs no setting up, to try before the others."""
        self.system = system
        self.method = ready
        self._ready = ready
        self._makers = deque(makers)  # the one that made `method` comes first

    def passes(
        self, R: Array, tolerance: Tolerance, log: Log, start: Array | None = None
    ) -> Iterator[tuple[Array, Array]]:
        """Ever better solutions of `A U = R`, each with a bound on each row's error.

        R is overwritten. This never just ends: when no method can do better, it raises.
        """
        U = zeros(R, *R.shape)
        error: Array | None = None
        lost_to_rounding = 0.0
        failures: list[Exception] = []
        while True:
            with self._giving_way(failures):
                method = self._current_method()
                if start is not None and error is None and method.uses_start:
                    lost_to_rounding = _start_from(start, method.A, U, R)
                    start = None
                for _ in range(MOST_PASSES):
                    previous = error
                    with np.errstate(all="ignore"):  # a method that diverges says so itself
                        error = method.refine(U, R, tolerance, log.progress)
                    log.used(method.name + method.A.where)
                    if lost_to_rounding:
                        error += lost_to_rounding * self.system.free
                    if previous is not None:  # the correction just made was about that large
                        error += ROUNDING * previous
                    yield U, error
                    if previous is not None and not error.max() < previous.max() / 2:
                        break
                raise Stalled(f"{method.name} stopped short of the accuracy needed")

    def improve(self, U: Array, B: Array, log: Log) -> Array:
        """U, which holds the values of the rows that are not free, moved towards the solution."""
        failures: list[Exception] = []
        while True:
            with self._giving_way(failures), np.errstate(all="ignore"):
                method = self._current_method()
                R = B * self.system.inverse_diagonal[:, None] - method.A.apply(U)
                improved: Array = U + method.rough_solution(R, log.progress)
                log.used(method.name + method.A.where)
                return improved

    def effect_of(self, residual: Array, enough: Array, log: Log) -> Array:
        """A bound on `A⁻¹ residual`. It is solved for only if a quick one is not small `enough`."""
        bound = self._current_method().certificate(log.progress).error_bound(residual)
        if (bound <= enough).all():
            return bound
        unit = float(residual.max())
        R = residual[:, None] / unit
        X, error = next(self.passes(R, lambda best: enough / unit, log))
        solved: Array = np.minimum(bound, (largest(X) + error) * unit)
        return solved

    def _current_method(self) -> Method:
        if self.method is None:
            self.method = self._makers[0]()
        return self.method

    @contextmanager
    def _giving_way(self, failures: list[Exception]) -> Iterator[None]:
        """Turn to the next method if this one fails. Once all have, raise the first failure."""
        try:
            yield
        except (Stalled, TooLargeToFactorise) as failure:
            self.method = None
            if self._ready:
                self._ready = None
                return
            failures.append(failure.with_traceback(None))  # whose frames hold the factors
            self._makers.rotate(-1)
            if len(failures) == len(self._makers):
                raise failures[0] from failures[0].__cause__


def _start_from(start: Array, A: Operator, U: Array, R: Array) -> float:
    """Move U from 0 to `start`, and R with it. Returns the error that rounding may have added.

    A column that would raise the residual stays at 0, so a poor start cannot spoil the answer.
    """
    with np.errstate(all="ignore"):
        start = np.where(A.system.free[:, None], start, 0.0)
        residual = R - A.apply(start)
        helps = abs(residual).max(axis=0) < abs(R).max(axis=0)
    np.copyto(U, start, where=helps)
    np.copyto(R, residual, where=helps)
    return ROUNDING * float(row_sums(U).max())
