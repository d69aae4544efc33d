"""The solver as a stranger's rule uses it, and on graphs large enough for its fast paths."""

import queue
import threading

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import sparse

import graphssl
from benchmarks import inputs
from graphssl import InputError, SolverError, classify
from graphssl.testing import graphs

pytestmark = pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")


def solved(G, B, solver="auto", **system):
    """The result of a rule that only solves this system."""
    labels = {column: column for column in range(B.shape[1])}
    return classify(G, labels, rule=lambda graph, seeds, solve: solve(B, **system), solver=solver)


@given(graphs(directed=False, connected=True, decades=2), st.integers(0, 99))
def test_any_shift_fixed_rows_and_signs(solver, G, seed):
    rng, n = np.random.default_rng(seed), len(G)
    B = rng.normal(size=(n, 2)) * (rng.random((n, 1)) < 0.5)
    shift, fixed = rng.random(n) * (rng.random(n) < 0.5), rng.random(n) < 0.3
    shift[0] = 1
    A = np.where(fixed[:, None], np.eye(n), nx.laplacian_matrix(G) + np.diag(shift))
    result = solved(G, B, solver, shift=shift, fixed=fixed)
    expected = np.linalg.solve(A, B)
    assert (
        abs(np.array(result.scores.tolist()) - expected).max()
        <= result.report.error_bound + 1e-12 * abs(expected).max()
    )
    assert result.report.error_bound <= 1e-4 * np.linalg.solve(A, abs(B)).max()


def test_one_component_may_be_singular_and_another_not(solver):
    G, B = nx.Graph([(0, 1), (2, 3)]), np.array([[1.0], [-1], [3], [0]])
    result = solved(G, B, solver, shift=np.array([0, 0, 1, 1]))
    np.testing.assert_allclose(result.scores[:, 0].tolist(), [0.5, -0.5, 2, 1], rtol=1e-5)


@pytest.mark.parametrize(
    ("system", "message"),
    [({}, "sum to 0"), ({"shift": -1}, "shift"), ({"fixed": [0]}, "mask of 3 booleans")],
)
def test_systems_that_make_no_sense(system, message):
    with pytest.raises(InputError, match=message):
        solved(nx.path_graph(3), np.ones((3, 1)), **system)


@pytest.mark.parametrize("rule", ["harmonic", "poisson"])
def test_weights_beyond_float64_raise_and_name_the_cause(rule, solver):
    G = nx.complete_graph(3)
    G.add_weighted_edges_from([("a", 0, 1e-30), ("b", 1, 3e-30), (1, 2, 0.7)])
    G.add_edges_from([("a", "a2"), ("b", "b2")])
    with pytest.raises(SolverError, match="span more than float64"):
        classify(G, {"a": 0, "b": 1}, rule=rule, solver=solver)


def test_sources_that_cancel_across_heavy_edges_raise_and_do_not_guess(solver):
    G = nx.Graph([(0, 2), (1, 3), (2, 3), (3, 4)])
    G.add_weighted_edges_from([(0, 4, 1.58e25), (1, 2, 1.58e18)])
    with pytest.raises(SolverError, match="span more than float64"):
        classify(G, {0: "a", 1: "b", 4: "b", 2: "a"}, rule="poisson", solver=solver)


@pytest.mark.parametrize("classes", [1, 3, 6, 8, 23])
def test_far_nodes_of_a_mesh_get_the_direct_solve_s_class(classes):
    W, y = inputs.mesh(12_000, classes)
    given = inputs.only(y, inputs.draw(y, 8))
    direct, iterative = (
        classify(W, given, unlabeled=-1, rule="consistency", alpha=0.6, solver=solver)
        for solver in ("direct", "iterative")
    )
    np.testing.assert_array_equal(iterative.columns, direct.columns)
    np.testing.assert_allclose(iterative.probabilities, direct.probabilities, atol=2e-5)


