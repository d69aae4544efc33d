"""Priors are shares of all the nodes that get a class, the labelled ones among them."""

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from graphssl import Logits, UnreachedWarning, classify

PATH = nx.path_graph(100)
LOPSIDED = dict.fromkeys(range(40), "a") | {99: "b"}


def counts(G, labels, priors):
    columns = classify(G, labels, rule="harmonic", priors=priors).columns
    return np.bincount(columns[columns >= 0])


def test_labelled_nodes_count_towards_their_class_s_share():
    np.testing.assert_allclose(counts(PATH, LOPSIDED, [0.6, 0.4]), [60, 40], atol=1)


def test_unreached_nodes_count_towards_no_share():
    G = nx.disjoint_union(PATH, nx.path_graph(300))
    with pytest.warns(UnreachedWarning):
        found = counts(G, LOPSIDED, [0.6, 0.4])
    np.testing.assert_allclose(found, [60, 40], atol=1)


def test_a_mapping_is_read_by_class_and_not_in_its_own_order():
    found = counts(PATH, {0: "a", 99: "b"}, {"b": 3, "a": 7})
    np.testing.assert_allclose(found, [70, 30], atol=1)


def calibrated(values):
    def rule(graph, seeds, solve):
        return Logits.of(np.asarray(values, like=seeds.rows), seeds.possible, calibrated=True)

    return rule


def faint_blocks(sizes):
    """Blocks that the edges barely tell apart, so that calibration softens the logits a lot."""
    chances = 0.01 + 0.005 * np.eye(len(sizes))
    G = nx.stochastic_block_model(sizes, chances, seed=0)
    return G, {node: G.nodes[node]["block"] for node in range(0, len(G), 5)}


@pytest.mark.parametrize("rule", ["auto", "harmonic", "poisson", "pagerank", "mbo"])
@pytest.mark.parametrize("sizes", [[980, 20], [700, 250, 50]])
def test_probabilities_sum_to_the_shares_and_favour_each_node_s_class(rule, sizes):
    result = classify(*faint_blocks(sizes), rule=rule, priors=sizes)
    confidence = result.confidence  # before the probabilities, which it would otherwise read
    np.testing.assert_allclose(result.probabilities.sum(axis=0), sizes, rtol=0.02)
    np.testing.assert_allclose(result.probabilities.sum(axis=1), 1)
    factors = confidence / result.probabilities.max(axis=1)
    assert factors.max() < 1 + 1e-3
    assert rule == "auto" or factors.min() > 1 - 1e-3  # only the default has doubts of its own


def test_classes_under_priors_cost_no_calibration():
    runs = []

    def rule(graph, seeds, solve):
        runs.append(len(seeds.rows))
        return solve(seeds.Y, shift=1)

    assert classify(PATH, LOPSIDED, rule=rule, priors=[3, 2]).labels
    assert runs == [len(LOPSIDED)]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("solver", ["auto", "gpu"], indirect=True)
def test_calibrated_logits_are_only_shifted(dtype, solver):
    values = np.random.default_rng(0).normal(0, 3, (100, 2)).astype(dtype)
    result = classify(PATH, LOPSIDED, rule=calibrated(values), priors=[9, 1], solver=solver)
    np.testing.assert_allclose(result.probabilities.sum(axis=0), [90, 10], rtol=0.01)
    shifts = (result.scores - values)[40:99]
    assert np.ptp(shifts, axis=0).max() < 1e-12


def test_a_very_rare_class_gets_its_share_too():
    n = 50_000
    path = sparse.diags_array([1.0, 1.0], offsets=[1, -1], shape=(n, n))
    values = np.random.default_rng(0).normal(0, 20, (n, 2))
    result = classify(path, {0: "a", 1: "b"}, rule=calibrated(values), priors=[n - 10, 10])
    assert result.probabilities[:, 1].sum() == pytest.approx(10, rel=0.02)


def test_a_share_that_is_out_of_reach_leaves_the_others_in_proportion():
    G = nx.disjoint_union(nx.path_graph(400), nx.path_graph(10))
    values = np.random.default_rng(0).normal(size=(410, 3))
    result = classify(G, {0: "a", 1: "b", 400: "c"}, rule=calibrated(values), priors=[3, 1, 4])
    np.testing.assert_allclose(result.probabilities.sum(axis=0), [300, 100, 10], rtol=0.02)
