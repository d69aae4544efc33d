"""One system, carried to every level of a hierarchy by Galerkin projection."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import diags_array
from scipy.sparse.linalg import cg

from graphssl._utils.arrays import Array, Sparse, scaled
from graphssl.multilevel.hierarchy import Hierarchy
from graphssl.multilevel.scheme import project
from graphssl.solvers.direct import direct_seconds
from graphssl.solvers.operator import Operator
from graphssl.solvers.superlu import Factors

BlockSolver = Callable[[Array], Array]
RELAXATION = 1.9  # over a row's absolute sum. Anything under 2 lowers the energy
TOP_NODES = 300  # that are as quick to factorise as to coarsen further


@dataclass(frozen=True)
class Level:
    A: Sparse  # Qᵀ (L + diag(shift)) Q, with Q the product of the interpolations so far
    free: Array
    step: Array  # of a Jacobi sweep; 0 on the rows that are not free

    @classmethod
    def of(cls, A: Sparse, free: Array) -> Level:
        sums = abs(A) @ np.ones(len(free))
        return cls(A, free, RELAXATION * free / np.where(free & (sums > 0), sums, 1))


class Levels:
    """An operator's system on each level of a hierarchy of its `ordered_graph`.

    Attributes:
        levels: Finest first.
        products: For each interpolation P, the finer level's `A P`.
        diagonal: What the operator divides the finest level's rows by.
    """

    def __init__(self, operator: Operator, hierarchy: Hierarchy) -> None:
        system = operator.system
        shift = operator.in_block_order(system.shift)
        free = operator.in_block_order(system.free)
        self.hierarchy = hierarchy
        self.diagonal = operator.in_block_order(system.diagonal)
        self.levels: list[Level] = []
        self.products: list[Sparse] = []

        # The hierarchy has projected L already, so only the shift is left to project.
        mass = diags_array(shift, format="csr") if shift.any() else None
        for k, L in enumerate(hierarchy.laplacians):
            self.levels.append(Level.of(L if mass is None else L + mass, free))
            if k == len(hierarchy.interpolations):
                break
            P, AP = hierarchy.interpolations[k], hierarchy.products[k]
            if mass is not None:
                MP = mass @ P
                AP = AP + MP
                mass = project(P, MP)
            self.products.append(AP)
            free = free[hierarchy.coarse[k]]

    def top_solver(self, seconds_an_entry: float) -> BlockSolver | None:
        """An exact solve of the top level, unless it is slow for the size of the finest one."""
        top = self.hierarchy.graphs[-1]
        affordable = 0.05 + seconds_an_entry * self.levels[0].A.nnz
        if len(top) > 4 * TOP_NODES and direct_seconds(top, 1) > affordable:
            return None
        return self._on_top(lambda A: Factors(A.T).solve)

    def top_iteration(self) -> BlockSolver:
        """For a top level that is too large to factorise."""

        def solver(A: Sparse) -> BlockSolver:
            return lambda B: np.transpose([cg(A, b, rtol=1e-8)[0] for b in B.T])

        return self._on_top(solver)

    def _on_top(self, make_solver: Callable[[Sparse], BlockSolver]) -> BlockSolver:
        """Give a solver the top level's free rows, scaled so that the diagonal is near 1."""
        top = self.levels[-1]
        rows = np.flatnonzero(top.free)
        if not len(rows):
            return np.zeros_like
        scale = np.sqrt(top.step[rows])
        solve = make_solver(scaled(top.A[rows][:, rows], scale, scale))

        def solve_top(B: Array) -> Array:
            X = np.zeros_like(B)
            X[rows] = scale[:, None] * solve(scale[:, None] * B[rows])
            return X

        return solve_top
