"""What is true of the rules on every graph."""

from itertools import islice

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.sparse import csr_array

import graphssl
from graphssl.testing import graphs, problems
from graphssl_plugins.propagation.lnp import iterates
from tests.reference import clear, exact_scores

pytestmark = pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")
alphas = st.floats(0.01, 0.999)


def normalised(G):
    graph = graphssl.from_networkx(G)
    W, d = graph.weights.toarray(), graph.degrees
    return W / np.sqrt(np.outer(d, d)), W / d[:, None]


def one_hot(G, labels):
    return np.array([[labels.get(v) == c for c in sorted(set(labels.values()))] for v in G], float)


@given(graphs(directed=False, decades=8), alphas)
def test_i_minus_alpha_s_is_positive_definite(G, alpha):
    S, _ = normalised(G)
    assert np.linalg.eigvalsh(np.eye(len(S)) - alpha * S).min() >= 1 - alpha - 1e-12


@given(graphs(decades=8), alphas)
def test_i_minus_alpha_w_has_a_nonnegative_bounded_inverse(G, alpha):
    _, W = normalised(G)
    inverse = np.linalg.inv(np.eye(len(W)) - alpha * W)
    assert inverse.min() >= -1e-9
    assert inverse.sum(axis=1).max() <= (1 + 1e-9) / (1 - alpha)


@given(problems(directed=False, decades=2), st.floats(0.01, 0.95))
def test_spreading_tends_to_the_closed_form(problem, alpha):
    (S, _), Y = normalised(problem[0]), one_hot(*problem)
    F = Y
    for _ in range(600):
        F = alpha * S @ F + (1 - alpha) * Y
    result = graphssl.classify(*problem, rule="consistency", alpha=alpha)
    np.testing.assert_allclose(result.scores, F, atol=1e-9)


@given(problems(decades=2), st.floats(0.01, 0.95))
def test_lnp_iterates_approach_the_closed_form_within_both_bounds(problem, alpha):
    limit, _ = exact_scores(*problem, "lnp", alpha)
    previous = Y = one_hot(*problem)
    steps = iterates(graphssl.from_networkx(problem[0]), Y, alpha)
    for m, F in enumerate(islice(steps, 60), 1):
        error = abs(F - limit).max()
        assert error <= alpha**m * abs(Y - limit).max() + 1e-12
        assert error <= alpha / (1 - alpha) * abs(F - previous).max() + 1e-12
        previous = F


@given(problems(connected=True, decades=2))
def test_maximum_principle(solver, problem):
    G, labels = problem
    F = graphssl.classify(G, labels, rule="harmonic", solver=solver).scores
    given_rows = F[list(labels)]
    assert (given_rows.min(axis=0) - 1e-5 <= F).all()
    assert (given_rows.max(axis=0) + 1e-5 >= F).all()
    np.testing.assert_allclose(F.sum(axis=1), 1, atol=1e-5)


@given(problems(decades=2), st.randoms())
def test_renaming_and_reordering_nodes_changes_nothing(rule, problem, random):
    G, labels = problem
    order = random.sample(list(G), len(G))
    H = type(G)()
    H.add_nodes_from(f"n{node}" for node in order)
    edges = random.sample(list(G.edges(data="weight")), G.number_of_edges())
    H.add_weighted_edges_from((f"n{u}", f"n{v}", weight) for u, v, weight in edges)
    before = graphssl.classify(G, labels, rule=rule)
    after = graphssl.classify(H, {f"n{v}": labels[v] for v in reversed(labels)}, rule=rule)
    assert after.labels == {f"n{node}": label for node, label in before.labels.items()}
    rounding = 1e-4 if rule == "auto" else 1e-6  # the default works in float32
    np.testing.assert_allclose(after.probabilities, before.probabilities[order], atol=rounding)


