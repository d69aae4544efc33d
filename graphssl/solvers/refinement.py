"""Iterative refinement: the check that every method's answer goes through."""

from collections.abc import Iterator

import numpy as np

from graphssl._utils.arrays import Array, zeros
from graphssl._utils.progress import Progress
from graphssl.solvers.choice import Solver, methods
from graphssl.solvers.system import Allowance, Stalled, System

PASSES = 12
ROUNDING = 1e-15


class Refiner:
    """Refines solutions with one choice of solver, and remembers which methods ran."""

    def __init__(self, solver: Solver, progress: Progress) -> None:
        self.solver, self.progress = solver, progress
        self.exact = isinstance(solver, str) or solver.exact
        self.used: dict[str, None] = {}

    def passes(
        self, system: System, R: Array, allowance: Allowance
    ) -> Iterator[tuple[Array, Array]]:
        """Ever better solutions of `A U = R`, each with a bound on each row's error.

        R is used up. This never just ends: when no method can do better, it raises.
        """
        failures = []
        U = zeros(R, *R.shape)
        error: Array | None = None
        for make in methods(self.solver, system, R.shape[1], self.progress):
            try:
                method = make()
                for _ in range(PASSES):
                    with np.errstate(all="ignore"):  # a method that diverges says so itself
                        before, error = error, method.improve(U, R, allowance)
                    self.used[method.name] = None
                    if before is not None:
                        error += ROUNDING * before  # of the correction just made
                    yield U, error
                    if before is not None and not error.max() < before.max() / 2:
                        break
                raise Stalled(f"{method.name} stopped short of the accuracy needed")
            except Stalled as stalled:
                failures.append(stalled)
        raise failures[0]
