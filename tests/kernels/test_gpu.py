"""What is particular to a GPU. The `solver` fixture also runs the cases and properties on it."""

import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from scipy import sparse
from scipy.sparse.csgraph import connected_components

import graphssl
from benchmarks import inputs
from graphssl import InputError, classify, from_points
from graphssl.construction.points.exact import exact_nearest
from graphssl.testing import graphs
from tests.construction.test_search import KINDS, awkward, check

pytestmark = pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")


@pytest.fixture
def upload(cupy):
    from cupyx.scipy.sparse import csr_matrix

    return lambda W: csr_matrix(sparse.csr_matrix(W))


@pytest.fixture
def size(has_card):
    """Choose a size that fills a card's grid of threads, or a smaller one for the stand-in."""
    return lambda on_a_card, otherwise: on_a_card if has_card else otherwise


@pytest.mark.parametrize(
    "hide", ["sys.modules['cupy'] = None", "os.environ['CUDA_VISIBLE_DEVICES'] = ''"]
)
def test_with_no_cupy_or_no_card_the_error_says_what_to_install(hide):
    code = f"""
import os, sys
{hide}
import networkx, graphssl
graphssl.classify(networkx.path_graph(2), [0, None], solver="gpu")
"""
    errors = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert "InputError: solver='gpu' needs an NVIDIA GPU and CuPy: pip install cupy" in errors


@pytest.mark.parametrize("classes", [2, 10, 37])
@pytest.mark.parametrize("make", [inputs.social, inputs.mesh])
def test_data_on_the_card_gets_the_cpu_s_answer_there(cupy, upload, size, rule, make, classes):
    n = size(20_000, 400)
    W, y = make(n, classes)
    given = inputs.only(y, inputs.draw(y, 100))
    expected = classify(W, given, unlabeled=-1, rule=rule)
    result = classify(upload(W.astype(np.float32)), cupy.asarray(given), unlabeled=-1, rule=rule)
    for name in "columns", "scores", "probabilities", "confidence":
        assert isinstance(getattr(result, name), cupy.ndarray)
    bound = 0.01 if rule == "auto" else result.report.error_bound + expected.report.error_bound
    assert abs(result.scores.get() - expected.scores).max() <= bound
    # Nodes differ only at the edge of a tie, which is a thousandth of the best score.
    differ = np.sort(expected.probabilities[result.columns.get() != expected.columns], axis=1)
    assert (differ[:, -1] - differ[:, -2] < 0.01 * differ[:, -1]).all()
    assert result.to_frame().shape == (n, 2)
    if rule != "auto":  # which solves no system unless some nodes are far from the labels
        assert "on the GPU" in str(result)


@pytest.mark.parametrize("rule", ["auto", "compatibility", "logistic"])
def test_features_priors_and_questions_on_the_card(upload, size, rule):
    W, y = inputs.social(size(3000, 400), 3)
    X = np.random.default_rng(0).normal(size=(len(y), 5)) + np.eye(5)[y]
    options = {"unlabeled": -1, "priors": [1, 1, 1], "rule": rule}
    if rule != "compatibility":
        options["features"] = X
    given = inputs.only(y, inputs.draw(y, 60))
    ours, host = (classify(G, given, min_confidence=0.5, **options) for G in (upload(W), W))
    assert (ours.columns.get() != host.columns).sum() <= 2
    assert [part.node for part in ours.explain(5)] == [part.node for part in host.explain(5)]
    assert len(ours.contradicted()) == len(host.contradicted())


def test_evaluation_and_tags_on_the_card(upload, size):
    W, y = inputs.social(size(3000, 400), 3)
    given = inputs.only(y, inputs.draw(y, 60))
    ours, host = (graphssl.evaluate(G, given, "auto", unlabeled=-1) for G in (upload(W), W))
    # Rounding may tip one of the 60 labels from one class to another.
    assert ours["auto"].accuracy == pytest.approx(host["auto"].accuracy, abs=0.02)
    assert graphssl.tag(upload(W), {0: {"a"}, 1: {"b"}}).labels[0] == {"a"}


