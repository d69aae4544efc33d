"""A V-cycle with one Jacobi sweep on either side, as a preconditioner.

With Ω a sweep's step, the cycle equals `(2Ω - ΩAΩ) + P̄ (the next level's cycle) P̄ᵀ`, where
`P̄ = (I - ΩA) P`. In that form it is three sparse products a level, and nothing else.
"""

import numpy as np

from graphssl._utils.arrays import Array, scaled
from graphssl.solvers.levels import Levels
from graphssl.solvers.operator import Multiplier, Operator


class Cycle:
    def __init__(self, operator: Operator, levels: Levels) -> None:
        self.solve_top = levels.top_solver(seconds_an_entry=1e-6)
        self.diagonal = levels.diagonal
        self.sizes = [len(level.free) for level in levels.levels]
        self.smoothers: list[Multiplier] = []
        self.restrictions: list[Multiplier] = []
        self.prolongations: list[Multiplier] = []
        for k, level in enumerate(levels.levels):
            # The operator's residuals are divided by the diagonal, and the levels' are not.
            scale = levels.diagonal if k == 0 else np.ones(self.sizes[k])
            smoother = scaled(level.A, -level.step, level.step * scale)
            self.smoothers.append(operator.multiplier(smoother, 2 * level.step * scale))
            if k < len(levels.products):
                P = scaled(levels.hierarchy.interpolations[k], level.free)
                P = P - scaled(levels.products[k], level.step)
                self.prolongations.append(operator.multiplier(P))
                self.restrictions.append(operator.multiplier(scaled(P, scale).T.tocsr()))

    def __call__(self, R: Array, Z: Array, k: int = 0) -> None:
        """Set Z to about `A⁻¹ R`, on level k."""
        at_top = k == len(self.prolongations)
        if at_top and self.solve_top:
            Z[:] = self.solve_top(R * self.diagonal[:, None] if k == 0 else R)
            return
        self.smoothers[k](R, Z, 0.0)
        if not at_top:
            coarse_R, coarse_Z = np.empty((2, self.sizes[k + 1], R.shape[1]))
            self.restrictions[k](R, coarse_R, 0.0)
            self(coarse_R, coarse_Z, k + 1)
            self.prolongations[k](coarse_Z, Z, 1.0)
