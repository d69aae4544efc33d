"""The float32 average over neighbours, and what an undirected form keeps of the direction."""

import pickle

import numpy as np
import pytest
from scipy import sparse

from graphssl import InputError, from_matrix
from graphssl._utils import threads
from graphssl._utils.arrays import on_host
from graphssl.graph import transitions


@pytest.fixture(params=["scipy", "compiled", "gpu"])
def average(request, monkeypatch):
    """`graph.average` by each route, for a graph and a block on the host."""
    if request.param == "compiled":
        monkeypatch.setattr(transitions, "UNCOMPILED", 0)
    move = request.getfixturevalue("cupy").asarray if request.param == "gpu" else np.asarray

    def run(graph, X, out=None):
        graph = graph.uploaded if request.param == "gpu" else graph
        out = None if out is None else move(out)
        means = graph.average(move(X), out=out)
        assert out is None or means is out
        assert means.dtype == np.float32
        assert means.flags.c_contiguous
        return on_host(means)

    return run


def weights(n=60, density=0.04):
    """Directed, with some nodes that no edge leaves."""
    return sparse.random_array((n, n), density=density, rng=0, format="csr")


def block(n, c):
    return np.random.default_rng(c).standard_normal((n, c), np.float32)


@pytest.mark.parametrize("c", [1, 2, 3, 4, 5, 8, 9, 16, 17, 32, 33, 64, 65, 130])
def test_any_number_of_columns_gives_the_float64_means(average, c):
    graph, X = from_matrix(weights()), block(60, c)
    expected = graph.average(X.astype(float))
    np.testing.assert_allclose(average(graph, X), expected, atol=1e-6)
    np.testing.assert_allclose(average(graph, X, np.full_like(X, np.nan)), expected, atol=1e-6)
    np.testing.assert_allclose(average(graph, np.asfortranarray(X)), expected, atol=1e-6)


def test_each_row_s_weights_may_have_any_unit(average):
    units = sparse.diags_array(np.logspace(-299, 299, 60))
    X = block(60, 5)
    expected = average(from_matrix(weights()), X)
    np.testing.assert_allclose(average(from_matrix(units @ weights()), X), expected, atol=1e-6)


def test_repeated_averaging_leaves_no_denormals(average):
    graph = from_matrix(sparse.diags_array([1.0, 1e-4], offsets=[1, -1], shape=(30, 30)))
    X = np.zeros((30, 2), np.float32)
    X[0] = 1, -1
    for _ in range(12):
        X = average(graph, X)
        assert abs(X[X != 0]).min() >= np.finfo(np.float32).tiny


def test_the_means_do_not_depend_on_the_number_of_threads(monkeypatch):
    graph, X = from_matrix(weights(3000, 0.01)), block(3000, 21)
    found = []
    for count in 1, 3:
        monkeypatch.setattr(threads, "thread_count", lambda count=count: count)
        found.append(graph.average(X))
    np.testing.assert_array_equal(*found)


def test_blocks_that_cannot_be_used_are_refused():
    graph, X = from_matrix(weights()), block(60, 3)
    for out in X[:59].copy(), X.astype(float), np.asfortranarray(X):
        with pytest.raises(InputError, match="row-major float32"):
            graph.average(X, out=out)
    with pytest.raises(InputError, match="overlap"):
        graph.average(X, out=X)
    with pytest.raises(InputError, match="60 rows"):
        graph.average(X[:59])
    with pytest.raises(InputError, match="only for a float32"):
        graph.average(X.astype(float), out=X)


def test_a_copy_s_average_is_safe_from_changes_to_the_matrix():
    W = sparse.csr_array([[0, 1.0, 0], [0, 0, 1], [1, 0, 0]])
    graph, X = from_matrix(W), block(3, 2)
    expected = graph.average(X)
    twin = graph.copy()
    assert not np.shares_memory(twin._transitions.P.indices, graph.weights.indices)
    np.testing.assert_array_equal(twin.average(X), expected)


def test_out_shares_survive_every_move(cupy):
    W = sparse.csr_array([[0, 3.0, 0, 0], [1, 0, 4, 0], [0, 0, 0, 0], [0, 0, 0, 0]])
    directed = from_matrix(W)
    graph = directed.undirected
    forms = [directed, graph, graph.copy(), pickle.loads(pickle.dumps(graph))]
    forms += [graph.uploaded, graph.uploaded.on_host, directed.uploaded.undirected.on_host]
    for form in forms:
        np.testing.assert_allclose(on_host(form.out_shares), [3 / 4, 5 / 8, 0, 0.5])
    np.testing.assert_array_equal(from_matrix(W + W.T).out_shares, 0.5)
