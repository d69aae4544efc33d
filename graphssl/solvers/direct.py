"""Sparse LU factorisation, checked like any other method."""

from collections.abc import Callable
from functools import cached_property, partial
from math import inf

import numpy as np
from scipy import linalg, sparse

from graphssl._utils.arrays import Array, Sparse, row_sums, scaled
from graphssl._utils.errors import InputError
from graphssl._utils.memory import require_memory
from graphssl._utils.progress import Progress
from graphssl.graph.affinity import AffinityGraph
from graphssl.solvers.operator import Operator
from graphssl.solvers.superlu import ADVICE, SINGULAR, Factors, TooLargeToFactorise
from graphssl.solvers.system import Certificate, Stalled, System, Tolerance

UNDERFLOW = 1e-290  # a residual that is lost to underflow is surely less than this
DENSE_SHARE = 1 / 20  # of a matrix's entries, above which LAPACK is quicker than SuperLU
# On so few nodes, SciPy takes longer to make a sparse matrix than to use it, and LAPACK takes
# longer to wake its threads than to work.
FEW_NODES = 100


def direct_seconds(graph: AffinityGraph, columns: int) -> float:
    """A rough estimate of the time to factorise, and then to solve for so many columns."""
    n, entries = len(graph), graph.weights.nnz
    bandwidth = graph.traversal.bandwidth  # it stands for the dense part that elimination ends with
    excess = max(entries - 2 * n, 0)  # a tree does not fill in
    fill = n + entries + (excess + 4 * min(excess, n)) * bandwidth**0.5 / 5
    largest_degree = int(np.diff(graph.weights.indptr).max())
    ordering = 6e-10 * largest_degree**2
    elimination = 1e-7 * fill + 3e-11 * min(bandwidth, excess) ** 3
    substitution = 4e-9 * fill * columns
    as_dense = 2e-11 * n**3 + 1e-8 * entries if entries > DENSE_SHARE * n * n else inf
    return float(min(ordering + elimination + substitution, as_dense))


class Direct:
    """A `Method` that factorises A once."""

    name = "direct"
    uses_start = False

    def __init__(self, A: Operator) -> None:
        self.A = A
        self._rows = np.flatnonzero(A.system.free)
        self._substitute = _factorise(A.system, self._rows)

    def solve(self, R: Array) -> Array:
        """`A⁻¹ R`, for ordinary columns."""
        X = np.zeros(R.shape, order="F")
        X[self._rows] = self._substitute(R[self._rows])
        if not np.isfinite(X).all():
            raise Stalled(SINGULAR)
        return X

    def rough_solution(self, R: Array, progress: Progress) -> Array:
        progress.advance()
        return self.solve(R)

    def refine(self, U: Array, R: Array, tolerance: Tolerance, progress: Progress) -> Array:
        X = self.solve(R)
        U += X
        R -= self.A.apply(X)
        progress.advance()

        system = self.A.system
        residual = (row_sums(R) + UNDERFLOW) * system.free
        if system.decay == 0:
            return self._hitting_times.error_bound(residual)
        # These matrices are eliminated without subtraction off the diagonal, so even tiny scores
        # are accurate. A certificate shaped like the solution can show that; a flat one cannot.
        return self._certificate(residual + 1e-15 * row_sums(U)).error_bound(residual)

    def certificate(self, progress: Progress) -> Certificate:
        return self._hitting_times

    @cached_property
    def _hitting_times(self) -> Certificate:
        return self._certificate(self.A.system.free * 1.0)

    def _certificate(self, right_side: Array) -> Certificate:
        v = self.solve(right_side[:, None])
        return Certificate(v[:, 0], self.A.apply(v)[:, 0], self.A.system.free)


def _factorise(system: System, rows: Array) -> Callable[[Array], Array]:
    """A function that solves for these rows of a right side.

    It is Aᵀ that is factorised, because it is dominant by columns and so needs no pivoting.
    """
    W, n = system.graph.weights, len(rows)
    scale = system.inverse_diagonal[rows]
    if W.shape[0] <= FEW_NODES:
        walk = W.toarray()[rows][:, rows] * scale[:, None]
        return _sparse_factors(sparse.csc_array(np.eye(n) - walk.T))
    if n < W.shape[0]:
        W = W[rows][:, rows]
    if W.nnz > DENSE_SHARE * n * n and n > FEW_NODES:
        _require_room(8 * n * n, n)
        return _dense_factors(scaled(W, scale).T.toarray(order="F"))
    dense_part = min(system.graph.traversal.bandwidth, max(W.nnz - 2 * n, 0) // 4)
    _require_room(12 * dense_part**2, n)
    return _sparse_factors(sparse.eye_array(n, format="csc") - scaled(W, scale).T)


def _sparse_factors(transposed: Sparse) -> Callable[[Array], Array]:
    return partial(Factors(transposed).solve, trans="T")


def _dense_factors(transposed_walk: Array) -> Callable[[Array], Array]:
    """Of the identity less this matrix, which is overwritten."""
    transposed_walk *= -1
    transposed_walk[np.diag_indices_from(transposed_walk)] += 1
    *factors, singular = linalg.lapack.dgetrf(transposed_walk, overwrite_a=True)
    if singular:
        raise Stalled(SINGULAR)
    return partial(linalg.lu_solve, factors, trans=1, check_finite=False)


def _require_room(size: int, n: int) -> None:
    try:
        require_memory(size, f"Factorising {n:,} nodes", ADVICE)
    except InputError as error:
        raise TooLargeToFactorise(*error.args) from None
