"""A rule may say that its logits are calibrated already."""

import pickle

import networkx as nx
import numpy as np
import pytest
from scipy.special import softmax

import graphssl
from graphssl import Logits, Seeds, classify
from graphssl._utils.arrays import on_host

PATH = nx.path_graph(30)
LABELS = {0: "a", 3: "a", 8: "a", 20: "b", 25: "b", 29: "b"}
VALUES = np.linspace([2.0, 0], [-2.0, 0], 30)


class Counted:
    """A rule that returns VALUES, and counts its runs."""

    def __init__(self, change=lambda logits: logits):
        self.runs = 0

        def rule(graph, seeds, solve):
            self.runs += 1
            values = np.asarray(VALUES, like=seeds.rows)
            return change(Logits.of(values, seeds.shares > 0, calibrated=True))

        self.rule = rule


@pytest.mark.parametrize("solver", ["auto", "gpu"], indirect=True)
def test_calibrated_logits_are_taken_as_they_are_in_one_run(solver):
    counted = Counted()
    result = classify(PATH, LABELS, rule=counted.rule, min_confidence=0.6, solver=solver)
    result = pickle.loads(pickle.dumps(result))
    expected = softmax(VALUES, axis=1)
    expected[list(LABELS)] = np.repeat(np.eye(2), 3, axis=0)
    np.testing.assert_array_equal(result.scores, VALUES)
    np.testing.assert_allclose(result.probabilities, expected)
    np.testing.assert_allclose(result.confidence, expected.max(axis=1))
    assert result.abstained == np.flatnonzero(expected.max(axis=1) < 0.6).tolist()
    assert counted.runs == 1


def test_priors_and_tags_need_no_further_run():
    counted = Counted()
    assert classify(PATH, LABELS, rule=counted.rule, priors=[1, 2]).confidence.all()
    assert counted.runs == 1
    tags = {node: [name] for node, name in LABELS.items()}
    assert graphssl.tag(PATH, tags, rule=counted.rule).probabilities.shape == (30, 2)
    assert counted.runs == 3


def test_contradicted_runs_only_its_own_folds():
    counted = Counted()
    classify(PATH, LABELS, rule=counted.rule).contradicted()
    assert counted.runs == 1 + 3  # three labels a class make three folds


@pytest.mark.parametrize("change", [lambda U: 2 * U, lambda U: U / 2, lambda U: U.map(np.tanh)])
def test_changed_logits_are_calibrated_afresh(change):
    counted = Counted(change)
    assert classify(PATH, LABELS, rule=counted.rule).confidence.all()
    assert counted.runs > 1


def test_the_weights_of_labels_follow_their_labels(cupy):
    rows, weights = np.array([4, 1, 2]), np.array([0.2, 1, 0.5])
    seeds = Seeds(["a", "b"], rows, np.array([0, 1, 1]), np.zeros(5, int), weights=weights)
    kept = seeds.moved(cupy.zeros(1)).only(cupy.asarray([True, False, True]))
    assert isinstance(kept.weights, cupy.ndarray)
    assert on_host(kept.weights).tolist() == [0.2, 0.5]


def trusting(trust):
    def rule(graph, seeds, solve):
        return Logits.of(VALUES, seeds.shares > 0, calibrated=True, trust=trust)

    return rule


@pytest.mark.parametrize("priors", [None, [1, 2]])
def test_trust_lowers_the_confidence_and_nothing_else(priors):
    trust = np.linspace(1, 0, 30)
    plain, doubted = (
        classify(PATH, LABELS, rule=trusting(t), priors=priors) for t in (None, trust)
    )
    factors = np.where(np.isin(range(30), list(LABELS)), 1, trust)
    np.testing.assert_allclose(doubted.confidence, plain.confidence * factors)
    np.testing.assert_array_equal(doubted.probabilities, plain.probabilities)
    before, after = (result.absorb({"new": [26, 28]}).confidence for result in (plain, doubted))
    np.testing.assert_allclose(after, before * trust[27])


@pytest.mark.parametrize("trust", [np.full(30, 1.5), np.full(30, np.nan), np.ones(29)])
def test_trust_is_checked(trust):
    with pytest.raises(graphssl.PluginError, match="broke its contract"):
        classify(PATH, LABELS, rule=trusting(trust))
