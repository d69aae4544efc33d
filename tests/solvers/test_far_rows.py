"""Every row is within its own bound, and that within 1e-5 of its best score, however far it is."""

from decimal import Decimal

import numpy as np
import pytest
from scipy import sparse

from graphssl.graph.inputs import as_graph
from graphssl.solvers.solve import solving
from graphssl.solvers.workspace import Workspace

decimals = np.vectorize(Decimal, otypes=[object])


def solved(W, B, solver, shift, start=None):
    with solving(Workspace(as_graph(W, "weight", False), solver), "solving") as solve:
        return solve.prepare(shift=shift).solve(B, start=start)


def path(weights):
    return sparse.diags_array([weights, weights], offsets=[-1, 1], format="csr")


def path_solution(weights, B, shift):
    """By elimination in 28 decimal digits, which do not underflow."""
    w, U = decimals(weights), decimals(B)
    diagonal = np.r_[w, 0] + np.r_[0, w] + decimals(shift)
    for i in range(1, len(U)):
        factor = w[i - 1] / diagonal[i - 1]
        diagonal[i] -= factor * w[i - 1]
        U[i] += factor * U[i - 1]
    U[-1] /= diagonal[-1]
    for i in reversed(range(len(w))):
        U[i] = (U[i] + w[i] * U[i + 1]) / diagonal[i]
    return U


def assert_every_row_is_accurate(U, exact):
    scales = np.array([2 ** Decimal(exponent) for exponent in U.exponent])
    rows = (exact / scales[:, None]).astype(float)
    best = rows.max(axis=1)
    assert (abs(U.rows - rows).sum(axis=1) <= U.error + 1e-12 * best).all()
    assert (U.error <= 1e-5 * best).all()


@pytest.mark.parametrize("solver", ["direct", "iterative"])
@pytest.mark.parametrize(("n", "shift"), [(60, 0.3), (200, 1.0), (900, 0.2), (900, 20.0)])
def test_along_a_path(solver, n, shift):
    weights = np.random.default_rng(0).uniform(0.5, 2, n - 1)
    B = np.zeros((n, 2))
    B[0, 0] = B[3, 1] = 1
    U = solved(path(weights), B, solver, shift)
    assert_every_row_is_accurate(U, path_solution(weights, B, shift))


def test_rows_near_the_end_of_a_window_wait_for_what_lies_beyond_it():
    """A steep fall makes the rounds look only nearby. After it, the scores fall slowly."""
    weights, B = np.ones(899), np.eye(900, 1)
    shift = np.where(np.arange(900) < 80, 1e12, 1e-3)
    U = solved(path(weights), B, "direct", shift)
    assert_every_row_is_accurate(U, path_solution(weights, B, shift))


def test_a_row_that_is_lost_in_the_rounding_of_its_start_is_solved_again():
    B = np.array([[1.0], [1e-20]])
    start = np.array([[1.0], [0.25]])
    U = solved(sparse.csr_array((2, 2)), B, "iterative", 1.0, start)
    np.testing.assert_allclose(U.values, B, rtol=1e-5)
