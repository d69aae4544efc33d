"""The iterations, each written once over an Operator.

Each adds to X towards the solution of `A X = R`, on all columns at once, and keeps R as the
residual. After every step it yields the sum of the columns' peak residuals, and its caller decides
when to stop.
"""

from collections.abc import Callable, Iterator

import numpy as np

from graphssl._utils.arrays import Array, moved
from graphssl.solvers.operator import Operator

Iteration = Callable[..., Iterator[float]]
# A function `(R, Z)` on blocks that sets Z to about `A⁻¹ R`.
Precondition = Callable[[Array, Array], None]


def conjugate_gradients(
    A: Operator, X: Array, R: Array, precondition: Precondition | None = None
) -> Iterator[float]:
    """For undirected graphs. Scaling the rows of A is already the Jacobi preconditioner."""
    Q = np.empty_like(R)
    Z = R
    if precondition:
        Z = Q  # the two are never needed at the same time
        precondition(R, Z)
    P = A.search_direction(Z)
    rho = A.dot(R, Z)
    while True:
        step = _ratio(rho, A.product(P, Q, P))
        previous_rho = rho
        rho, peaks = A.subtract(R, step, Q)
        if precondition:
            precondition(R, Z)
            rho = A.dot(R, Z)
        A.advance(X, step, P, _ratio(rho, previous_rho), Z)
        yield peaks.sum()


def bicgstab(A: Operator, X: Array, R: Array) -> Iterator[float]:
    """For directed graphs (van der Vorst 1992). It is fast, but it can diverge."""
    P = R.copy()
    V = np.empty_like(R)
    T = np.empty_like(R)
    # The usual shadow residual, R itself, is orthogonal to every later one on an acyclic graph.
    noise = np.random.default_rng(0).random((len(R), 1))
    shadow = moved(noise, R) + np.zeros_like(R)
    rho = A.dot(shadow, R)
    while True:
        step = _ratio(rho, A.product(P, V, shadow))
        A.subtract(R, step, V)
        omega = _ratio(A.product(R, T, R), A.dot(T, T))
        A.subtract(X, -omega, R)
        _, peaks = A.subtract(R, omega, T)
        previous_rho = rho
        rho = A.dot(shadow, R)
        beta = _ratio(rho, previous_rho) * _ratio(step, omega)
        A.advance(X, step, P, beta, R)
        A.subtract(P, beta * omega, V)
        yield peaks.sum()


def jacobi(A: Operator, X: Array, R: Array) -> Iterator[float]:
    """Plain label propagation. It is slow, but it always converges."""
    Q = np.empty_like(R)
    one = np.ones(R.shape[1])
    while True:
        A.product(R, Q, R)
        A.subtract(X, -one, R)
        _, peaks = A.subtract(R, one, Q)
        yield peaks.sum()


def _ratio(top: Array, bottom: Array) -> Array:
    """It is 0 where a column has converged, so that this column cannot spoil the others."""
    return np.divide(top, bottom, out=np.zeros(len(top)), where=abs(bottom) > 1e-300)