@pytest.mark.parametrize("shape", ["cycle", "chain", "acyclic", "random"])
def test_lnp_on_directed_graphs_that_upset_krylov_methods(solver, shape):
    n, rng = 600, np.random.default_rng(0)
    W = {
        "cycle": sparse.eye_array(n, k=1) + sparse.eye_array(n, k=1 - n),
        "chain": sparse.eye_array(n, k=1),
        "acyclic": sparse.csr_array(np.triu(rng.random((n, n)) < 0.02, 1)),
        "random": sparse.csr_array((rng.random((n, n)) < 0.005) & ~np.eye(n, dtype=bool)),
    }[shape].astype(float)
    result = classify(W, {n - 1: 0, n // 2: 1, n - 9: 1}, rule="lnp", solver=solver)
    Y = np.zeros((n, 2))
    Y[[n - 1, n // 2, n - 9], [0, 1, 1]] = 1
    walk = W.toarray() / np.maximum(W.sum(axis=1), 1)[:, None]
    F = 0.01 * np.linalg.solve(np.eye(n) - 0.99 * walk, Y)
    assert (abs(result.scores.tolist() - F) <= 1e-5 * F.max(axis=1, keepdims=True) + 1e-16).all()


def test_auto_factorises_thin_graphs_and_iterates_on_social_ones():
    W, y = inputs.social(20_000, 3)
    given = inputs.only(y, inputs.draw(y, 30))
    assert classify(W, given, unlabeled=-1, rule="centred").report.solver == "conjugate gradients"
    assert classify(nx.path_graph(20_000), {0: 0}, rule="harmonic").report.solver == "direct"


def test_auto_turns_to_another_method_when_one_stalls(monkeypatch):
    def stuck(A, X, R):
        while True:
            yield 1.0

    monkeypatch.setattr("graphssl.solvers.solver.conjugate_gradients", stuck)
    W, y = inputs.social(1500, 2)
    given = inputs.only(y, inputs.draw(y, 30))
    result = classify(W, given, unlabeled=-1, rule="centred")
    assert result.report.solver == "direct"
    assert result.report.iterations > 10
    assert result.labels == classify(W, given, unlabeled=-1, rule="centred", solver="direct").labels


def test_scores_keep_their_scale_through_arithmetic():
    def rule(graph, seeds, solve):
        U = solve(seeds.Y, shift=graph.degrees)
        return np.array([1.0, 1.5]) * (2 * U / graph.degrees[:, None])

    G = nx.path_graph(2001)
    result = graphssl.classify(G, {0: "a", 2000: "b"}, rule=rule)
    assert result.columns.tolist() == [0] * 1000 + [1] * 1001
    np.testing.assert_allclose(result.probabilities[1000], [0.4, 0.6])


def test_a_factorisation_that_cannot_fit_is_refused():
    W, _ = inputs.social(400_000, 2)
    with pytest.raises(InputError, match=r"Factorising .* would need .* solver='iterative'"):
        classify(W, {0: "a", 1: "b"}, rule="centred", solver="direct")


@pytest.mark.parametrize(
    "failure",
    [
        RuntimeError("SUPERLU_MALLOC fails for buf in intCalloc() at line 173"),
        MemoryError("Not enough memory to perform factorization."),
    ],
)
def test_a_failed_allocation_is_not_called_singular(monkeypatch, failure):
    def fail(*arguments, **options):
        raise failure

    monkeypatch.setattr("graphssl.solvers.superlu.splu", fail)
    G, labels = nx.path_graph(10), {0: "a", 9: "b"}
    with pytest.raises(InputError, match=r"could not allocate the memory.*solver='iterative'"):
        classify(G, labels, rule="harmonic", solver="direct")
    assert classify(G, labels, rule="harmonic").columns.tolist() == [0] * 5 + [1] * 5


@pytest.mark.parametrize("solver", ["direct", graphssl.Multilevel()])
@pytest.mark.parametrize("n", [300, 20_000])
def test_factors_are_freed_by_the_thread_that_made_them(monkeypatch, solver, n):
    """On any other thread, SciPy would leak them."""
    freed = queue.SimpleQueue()

    class Watched:
        def __init__(self, *arguments, **options):
            self.solve = sparse.linalg.splu(*arguments, **options).solve
            self.maker = threading.current_thread()

        def __del__(self):
            freed.put(threading.current_thread() is self.maker)

    monkeypatch.setattr("graphssl.solvers.superlu.splu", Watched)
    classify(inputs.mesh(n, 2)[0], {0: "a", 1: "b"}, rule="harmonic", solver=solver)
    assert freed.get(timeout=60)


def test_a_rule_that_magnifies_the_error_raises_and_does_not_guess():
    def rule(graph, seeds, solve):
        return solve(seeds.Y, shift=0.5) * np.array([1, 1e12])

    G, labels = nx.grid_2d_graph(40, 40), {(0, 0): 0, (39, 39): 1}
    with pytest.raises(SolverError, match="Scale the right side"):
        classify(G, labels, rule=rule, solver="iterative")
