"""The theorems of the multilevel scheme, for every pair of plugins."""

from functools import reduce
from itertools import pairwise, product

import networkx as nx
import numpy as np
import pytest
from hypothesis import Phase, find, given, settings, strategies as st
from scipy.linalg import eigh

import graphssl
from graphssl import Multilevel, classify, coarsen
from graphssl.testing import problems

pytestmark = pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")
PAIRS = list(product(graphssl.available()["coarsening"], graphssl.available()["interpolation"]))


@pytest.fixture(params=PAIRS, ids="+".join)
def pair(request):
    return dict(zip(["coarsening", "interpolation"], request.param, strict=True))


@st.composite
def deeper_problems(draw):
    """Large enough for several levels."""
    n, seed = draw(st.integers(10, 50)), draw(st.integers(0, 999))
    G, rng = (
        nx.gnm_random_graph(n, draw(st.integers(n // 2, 2 * n)), seed),
        np.random.default_rng(seed),
    )
    nx.set_edge_attributes(G, {edge: 10 ** rng.uniform(-1, 1) for edge in G.edges}, "weight")
    return G, {0: "a", n - 1: "b"}


any_problem = st.one_of(deeper_problems(), problems(directed=False, decades=2))


def laplacian(W):
    return np.diag(W.sum(axis=1)) - W


def off_diagonal(M):
    return M - np.diag(np.diag(M))


def spans(hierarchy):
    """The product Q of the interpolations down from each level."""
    eye = np.eye(len(hierarchy.graphs[0]))
    count = len(hierarchy.graphs)
    return [reduce(lambda Q, P: Q @ P, hierarchy.interpolations[:k], eye) for k in range(count)]


def test_the_problems_have_levels_for_the_theorems_to_loop_over(pair):
    def is_deep(problem):
        return len(coarsen(*problem, **pair).graphs) > 2

    # `find` raises if it draws no such example.
    find(any_problem, is_deep, settings=settings(phases=[Phase.generate]))


@given(any_problem)
def test_p_is_row_stochastic_with_full_column_rank_and_labels_survive(pair, problem):
    hierarchy = coarsen(*problem, **pair)
    for P, (fine, coarse) in zip(hierarchy.interpolations, pairwise(hierarchy.graphs), strict=True):
        assert P.shape == (len(fine), len(coarse))
        assert P.min() >= 0
        np.testing.assert_allclose(P.sum(axis=1), 1)
        assert np.linalg.svd(P.toarray(), compute_uv=False).min() >= 1 - 1e-9
        assert set(problem[1]) <= set(coarse.nodes) < set(fine.nodes)
        assert nx.number_connected_components(coarse.to_networkx()) == fine.components.max() + 1
    assert hierarchy.complexity <= 3


@given(any_problem)
def test_theorem_1(pair, problem):
    hierarchy = coarsen(*problem, **pair)
    W = hierarchy.graphs[0].weights.toarray()
    for k, P in enumerate(hierarchy.interpolations, 1):
        step = P.toarray()[:, None] - P.toarray()  # [i, j, u] is P_iu - P_ju
        W = off_diagonal(np.einsum("ij,ijv,iju->uv", W, -step, step) / 2)  # equation 8
        np.testing.assert_allclose(hierarchy.laplacians[k].toarray(), laplacian(W), atol=1e-9)
        np.testing.assert_allclose(hierarchy.graphs[k].weights.toarray(), W.clip(0), atol=1e-9)


@given(any_problem)
def test_equation_9(pair, problem):
    hierarchy = coarsen(*problem, **pair, coarse_weights="iterated")
    for k, P in enumerate(hierarchy.interpolations):
        W = hierarchy.graphs[k + 1].weights.toarray()
        expected = off_diagonal((P.T @ hierarchy.graphs[k].weights @ P).toarray())
        np.testing.assert_allclose(W, expected, atol=1e-9)
        if pair["interpolation"] == "constant":
            np.testing.assert_allclose(
                laplacian(W), hierarchy.laplacians[k + 1].toarray(), atol=1e-9
            )


@given(any_problem, st.floats(1e-3, 10))
def test_theorem_2(pair, problem, gamma):
    hierarchy = coarsen(*problem, **pair)
    A = hierarchy.laplacians[0].toarray() + gamma * np.eye(len(problem[0]))
    for Q in spans(hierarchy):
        assert np.linalg.eigvalsh(Q.T @ A @ Q).min() >= gamma * (1 - 1e-6)


@given(any_problem)
def test_the_single_pass_is_optimal_and_its_error_never_falls_with_the_level(pair, problem):
    hierarchy = coarsen(*problem, **pair)
    A = hierarchy.laplacians[0].toarray() + np.eye(len(problem[0]))
    best = classify(*problem, rule="laplacian").scores

    def one_pass(levels, sweeps):
        solver = Multilevel(levels, exact=False, sweeps=sweeps, **pair)
        result = classify(*problem, rule="laplacian", solver=solver)
        assert abs(result.scores - best).max() <= result.report.error_bound + 1e-12
        return result.scores

    def energy(F):
        return np.sum((F - best) * (A @ (F - best)))

    energies = []
    for levels, Q in enumerate(spans(hierarchy)):
        F = Q @ np.linalg.solve(Q.T @ A @ Q, Q.T @ A @ best)
        np.testing.assert_allclose(one_pass(levels, 0), F.clip(0), atol=1e-9)
        energies.append(energy(F))
        if levels == 1 and F.min() >= 0:
            assert energy(one_pass(1, 2)) <= energy(F) + 1e-12
    assert (np.diff(energies) >= -1e-12).all()


@given(any_problem)
def test_coarse_eigenvalues_bound_the_fine_ones_and_rise_with_the_level(pair, problem):
    hierarchy = coarsen(*problem, **pair)
    D = np.diag(hierarchy.graphs[0].degrees)
    spectra = [
        eigh(L.toarray(), Q.T @ D @ Q, eigvals_only=True)
        for L, Q in zip(hierarchy.laplacians, spans(hierarchy), strict=True)
    ]
    for fine, coarse in pairwise(spectra):
        assert (coarse >= fine[: len(coarse)] - 1e-8).all()


@pytest.mark.parametrize("coarse_weights", ["galerkin", "iterated"])
@given(deeper_problems(), st.sampled_from(["centred", "harmonic", "poisson"]))
def test_every_pair_preconditions_to_the_exact_answer(pair, coarse_weights, problem, rule):
    solver = Multilevel(levels=4, coarse_weights=coarse_weights, **pair)
    ours, direct = (classify(*problem, rule=rule, solver=s) for s in (solver, "direct"))
    assert ours.report.solver in ("multilevel conjugate gradients", "no solver")
    bound = ours.report.error_bound + direct.report.error_bound
    assert abs(ours.scores - direct.scores).max() <= bound
    assert ours.labels == direct.labels


@pytest.mark.parametrize(("reading", "combine"), [("aggregate", np.sum), ("literal", np.max)])
@given(any_problem, st.floats(0.01, 0.99))
def test_each_fine_node_is_strongly_influenced(reading, combine, problem, delta):
    hierarchy = coarsen(*problem, delta=delta, reading=reading)
    for graph, coarse in zip(hierarchy.graphs, hierarchy.coarse, strict=False):
        W = graph.weights.toarray()[~coarse]
        assert (combine(W[:, coarse], axis=1) >= delta * W.sum(axis=1) * (1 - 1e-12)).all()
