"""Sparse LU factorisation, checked like any other method."""

from collections.abc import Callable
from functools import partial
from math import inf
from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import splu

from graphssl._utils.arrays import Array, Sparse, row_sums, scaled
from graphssl._utils.memory import require_memory
from graphssl._utils.progress import Progress
from graphssl.graph.affinity import AffinityGraph
from graphssl.solvers.operator import Operator
from graphssl.solvers.system import Allowance, Stalled, System, error_bound

UNDERFLOW = 1e-290
FEW = 100  # nodes, for which LAPACK would spend longer waking its threads than working


def factorisation_seconds(graph: AffinityGraph, columns: int) -> float:
    """A rough estimate. The graph's width stands for the dense part that elimination ends with."""
    n, entries, width = len(graph), graph.weights.nnz, graph.traversal.bandwidth
    excess = max(entries - 2 * n, 0)  # a tree does not fill in
    fill = n + entries + (excess + 4 * min(excess, n)) * width**0.5 / 5
    hub = int(np.diff(graph.weights.indptr).max())  # SuperLU's ordering is quadratic in it
    seconds = (1e-7 + 4e-9 * columns) * fill + 3e-11 * min(width, excess) ** 3 + 6e-10 * hub**2
    as_dense = 2e-11 * n**3 + 1e-8 * entries if entries > n * n / 20 else inf
    return float(min(seconds, as_dense))


class Direct:
    name = "direct"

    def __init__(self, A: Operator, progress: Progress) -> None:
        self.A, self.progress = A, progress
        self.rows = np.flatnonzero(A.system.free)
        self.factors = _factorise(A.system, self.rows)

    def _solve(self, R: Array) -> Array:
        X = np.zeros(R.shape, order="F")
        X[self.rows] = self.factors(R[self.rows])
        if not np.isfinite(X).all():
            raise Stalled("the matrix is singular in floating point")
        return X

    def improve(self, U: Array, R: Array, allowance: Allowance) -> Array:
        X = self._solve(R)
        U += X
        R -= self.A.apply(X)
        self.progress.advance()

        # These matrices are eliminated without subtraction off the diagonal, so even tiny scores
        # are accurate. A certificate shaped like the solution can show that; a flat one cannot.
        system = self.A.system
        residual = (row_sums(R) + UNDERFLOW) * system.free
        flat = system.least_damping == 0
        shape = system.free * 1.0 if flat else residual + 1e-15 * row_sums(U)
        v = self._solve(shape[:, None])
        return error_bound(residual, v[:, 0], self.A.apply(v)[:, 0], system.free)


def factorised(A: Sparse) -> Any:
    """SuperLU with no pivoting, for a CSC matrix that is definite or dominant."""
    return splu(A, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})


def _factorise(system: System, rows: Array) -> Callable[[Array], Array]:
    W, n = system.graph.weights, len(rows)
    if n < W.shape[0]:
        W = W[rows][:, rows]
    # The transpose is dominant by columns, and so needs no pivoting.
    T = scaled(W, system.inverse[rows]).T
    try:
        if W.nnz > n * n / 20 and n > FEW:
            require_memory(8 * n * n, f"Factorising {n:,} nodes", "Use solver='iterative'.")
            dense = T.toarray(order="F")
            dense *= -1
            dense[np.diag_indices(n)] += 1
            *factors, singular = linalg.lapack.dgetrf(dense, overwrite_a=True)
            if not singular:
                return partial(linalg.lu_solve, factors, trans=1, check_finite=False)
        else:
            core = min(system.graph.traversal.bandwidth, max(W.nnz - 2 * n, 0) // 4)
            require_memory(12 * core**2, f"Factorising {n:,} nodes", "Use solver='iterative'.")
            return partial(factorised(sparse.eye_array(n, format="csc") - T).solve, trans="T")
    except RuntimeError:
        pass
    raise Stalled("the matrix is singular in floating point")
