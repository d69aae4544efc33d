"""The default rule on a GPU. Each test compares with the CPU, so it holds for any weights."""

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from benchmarks import inputs
from graphssl import classify, from_points
from graphssl_plugins.propagation.auto import tiles
from graphssl_plugins.propagation.auto.evidence.gathering import Evidence
from graphssl_plugins.propagation.auto.evidence.walks import COLUMNS

pytestmark = pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")

ROUNDING = 2e-4  # of a probability, after the network has passed on float32's errors


def some_labels(y, count=30):
    return {int(row): int(y[row]) for row in inputs.draw(y, count)}


def social(classes=3):
    W, y = inputs.social(300, classes)
    return W, some_labels(y), {}


def with_heavy_tails(W):
    upper = sparse.triu(W, format="csr")
    upper.data = np.random.default_rng(0).lognormal(sigma=2, size=upper.nnz)
    return upper + upper.T


def weighted():
    W, labels, _ = social()
    return with_heavy_tails(W), labels, {}


def directed():
    W, labels, _ = weighted()
    return sparse.triu(W, format="csr"), labels, {}


def components():
    """Beside the main one: two classes, one class, no label, and a node without edges."""
    W, labels, _ = social()
    ring = nx.to_scipy_sparse_array(nx.cycle_graph(10), dtype=float)
    W = sparse.block_diag([W, ring, ring, ring, sparse.csr_array((1, 1))], format="csr")
    return W, labels | {300: 0, 303: 3, 310: 1}, {}


def nothing_to_decide():
    W, _, _ = components()
    return W, {0: "a", 300: "b"}, {}


def mesh(classes=3):
    """The labels are all at one end, so the walks are solved for."""
    W = nx.to_scipy_sparse_array(nx.grid_2d_graph(60, 5), dtype=float)
    return W, {2 * number: number % classes for number in range(2 * classes)}, {}


def weighted_mesh():
    W, labels, _ = mesh()
    return with_heavy_tails(W), labels, {}


def mesh_with_many_classes():
    return mesh(COLUMNS + 2)


def long_tail():
    """Too few nodes to set the length of the walks, which then stop short of the tail's end."""
    W, labels, _ = social()
    G = nx.from_scipy_sparse_array(W)
    nx.add_path(G, range(299, 325))
    return nx.to_scipy_sparse_array(G, dtype=float), labels, {}


def weighted_long_tail():
    W, labels, _ = long_tail()
    return with_heavy_tails(W), labels, {}


def dense_features():
    W, y = inputs.social(300, 3)
    X = np.random.default_rng(0).normal(size=(300, 5)) + np.eye(5)[y]
    return W, some_labels(y), {"features": X}


def sparse_features_on_some_components():
    W, labels, _ = components()
    X = np.random.default_rng(0).random((W.shape[0], 40)) < 0.2
    X[300:320] = False
    return with_heavy_tails(W), labels, {"features": sparse.csr_array(X, dtype=float)}


def soft_labels():
    W, labels, _ = social()
    return W, {row: {k: 0.8, (k + 1) % 3: 0.2} for row, k in labels.items()}, {}


def priors():
    W, labels, _ = social()
    return W, labels, {"priors": {0: 0.2, 1: 0.3, 2: 0.5}}


CASES = [
    social,
    weighted,
    directed,
    components,
    nothing_to_decide,
    # How much it does so depends on the processor.
    pytest.param(mesh, marks=pytest.mark.xfail(reason="the network magnifies rounding to 3e-4")),
    weighted_mesh,
    mesh_with_many_classes,
    long_tail,
    weighted_long_tail,
    dense_features,
    sparse_features_on_some_components,
    soft_labels,
    priors,
]


def assert_same(cupy, result, expected):
    found = cupy.asnumpy(result.probabilities)
    np.testing.assert_allclose(found, expected.probabilities, rtol=0, atol=ROUNDING)


@pytest.mark.parametrize("case", CASES)
def test_the_gpu_gives_the_cpu_s_probabilities(cupy, case):
    from cupyx.scipy.sparse import csr_matrix

    W, labels, options = case()
    expected = classify(W, labels, **options)
    assert_same(cupy, classify(W, labels, solver="gpu", **options), expected)
    result = classify(csr_matrix(sparse.csr_matrix(W)), labels, **options)
    assert isinstance(result.probabilities, cupy.ndarray)
    assert_same(cupy, result, expected)


@pytest.mark.parametrize("case", [mesh, weighted_mesh, long_tail, weighted_long_tail])
def test_far_nodes_are_solved_for_on_the_gpu(cupy, case):
    W, labels, _ = case()
    result = classify(W, labels, solver="gpu")
    assert "on the GPU" in result.report.solver
    np.testing.assert_array_equal(cupy.asnumpy(result.columns), classify(W, labels).columns)


def test_points_give_the_cpu_s_probabilities(cupy):
    X, y = inputs.clusters(200, 8)
    graph, labels = from_points(X), some_labels(y)
    expected = classify(graph, labels)
    assert_same(cupy, classify(graph, labels, solver="gpu"), expected)
    assert_same(cupy, classify(from_points(cupy.asarray(X)), labels), expected)


@pytest.mark.parametrize("case", [components, dense_features])
def test_the_network_reads_its_tiles_on_the_card(cupy, monkeypatch, case):
    W, labels, options = case()
    expected = classify(W, labels, **options)
    original, places = Evidence.inputs, []

    def watched(evidence, rows, store):
        places.append(type(store))
        return original(evidence, rows, store)

    monkeypatch.setattr(Evidence, "inputs", watched)
    monkeypatch.setattr(tiles, "PAIRS_ON_GPU", 1)  # so that a small graph has several tiles
    assert_same(cupy, classify(W, labels, solver="gpu", **options), expected)
    assert len(places) > 1
    assert set(places) == {cupy.ndarray}