@pytest.mark.parametrize("rule", ["auto", "compatibility", "mbo"])
def test_labels_of_equal_degree_are_dealt_into_folds_whatever_their_order(rule):
    edges = [(0, 1), (0, 2), (0, 3), (0, 4), (0, 7), (0, 8), (1, 5), (2, 6)]
    labels, found = {0: "a", 1: "b", 5: "c", 6: "c", 4: "a"}, []
    for nodes in range(9), range(8, -1, -1):
        G = nx.empty_graph(nodes)
        G.add_edges_from(edges)
        found.append(graphssl.classify(G, labels, rule=rule).confidence[np.argsort(nodes)])
    np.testing.assert_allclose(*found, atol=1e-6)


@pytest.mark.parametrize("form", [np.array, csr_array])
@pytest.mark.parametrize("rule", ["auto", "logistic"])
def test_and_so_are_labels_that_only_their_features_tell_apart(rule, form):
    labels = {0: "a", 1: "b", 2: "a", 3: "b"}
    X, found = np.array([[0, -1], [0, 1], [0, 0], [0, 0], [0, -1]]), []
    for nodes in [0, 1, 2, 3, 4], [0, 3, 2, 1, 4]:
        graph = graphssl.from_matrix(csr_array((5, 5)), nodes)
        result = graphssl.classify(graph, labels, rule=rule, features=form(X[nodes]))
        found.append(result.confidence[4])
    assert found[0] == pytest.approx(found[1])


def test_a_hidden_label_that_ties_counts_the_same_whatever_the_classes_are_called():
    G, X = nx.empty_graph(5), np.array([[1.0], [1], [0], [1], [-1]])
    first, second = (
        graphssl.classify(G, dict(enumerate(names)), rule="logistic", features=X).confidence
        for names in ("abdb", "dbab")
    )
    np.testing.assert_allclose(first, second, atol=1e-6)


@given(problems(decades=4), alphas)
def test_every_solver_agrees_with_exact_arithmetic(solver, rule, problem, alpha):
    G, labels = problem
    if rule == "auto":  # which has no closed form, but must not depend on the solver
        ours, direct = (graphssl.classify(G, labels, solver=s).scores for s in (solver, "direct"))
        return np.testing.assert_allclose(ours, direct, atol=0.01)
    options = {"alpha": alpha} if rule in ("commute", "consistency", "lnp") else {}
    F, tie = exact_scores(G, labels, rule, **options)
    result = graphssl.classify(G, labels, rule=rule, solver=solver, **options)
    error = abs(result.scores - F)
    assert error.max() <= result.report.error_bound
    # The promise is 1e-5 of the best score, a hundredth of a tie. Centring may double it.
    share = 0.02 if rule == "centred" else 0.01
    assert (error <= share * tie[:, None] + 1e-300).all()
    for node in np.flatnonzero(clear(F, tie)):
        assert result.labels[node] == labels.get(node, result.classes[F[node].argmax()])


@given(problems(decades=140))
def test_extreme_weights_give_the_exact_class_or_an_error(solver, rule, problem):
    G, labels = problem
    options = {"alpha": 0.9} if rule == "lnp" else {}
    try:
        result = graphssl.classify(G, labels, rule=rule, solver=solver, **options)
    except graphssl.SolverError:
        # A walk that dies at a fixed rate is well conditioned whatever the weights.
        assert rule in ("harmonic", "laplacian", "poisson", "wnll")
        return
    if rule == "auto":
        direct = graphssl.classify(G, labels, solver="direct")
        return np.testing.assert_allclose(result.scores, direct.scores, atol=0.01)
    F, tie = exact_scores(G, labels, rule)
    for node in np.flatnonzero(clear(F, tie) & (tie > 1e-300)):
        assert result.labels[node] == labels.get(node, result.classes[F[node].argmax()])


@given(problems(decades=2))
def test_probabilities_are_distributions_in_the_order_of_the_scores(rule, problem):
    G, labels = problem
    result = graphssl.classify(G, labels, rule=rule)
    P = result.probabilities
    assert P.min() >= 0
    np.testing.assert_allclose(P.sum(axis=1), 1)
    for node in set(G) - set(result.unreached):
        home = nx.node_connected_component(G.to_undirected(), node)
        present = np.isin(result.classes, [labels[v] for v in home if v in labels])
        assert not P[node, ~present].any()
        ranked = P[node, present][np.argsort(result.scores[node, present])]
        assert (np.diff(ranked) >= -1e-12).all()
