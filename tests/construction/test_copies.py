"""Rows that are identical, or nearly so, in groups of any size and in any order."""

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.datasets import make_moons
from sklearn.neighbors import kneighbors_graph

from graphssl import classify, from_points, on_host

SIDE = np.repeat([0, 1], 150)
FEW = {0: 0, 1: 0, 2: 0, 150: 1, 151: 1, 152: 1}


def blobs(d, rng):
    """Two blobs, 12 deviations apart in every column."""
    return rng.normal(size=(300, d)) + 12 * SIDE[:, None]


def with_knot(X, row, count, jitter, rng):
    return np.vstack([X, X[row] + jitter * rng.normal(size=(count, X.shape[1]))])


@pytest.mark.parametrize("d", [1, 2, 5, 20, 100])
@pytest.mark.parametrize("count", [8, 10, 15, 120, 700])
@pytest.mark.parametrize("jitter", [1e-13, 1e-9, 1e-4, 1e-2, 1e-1])
def test_near_copies_are_held_firmly_by_their_blob(d, count, jitter):
    rng = np.random.default_rng(d + count)
    X = blobs(d, rng)
    row = np.argsort(np.linalg.norm(X[:150], axis=1))[75]  # neither central nor an outlier
    W = from_points(with_knot(X, row, count, jitter, rng)).undirected.weights
    found = classify(W, FEW, rule="harmonic").columns
    np.testing.assert_array_equal(found, np.r_[SIDE, np.zeros(count)])
    if d > 1:  # on a line, chance gaps leave weak links among any points
        part = connected_components(W > 1e-4)[1]
        assert np.bincount(part[:150])[np.median(part[300:]).astype(int)] > 7


@pytest.mark.parametrize("weighting", ["auto", "gaussian", "self_tuning", "binary"])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("rule", ["harmonic", "poisson"])
def test_knots_within_knots(weighting, form, rule):
    rng = np.random.default_rng(0)
    X = with_knot(blobs(20, rng), 200, 40, 1e-4, rng)
    X = with_knot(X, 320, 15, 1e-10, rng)
    found = classify(from_points(form(X), weighting=weighting), FEW, rule=rule).columns
    np.testing.assert_array_equal(found, np.r_[SIDE, np.ones(55)])


@pytest.mark.parametrize("jitter", [1e-12, 1e-7])
def test_every_point_nearly_repeated_is_still_two_moons(jitter):
    X, y = make_moons(300, noise=0.06, random_state=0)
    X = np.tile(X, (15, 1)) + jitter * np.random.default_rng(0).normal(size=(4500, 2))
    found = classify(from_points(X), dict(enumerate(y[:20])), rule="harmonic").columns
    assert np.mean(found == np.tile(y, 15)) > 0.99


@pytest.mark.parametrize("d", [2, 20])
def test_separate_clusters_are_no_knots(d):
    rng = np.random.default_rng(0)
    X = 100 * rng.normal(size=(20, d))[np.arange(600) % 20] + 0.3 * rng.normal(size=(600, d))
    W = from_points(X, weighting="binary").weights
    assert (kneighbors_graph(X, 10) != W).nnz == 0


def test_a_knot_is_joined_alike_in_any_order():
    rng = np.random.default_rng(0)
    X = with_knot(blobs(5, rng), 9, 40, 1e-6, rng)
    order = rng.permutation(len(X))
    W, shuffled = from_points(X).weights, from_points(X[order]).weights
    assert abs(W[order][:, order] - shuffled).max() < 1e-12


@pytest.mark.parametrize("copies", [50, 66, 3000])
@pytest.mark.parametrize("others", [0, 300])
@pytest.mark.parametrize("seed", range(4))
def test_copies_get_the_class_of_most_of_their_labels(copies, others, seed):
    rng = np.random.default_rng(seed)
    X = np.vstack([np.zeros((copies, 4)), blobs(4, rng)[:others]])
    labels = {0: "B"} | dict.fromkeys(range(1, 20), "A")
    if others:
        labels |= {copies + 140: "B"} | dict.fromkeys(range(copies + 150, copies + 160), "B")
    order = rng.permutation(len(X)) if seed else np.arange(len(X))
    graph = from_points(X[order], nodes=order.tolist())
    assert graph.weights.nnz < 60 * len(X)
    # Poisson's sources sum to 0, so it leaves in a tie any copies that fill their component.
    for rule in ["harmonic", "poisson"] if others > copies else ["harmonic"]:
        result = classify(graph, labels, rule=rule)
        assert {result.labels[row] for row in range(20, copies)} == {"A"}
        assert result.predict(X[:1]).labels == {0: "A"}


@pytest.mark.parametrize("copies", [2, 7, 65, 66, 1000])
def test_no_copy_is_a_hub(copies):
    W = from_points(np.ones((copies, 3))).weights
    assert W.max() == 1
    assert not W.diagonal().any()
    assert set(W.sum(axis=0)) == set(W.sum(axis=1)) == {copies - 1 if copies <= 65 else 16}
    assert connected_components(W)[0] == 1


def test_links_to_a_place_are_dealt_out_among_its_rows():
    X = np.repeat(np.arange(12.0), 40)[:, None]
    W = from_points(X, weighting="binary").weights
    assert not np.ptp(W.sum(axis=0).reshape(12, 40), axis=1).any()


def test_copies_and_knots_on_a_gpu(cupy):
    rng = np.random.default_rng(0)
    X = with_knot(with_knot(blobs(6, rng), 9, 15, 1e-9, rng), 200, 80, 0, rng)
    ours, expected = from_points(cupy.asarray(X)), from_points(X)
    assert abs(on_host(ours.weights) - expected.weights).max() < 1e-6
    new = classify(ours, FEW, rule="harmonic").predict(X[[9, 200]])
    assert new.labels == {0: 0, 1: 1}
