"""One system, carried to every level of a hierarchy by Galerkin projection."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import diags_array
from scipy.sparse.linalg import cg

from graphssl._utils.arrays import Array, Sparse, scaled
from graphssl.multilevel.hierarchy import Hierarchy
from graphssl.multilevel.scheme import Scheme, project
from graphssl.solvers.direct import factorisation_seconds, factorised
from graphssl.solvers.operator import Operator
from graphssl.solvers.system import Stalled

RELAXATION = 1.9  # over a row's absolute sum. Anything under 2 lowers the energy
TOP = 300  # nodes that are as quick to factorise as to coarsen further


@dataclass(frozen=True)
class Level:
    A: Sparse  # Qᵀ (L + diag(shift)) Q, with Q the product of the interpolations so far
    free: Array
    step: Array  # of a Jacobi sweep; 0 on the rows that are not free


class Levels:
    """An operator's system on each level, in the operator's own order of the nodes."""

    def __init__(self, operator: Operator, scheme: Scheme, keep: Array, enough: int = TOP) -> None:
        system = operator.system
        graph = operator.ordered_graph
        shift, free = operator.ordered(system.shift), operator.ordered(system.free)
        # A fixed node that is kept is an exact boundary on every level.
        keep = operator.ordered(keep | (~system.free & system.graph.reach(system.free)))
        self.hierarchy = hierarchy = Hierarchy(graph, keep, scheme, enough)
        self.diagonal = np.where(free, graph.strengths + shift, 0)

        mass = diags_array(shift, format="csr") if shift.any() else None
        self.levels, self.products = [], []
        for k, L in enumerate(hierarchy.laplacians):
            A = L if mass is None else L + mass
            sums = abs(A) @ np.ones(len(free))
            step = RELAXATION * free / np.where(free & (sums > 0), sums, 1)
            self.levels.append(Level(A, free, step))
            if k < len(hierarchy.interpolations):
                P, AP, free = (
                    hierarchy.interpolations[k],
                    hierarchy.products[k],
                    free[hierarchy.coarse[k]],
                )
                if mass is not None:
                    AP, mass = AP + (MP := mass @ P), project(P, MP)
                self.products.append(AP)

    def top_solver(self, patience: float) -> Callable[[Array], Array] | None:
        """An exact solve of the top level, unless that takes over `patience` seconds an entry."""
        graph, first = self.hierarchy.graphs[-1], self.levels[0].A
        if len(graph) > 4 * TOP and factorisation_seconds(graph, 1) > 0.05 + patience * first.nnz:
            return None
        return self._on_top(lambda A: factorised(A.T).solve)

    def top_iteration(self) -> Callable[[Array], Array]:
        def solver(A: Sparse) -> Callable[[Array], Array]:
            return lambda B: np.transpose([cg(A, b, rtol=1e-8)[0] for b in B.T])

        return self._on_top(solver)

    def _on_top(
        self, make: Callable[[Sparse], Callable[[Array], Array]]
    ) -> Callable[[Array], Array]:
        top = self.levels[-1]
        rows = np.flatnonzero(top.free)
        scale = np.sqrt(top.step[rows])
        try:
            solve = make(scaled(top.A[rows][:, rows], scale, scale)) if len(rows) else np.asarray
        except RuntimeError:
            raise Stalled("the coarsest matrix is singular in floating point") from None

        def solve_top(B: Array) -> Array:
            X = np.zeros_like(B)
            X[rows] = scale[:, None] * solve(scale[:, None] * B[rows])
            return X

        return solve_top