def test_far_nodes_and_hubs(cupy, size):
    n = size(30_000, 5000)
    W, y = inputs.mesh(n, 3)
    spokes = inputs.undirected(np.zeros(n // 10, int), 1 + np.arange(n // 10), n)
    given = inputs.only(y, inputs.draw(y, 8))
    for graph in W, W + spokes:
        ours, direct = (
            classify(graph, given, unlabeled=-1, rule="consistency", alpha=0.6, solver=solver)
            for solver in ("gpu", "direct")
        )
        np.testing.assert_array_equal(ours.columns, direct.columns)
        np.testing.assert_allclose(ours.probabilities, direct.probabilities, atol=2e-5)


@given(graphs(decades=200))
def test_a_matrix_is_read_on_the_card_as_on_the_host(upload, G):
    W = nx.to_scipy_sparse_array(G, dtype=float)
    host = graphssl.from_matrix(W)
    for form in upload(W), upload(W).tocoo(), upload(W).tocsc():
        card = graphssl.from_matrix(form)
        assert card.directed == host.directed
        np.testing.assert_array_equal(card.weights.get().toarray(), host.weights.toarray())


def test_repeats_and_bad_weights_on_the_card(cupy):
    from cupyx.scipy.sparse import csr_matrix

    arrays = [1.0, 7, 2, 3], [1, 0, 1, 0], [0, 3, 4]
    W = csr_matrix(tuple(map(cupy.array, arrays)), shape=(2, 2))
    assert graphssl.from_matrix(W).weights.get().toarray().tolist() == [[0, 3], [3, 0]]
    assert W.data.tolist() == arrays[0]
    W.data[3] = np.nan
    with pytest.raises(InputError, match=r"edge \(1, 0\)"):
        classify(W, {0: "a"})
    with pytest.raises(InputError, match="runs on the CPU"):
        classify(W, {0: "a"}, solver="direct")


@pytest.mark.parametrize("edges", [30_000, 60_000, 300_000])
def test_components(upload, edges):
    W = inputs.undirected(*np.random.default_rng(0).integers(100_000, size=(2, edges)), 100_000)
    found = graphssl.from_matrix(upload(W)).components.get()
    np.testing.assert_array_equal(found, connected_components(W)[1])


def test_a_kept_graph_is_uploaded_once(cupy, monkeypatch):
    graph = graphssl.from_networkx(nx.karate_club_graph())
    first = classify(graph, {0: "a", 33: "b"}, solver="gpu")
    monkeypatch.setattr("graphssl.kernels.gpu.card.upload", None)
    assert classify(graph, {0: "a", 33: "b"}, solver="gpu").labels == first.labels


def test_a_problem_too_large_for_the_card_is_refused_with_the_sizes(cupy, size):
    n = size(400_000, 40_000)
    with pytest.raises(InputError, match=r"need [\d,.]+ GB of GPU memory, and [\d.]+ GB is free"):
        classify(sparse.eye_array(n, k=1, format="csr"), np.arange(n), solver="gpu")


@pytest.mark.parametrize("kind", KINDS)
def test_neighbours_are_exact(cupy, size, kind, monkeypatch):
    n = size(3000, 300)
    monkeypatch.setattr("graphssl.kernels.gpu.neighbours.ROWS", 7 * n // 30)
    monkeypatch.setattr("graphssl.kernels.gpu.neighbours.COLUMNS", 9 * n // 30)
    X, Q = np.split(awkward(kind, n, 9, seed=0), [23 * n // 30])
    for queries in None, Q:
        found = exact_nearest(cupy.asarray(X), queries if queries is None else cupy.asarray(Q), 10)
        check(X, queries, 10, *map(cupy.asnumpy, found))


@pytest.mark.parametrize("weighting", sorted(graphssl.available()["weighting"]))
@pytest.mark.parametrize("options", [{}, {"metric": "cosine"}, {"radius": 2.5}, {"k": None}])
def test_points_give_the_host_s_graph_and_predictions(cupy, size, weighting, options):
    X, y = inputs.clusters(size(150, 50), 8)
    X[:12] = X[12]
    host, card = (from_points(A, weighting=weighting, **options) for A in (X, cupy.asarray(X)))
    assert abs(card.weights.get() - host.weights).max() < 1e-8
    given = inputs.only(y, inputs.draw(y, size(40, 20)))
    expected, result = (classify(graph, given, unlabeled=-1) for graph in (host, card))
    assert result.labels == expected.labels
    if weighting not in ("jaccard", "adamic_adar"):
        new = [r.predict(X[20:] + 0.1).confidence.tolist() for r in (expected, result)]
        np.testing.assert_allclose(*new, atol=1e-2)
