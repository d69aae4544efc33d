"""Zhang and Wang's three phases: coarsen, classify at the top (3.1.1), and refine (3.1.2)."""

import numpy as np

from graphssl._utils.arrays import Array, row_sums, scaled, zeros
from graphssl.solvers.iterative import Iterative
from graphssl.solvers.levels import Levels
from graphssl.solvers.log import Log


class SinglePass:
    """An approximate solve. `exact` is used only for the certificate that bounds its error."""

    def __init__(self, exact: Iterative, levels: Levels, sweeps: int) -> None:
        self.exact = exact
        self.levels = levels
        self.sweeps = sweeps
        self.solve_top = levels.top_solver(seconds_an_entry=1e-5) or levels.top_iteration()
        self.relaxations = [  # I - ΩA, with Ω the step of a Jacobi sweep
            exact.A.multiplier(scaled(level.A, -level.step), np.ones(len(level.step)))
            for level in levels.levels[:-1]
        ]

    def solve(self, R: Array, boundary: Array | None, log: Log) -> tuple[Array, Array]:
        """About `A⁻¹ R`, and a bound on each row's error. `boundary` has the fixed rows' values."""
        A = self.exact.A
        U = zeros(R, *R.shape)
        for group in A.column_groups(R.shape[1]):
            if boundary is not None:  # fine nodes are interpolated from the fixed ones too
                spread = self._interpolated(A.pack(boundary[:, group]), 0)
                A.correct(U, R, group, spread * self.levels.levels[0].free[:, None])
            B = A.pack(R[:, group]) * self.levels.diagonal[:, None]
            A.correct(U, R, group, self._solve(B, 0))
        log.progress.advance()
        log.used("a single multilevel pass")
        with np.errstate(all="ignore"):  # an iteration that diverges says so itself
            return U, self.exact.certificate(log.progress).error_bound(row_sums(R))

    def _interpolated(self, V: Array, k: int) -> Array:
        """The values that V has at the top level's nodes, carried back down to level k."""
        if k == len(self.relaxations):
            return V
        hierarchy = self.levels.hierarchy
        coarse = self._interpolated(V[hierarchy.coarse[k]], k + 1)
        return np.asarray(hierarchy.interpolations[k] @ coarse)

    def _solve(self, B: Array, k: int) -> Array:
        """Solve on the next level, interpolate to level k, and smooth."""
        if k == len(self.relaxations):
            return self.solve_top(B)
        P = self.levels.hierarchy.interpolations[k]
        X: Array = P @ self._solve(P.T @ B, k + 1)
        B *= self.levels.levels[k].step[:, None]
        for _ in range(self.sweeps):  # X ← ΩB + (I - ΩA) X
            previous, X = X, B.copy()
            self.relaxations[k](previous, X, 1.0)
        return X
