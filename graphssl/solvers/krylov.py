"""The iterations, each written once over an Operator.

Each adds to X towards the solution of `A X = R`, on all columns at once, and uses R up. After
every step it yields the summed peaks of the residual, and its caller decides when to stop.
"""

from collections.abc import Callable, Iterator

import numpy as np

from graphssl._utils.arrays import Array, moved
from graphssl.solvers.operator import Operator


def ratio(top: Array, bottom: Array) -> Array:
    """0 where a column has converged, so that it cannot spoil the others."""
    return np.divide(top, bottom, out=np.zeros(len(top)), where=abs(bottom) > 1e-300)


def conjugate_gradients(
    A: Operator, X: Array, R: Array, precondition: Callable[[Array, Array], None] | None = None
) -> Iterator[float]:
    """For undirected graphs. Scaling the rows of A is already the Jacobi preconditioner."""
    Q = A.spare(R)
    Z = Q if precondition else R  # Q is idle while Z is needed
    if precondition:
        precondition(R, Z)
    P, rho = A.direction(Z), A.dot(R, Z)
    while True:
        step = ratio(rho, A.product(P, Q, P))
        previous, (rho, peaks) = rho, A.subtract(R, step, Q)
        if precondition:
            precondition(R, Z)
            rho = A.dot(R, Z)
        A.advance(X, step, P, ratio(rho, previous), Z)
        yield peaks.sum()


def bicgstab(A: Operator, X: Array, R: Array) -> Iterator[float]:
    """For directed graphs (van der Vorst 1992). It is fast, but it can diverge."""
    P, V, T = R.copy(), np.empty_like(R), np.empty_like(R)
    # The usual shadow, R itself, is orthogonal to every later residual on an acyclic graph.
    noise = np.random.default_rng(0).random((len(R), 1))
    shadow = moved(noise, R) + np.zeros_like(R)
    rho = A.dot(shadow, R)
    while True:
        step = ratio(rho, A.product(P, V, shadow))
        A.subtract(R, step, V)
        omega = ratio(A.product(R, T, R), A.dot(T, T))
        A.subtract(X, -omega, R)
        _, peaks = A.subtract(R, omega, T)
        previous, rho = rho, A.dot(shadow, R)
        keep = ratio(rho, previous) * ratio(step, omega)
        A.advance(X, step, P, keep, R)
        A.subtract(P, keep * omega, V)
        yield peaks.sum()


def jacobi(A: Operator, X: Array, R: Array) -> Iterator[float]:
    """Plain label propagation. It is slow, but it always converges."""
    Q, one = np.empty_like(R), np.ones(R.shape[1])
    while True:
        A.product(R, Q, R)
        A.subtract(X, -one, R)
        yield A.subtract(R, one, Q)[1].sum()
