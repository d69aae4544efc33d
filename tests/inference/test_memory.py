"""Logits are read in bands, so that a result takes little more memory than they do."""

import tracemalloc

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax

from graphssl import InputError, Logits, Seeds, classify, needs_memory
from graphssl._utils import memory
from graphssl._utils.arrays import on_host


def path(n):
    return sparse.diags_array([1.0, 1.0], offsets=[1, -1], shape=(n, n), format="csr")


def returning(values, possible):
    return lambda graph, seeds, solve: Logits.of(values, possible, calibrated=True)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("mask_rows", [1, 60_000])
def test_classes_and_confidence_take_no_further_block(dtype, mask_rows):
    n, c = 60_000, 100
    values = np.asfortranarray(np.random.default_rng(0).random((n, c), dtype))
    rule = returning(values, np.ones((mask_rows, c), bool))
    W, labels = path(n), {row: row % c for row in range(0, n, 3)}
    tracemalloc.start()
    try:
        assert classify(W, labels, rule=rule).confidence.all()
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 0.4 * 8 * n * c


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_bands_give_the_softmax_of_the_whole(dtype, order):
    n, c = 5_000, 300
    rng = np.random.default_rng(0)
    values = np.asarray(rng.integers(0, 400, (n, c)) / 8, dtype, order)  # some of which are ties
    possible = rng.random((n, c)) < 0.5
    labels = {row: row for row in range(c)} | {0: {0: 3, 1: 1}}
    result = classify(path(n), labels, rule=returning(values, possible))
    expected = softmax(np.where(possible, values.astype(float), -np.inf), axis=1)
    expected[:c] = np.eye(c)
    expected[0, :2] = 0.75, 0.25
    np.testing.assert_array_equal(result.columns, expected.argmax(axis=1))
    np.testing.assert_allclose(result.confidence, expected.max(axis=1), rtol=1e-12)
    np.testing.assert_allclose(result.probabilities, expected, rtol=1e-12)
    assert result.scores.dtype == np.float64


def test_a_rule_s_stated_need_decides_what_is_refused(monkeypatch):
    n, c = 50_000, 100
    monkeypatch.setattr(memory, "_free_host_bytes", lambda: 36 * n * c)

    def classify_with(declare):
        rule = declare(returning(np.zeros((n, c)), np.ones((1, c), bool)))
        return classify(path(n), {row: row for row in range(c)}, rule=rule)

    assert classify_with(needs_memory(lambda n, c, described: 32 * n * c)).reached.all()
    for declare in needs_memory(lambda n, c, described: 40 * n * c), lambda rule: rule:
        with pytest.raises(InputError, match="100 classes would need"):
            classify_with(declare)
    with pytest.raises(InputError, match="takes a function"):
        needs_memory(32)


def test_the_default_needs_more_room_with_features(monkeypatch):
    n, c = 4000, 100
    monkeypatch.setattr(memory, "_free_host_bytes", lambda: 60 * n * c)
    monkeypatch.setattr(memory, "ALWAYS_FITS", 0)
    W, labels = sparse.random_array((n, n), density=0.005, rng=0), {row: row for row in range(c)}
    assert classify(W, labels).reached.all()
    with pytest.raises(InputError, match="100 classes would need"):
        classify(W, labels, features=np.arange(n)[:, None])


def test_the_possible_classes_are_those_of_each_component(cupy):
    components = np.array([0, 0, 1, 2, 1])
    soft = np.array([[0.5, 0.5, 0], [0, 0, 1]])
    seeds = Seeds(["a", "b", "c"], np.array([0, 2]), np.array([0, 2]), components, soft)
    expected = [[1, 1, 0], [1, 1, 0], [0, 0, 1], [0, 0, 0], [0, 0, 1]]
    np.testing.assert_array_equal(seeds.possible, expected)
    np.testing.assert_array_equal(on_host(seeds.moved(cupy.zeros(1)).possible), expected)


def test_a_connected_graph_needs_one_row_of_possible_classes():
    shapes = []

    def rule(graph, seeds, solve):
        shapes.append(seeds.possible.shape)
        return solve(seeds.Y, shift=1)

    classify(nx.path_graph(5), {0: "a", 4: "b"}, rule=rule)
    assert shapes == [(1, 2)]
