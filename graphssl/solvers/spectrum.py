"""The smoothest eigenvectors of `L u = λ D u`: found at the top, and refined on the way down."""

import numpy as np
from scipy.linalg import eigh

from graphssl._utils.arrays import Array, scaled
from graphssl._utils.errors import SolverError
from graphssl._utils.progress import Progress
from graphssl.multilevel.hierarchy import Hierarchy
from graphssl.multilevel.scheme import Scheme
from graphssl.solvers.operator import Multiplier, Operator

DENSE = 400  # nodes that LAPACK solves at once
SPARE = 6  # vectors beyond those wanted, which speed up the last of them
SWEEPS, DEGREE, ROUNDS = 4, 10, 50
SETTLED = 0.01  # the relative change in the eigenvalues that ends the refinement


def smoothest(A: Operator, scheme: Scheme, count: int, progress: Progress) -> Array:
    """n x count eigenvectors, orthonormal under D."""
    graph = A.ordered_graph
    n, width = len(graph), min(count + SPARE + count % 2, len(graph))
    hierarchy = Hierarchy(graph, np.zeros(n, bool), scheme, max(DENSE, 8 * width))
    masses = [graph.degrees]
    for P in hierarchy.interpolations:
        masses.append(P.T @ masses[-1])
    top = max(k for k, mass in enumerate(masses) if len(mass) >= width)

    informed = len(masses[top]) <= 2 * max(DENSE, 8 * width)
    if len(graph) <= 2 * DENSE:
        top, informed = 0, True
    if informed:
        root = masses[top] ** -0.5
        dense = scaled(hierarchy.laplacians[top], root, root).toarray()
        X: Array = root[:, None] * eigh(dense, subset_by_index=(0, width - 1))[1]
        if top == 0:
            return A.in_graph_order(X[:, :count])
    else:  # the graph would not coarsen
        X = np.random.default_rng(0).normal(size=(len(masses[top]), width))
    for k in range(top - 1, -1, -1):
        L = hierarchy.laplacians[k]
        sums = abs(L) @ np.ones(L.shape[0])
        sweep = A.multiplier(scaled(L, -4 / 3 / (sums + (sums == 0))), np.ones(len(sums)))
        X = hierarchy.interpolations[k] @ X
        for _ in range(SWEEPS * (k > 0)):
            X = _times(A, sweep, X)

    walk, d = (
        scaled(hierarchy.laplacians[0], 1 / graph.degrees),
        graph.degrees / graph.degrees.max(),
    )
    apply = A.multiplier(walk)
    values, X = _rayleigh_ritz(X, _times(A, apply, X), d)
    for _ in range(ROUNDS):
        # A start from the top has only rough error. A random one has smooth error too, which takes
        # a polynomial of high degree to tell from the eigenvectors.
        cut = float(np.clip(values[-1], 0.03 if informed else 1e-8, 1.9))
        X = _filtered(A, walk, X, cut, DEGREE if informed else max(DEGREE, int(4 / cut**0.5)))
        previous, (values, X) = values, _rayleigh_ritz(X, _times(A, apply, X), d)
        progress.advance()
        if abs(previous - values)[:count].max() <= SETTLED * values[count - 1] + 1e-14:
            return A.in_graph_order(X[:, :count])
    raise SolverError(f"The eigenvectors for {count:,} clusters did not settle in {ROUNDS} rounds.")


def _times(A: Operator, M: Multiplier, X: Array) -> Array:
    Y = np.empty_like(X)
    for group in A.column_groups(X.shape[1]):
        block = np.ascontiguousarray(X[:, group])
        M(block, result := np.empty_like(block), 0.0)
        Y[:, group] = result
    return Y


def _filtered(A: Operator, walk: Array, X: Array, cut: float, degree: int) -> Array:
    """A Chebyshev polynomial of `D⁻¹L`, which stays under 1 from `cut` to 2 and soars below."""
    middle, half = (2 + cut) / 2, (2 - cut) / 2
    twice = A.multiplier(walk * (-2 / half), np.full(len(X), 2 * middle / half))
    for group in A.column_groups(X.shape[1]):
        older = np.ascontiguousarray(X[:, group])
        twice(older, newer := np.empty_like(older), 0.0)
        newer /= 2
        for _ in range(degree - 1):
            twice(newer, older, -1.0)
            older, newer = newer, older
        X[:, group] = newer
    return X


def _rayleigh_ritz(X: Array, walked: Array, d: Array) -> tuple[Array, Array]:
    """The best eigenvalues and eigenvectors within the span of X."""
    weighted = d[:, None] * X
    sizes, axes = np.linalg.eigh(weighted.T @ X)
    axes = axes / np.sqrt(np.maximum(sizes, 1e-15 * sizes[-1]))
    values, mix = np.linalg.eigh(axes.T @ (weighted.T @ walked) @ axes)
    return values, X @ (axes @ mix)
