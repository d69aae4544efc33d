"""Against its optimality condition, a closed form, and a general minimiser."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy import optimize, sparse

from benchmarks import inputs
from graphssl import InputError, classify
from graphssl.testing import problems

pytestmark = pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")


def distance_from_optimality(result, p):
    """How far the columns are from the harmonic ones under the weights that they define."""
    W = result.graph.on_host.weights.tocoo()
    free = result.reached.copy()
    free[result.given] = False
    distances = [0]
    for u in result.scores.T if free.any() else ():
        weights = W.data * np.maximum(abs(u[W.row] - u[W.col]), 1e-6) ** (p - 2)
        C = sparse.csr_array((weights, (W.row, W.col)), shape=W.shape)[free]
        walk = sparse.diags_array(1 / C.sum(axis=1)) @ C
        A = sparse.csc_array(sparse.eye_array(free.sum()) - walk[:, free])
        distances.append(abs(sparse.linalg.spsolve(A, walk[:, ~free] @ u[~free]) - u[free]).max())
    return max(distances)


@settings(max_examples=settings().max_examples // 2)
@given(problems(decades=1), st.sampled_from([1.5, 3, 6]))
def test_it_meets_its_optimality_condition(solver, problem, p):
    result = classify(*problem, rule="p_laplace", p=p, solver=solver)
    assert distance_from_optimality(result, p) <= 1e-4
    assert (result.report.converged, result.report.error_bound) == (True, None)


@pytest.mark.parametrize(("name", "p"), [("cora", 3), ("polblogs", 8), ("minesweeper", 1.6)])
def test_and_does_so_on_real_graphs(data, name, p):
    W, y = inputs.real_graph(name)
    result = classify(W, inputs.only(y, inputs.draw(y, 40)), unlabeled=-1, rule="p_laplace", p=p)
    assert distance_from_optimality(result, p) <= 1e-4


@pytest.mark.parametrize(
    ("p", "spread"), [(1.2, 0.4), (1.5, 0.4), (3, 2), (10, 2), (20, 2), (39, 2)]
)
def test_on_a_path_the_same_flux_crosses_every_edge(p, spread):
    weights = np.exp(spread * np.random.default_rng(0).normal(size=199))
    G = nx.Graph([(k, k + 1, {"weight": weight}) for k, weight in enumerate(weights)])
    rise = np.cumsum([0, *weights ** (-1 / (p - 1))])
    result = classify(G, {0: "a", 199: "b"}, rule="p_laplace", p=p)
    np.testing.assert_allclose(result.scores[:, 1], rise / rise[-1], atol=1e-4)


@pytest.mark.parametrize("p", [1.5, 3, 4])
def test_no_minimiser_finds_less_energy(p):
    G, labels = nx.karate_club_graph(), {0: "a", 33: "b", 16: "c"}
    source, target, weights = np.transpose(list(G.edges(data="weight")))
    bounds = [(1, 1) if v == 0 else (0, 0) if v in labels else (0, 1) for v in G]

    def energy(u):
        return (weights * abs(u[source] - u[target]) ** p).sum()

    def gradient(u):
        gaps = u[source] - u[target]
        flux = p * weights * np.sign(gaps) * abs(gaps) ** (p - 1)
        return np.bincount(source, flux, 34) - np.bincount(target, flux, 34)

    best = optimize.minimize(energy, np.full(34, 0.5), jac=gradient, bounds=bounds, tol=0)
    u = classify(G, labels, rule="p_laplace", p=p).scores[:, 0]
    assert energy(u) <= best.fun * (1 + 1e-7)
    np.testing.assert_allclose(u, best.x, atol=1e-3)


def test_p_of_2_is_the_harmonic_rule():
    G, labels = nx.karate_club_graph(), {0: "a", 33: "b"}
    found = classify(G, labels, rule="p_laplace", p=2).scores
    np.testing.assert_allclose(found, classify(G, labels, rule="harmonic").scores, atol=1e-9)


@pytest.mark.parametrize("p", [1, 0.5, -2, np.inf, np.nan, "3", 40])
def test_a_p_outside_its_range_is_refused(p):
    with pytest.raises(InputError, match="p must be a number between 1 and 40"):
        classify(nx.path_graph(3), {0: "a", 2: "b"}, rule="p_laplace", p=p)
