"""What is true of linear neighborhood propagation's weights, by every route to them."""

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import sparse
from scipy.stats import ortho_group

from graphssl import from_points
from graphssl_plugins.weighting import lnp
from graphssl_plugins.weighting.lnp import program

ROUTES = {
    "quadprog": {(program, "FEW"): 10**9},
    "pivoting": {(program, "FEW"): 0},
    "kernel": {(program, "FEW"): 0, (lnp, "SMALL"): 0},
    "wide": {(lnp, "WIDE"): 0},
}


def weights(route, X, **options):
    with pytest.MonkeyPatch.context() as patch:
        for (module, name), value in ROUTES[route].items():
            patch.setattr(module, name, value)
        return from_points(X, weighting="lnp", **options).weights.toarray()


@st.composite
def point_sets(draw, repeats=True):
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    n, d = draw(st.integers(3, 16)), draw(st.integers(1, 12))
    X = rng.normal(size=(n, d)) * 10.0 ** rng.uniform(-2, 0, d)
    if repeats and draw(st.booleans()):
        X = X[rng.integers(n, size=n)]
    return X, draw(st.integers(1, 14))


@pytest.mark.parametrize("route", ROUTES)
@given(point_sets())
def test_rows_are_distributions_that_meet_the_kkt_conditions(route, problem):
    X, k = problem
    W, around = weights(route, X, k=k), from_points(X, k, weighting="binary").weights.toarray() > 0
    assert W.min() >= 0
    assert not W[~around].any()
    np.testing.assert_allclose(W.sum(axis=1), 1)
    for x, row, neighbours in zip(X, W, around, strict=True):
        Z, w = X[neighbours] - x, row[neighbours]
        gradient = Z @ Z.T @ w / ((Z**2).sum() or 1) + 1e-3 * w
        assert gradient.min() >= w @ gradient - 1e-9
        np.testing.assert_allclose(gradient[w > 1e-9], w @ gradient, atol=1e-9)


@pytest.mark.parametrize("route", ["pivoting", "kernel", "wide"])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@given(point_sets())
def test_every_route_agrees_with_quadprog(route, form, problem):
    X, k = problem
    neighbors = from_points(X, k, weighting="binary").weights
    expected = weights("quadprog", X, neighbors=neighbors)
    np.testing.assert_allclose(weights(route, form(X), neighbors=neighbors), expected, atol=1e-8)


@pytest.mark.parametrize("route", ["quadprog", "kernel"])
@given(point_sets(repeats=False), st.floats(-8, 8), st.floats(-1e3, 1e3))
def test_translating_rotating_and_scaling_changes_nothing(route, problem, decades, offset):
    X, k = problem
    rotation = ortho_group.rvs(X.shape[1], random_state=k) if X.shape[1] > 1 else -np.eye(1)
    moved = (X @ rotation + offset) * 10**decades
    np.testing.assert_allclose(weights(route, moved, k=k), weights(route, X, k=k), atol=1e-5)


@given(point_sets())
def test_a_duplicate_is_rebuilt_almost_exactly(problem):
    X, k = np.vstack([problem[0], problem[0][0]]), problem[1]
    Z = X[from_points(X, k, weighting="binary").weights[[0]].indices] - X[0]
    assert ((weights("quadprog", X, k=k)[0] @ X - X[0]) ** 2).sum() <= 1e-3 * (Z**2).sum() + 1e-25


@given(point_sets(), st.integers(0, 999))
def test_no_other_weights_rebuild_a_point_better_by_more_than_the_ridge(problem, seed):
    X, k = problem
    around = from_points(X, k, weighting="binary").weights[[0]].indices
    Z, w = X[around] - X[0], weights("quadprog", X, k=k)[0, around]
    others = np.random.default_rng(seed).dirichlet(np.full(len(w), 0.3), 200)
    assert ((w @ Z) ** 2).sum() <= ((others @ Z) ** 2).sum(axis=1).min() + 1e-3 * (Z**2).sum()


@pytest.mark.parametrize("route", ["pivoting", "kernel"])
def test_quadprog_finishes_only_the_patches_on_which_pivoting_cycles(route, monkeypatch):
    X = np.random.default_rng(0).normal(size=(10_000, 2))
    solve, left_over = program.by_quadprog, []
    with monkeypatch.context() as patch:
        patch.setattr(program, "FEW", 10**9)
        expected = from_points(X, weighting="lnp").weights
    for (module, name), value in ROUTES[route].items():
        monkeypatch.setattr(module, name, value)
    monkeypatch.setattr(program, "by_quadprog", lambda G: left_over.append(G) or solve(G))
    found = from_points(X, weighting="lnp").weights
    assert 0 < len(left_over) < len(X) / 100
    assert abs(found - expected).max() < 1e-12
