"""Zhang and Wang's three phases: coarsen, classify at the top (3.1.1), and refine (3.1.2)."""

import numpy as np

from graphssl._utils.arrays import Array, row_sums, scaled
from graphssl.solvers.iterative import Iterative
from graphssl.solvers.levels import Levels
from graphssl.solvers.system import Allowance, error_bound


class SinglePass:
    name = "a single multilevel pass"

    def __init__(self, exact: Iterative, levels: Levels, sweeps: int) -> None:
        self.exact, self.levels, self.sweeps = exact, levels, sweeps
        self.top = levels.top_solver(1e-5) or levels.top_iteration()
        self.relaxations = [
            exact.A.multiplier(scaled(level.A, -level.step), np.ones(len(level.step)))
            for level in levels.levels[:-1]
        ]

    def improve(self, U: Array, R: Array, allowance: Allowance) -> Array:
        A = self.exact.A

        def add(panel: slice, X: Array) -> None:
            A.unpack(R[:, panel], -1.0, A.times(X))
            A.unpack(U[:, panel], 1.0, X)

        for panel in A.panels(R.shape[1]):
            if (boundary := A.system.boundary) is not None:  # fixed nodes are interpolated from too
                spread = self._interpolated(A.pack(boundary[:, panel]), 0)
                add(panel, spread * self.levels.levels[0].free[:, None])
            add(panel, self._solve(A.pack(R[:, panel]) * self.levels.diagonal[:, None], 0))
        self.exact.progress.advance()
        return error_bound(row_sums(R), *self.exact.certificate, A.system.free)

    def _interpolated(self, V: Array, k: int) -> Array:
        """V at the top level's nodes, carried back down."""
        hierarchy = self.levels.hierarchy
        if k == len(self.relaxations):
            return V
        return np.asarray(
            hierarchy.interpolations[k] @ self._interpolated(V[hierarchy.coarse[k]], k + 1)
        )

    def _solve(self, B: Array, k: int) -> Array:
        if k == len(self.relaxations):
            return self.top(B)
        P, level = self.levels.hierarchy.interpolations[k], self.levels.levels[k]
        X: Array = P @ self._solve(P.T @ B, k + 1)
        B *= level.step[:, None]
        for _ in range(self.sweeps):  # X ← X + Ω (B - A X)
            X, previous = B.copy(), X
            self.relaxations[k](previous, X, 1.0)
        return X
