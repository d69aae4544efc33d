"""A doubtful label counts for less than a sure one, under every rule."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import graphssl
from benchmarks import inputs
from graphssl import InputError, classify
from tests.default.helpers import blocks, missed

PATH, ENDS = nx.path_graph(9), {0: "a", 8: "b"}


@pytest.mark.parametrize(
    "rule", sorted(set(graphssl.available()["propagation"]) - {"logistic", "compatibility"})
)
def test_a_node_between_two_labels_follows_the_surer(rule):
    # A hub with one neighbour of each class, and other labels of both that are farther off.
    G = nx.ring_of_cliques(2, 8)
    G.add_edges_from([("hub", "x"), ("hub", "y"), ("hub", 0), ("hub", 8)])
    labels = {"x": "a", "y": "b", 3: "a", 4: "a", 11: "b", 12: "b"}
    for doubted, winner in ("x", "b"), ("y", "a"):
        result = classify(G, labels, rule=rule, label_weights={doubted: 0.1})
        assert result.labels["hub"] == winner
        assert result.labels[doubted] == labels[doubted]


@pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")
@pytest.mark.parametrize(("rule", "inside"), [("auto", 0.02), ("compatibility", 0.001)])
def test_doubting_the_wrong_labels_helps(rule, inside):
    W, y = blocks([300, 300], np.where(np.eye(2), inside, 0.021 - inside))
    rows = inputs.per_class(y, 40)
    given, wrong = inputs.only(y, rows), rows[::3]
    given[wrong] = 1 - given[wrong]
    plain, doubted = (
        classify(W, given, rule=rule, unlabeled=-1, label_weights=dict.fromkeys(wrong, weight))
        for weight in (1, 0.1)
    )
    chances = [np.delete(r.probabilities[np.arange(600), y], rows).mean() for r in (plain, doubted)]
    assert chances[1] > chances[0] + 0.02


def test_a_doubtful_label_sways_a_regression_less():
    X = np.array([[-1.0], [-1], [0], [0], [0], [1], [1]])
    labels = {0: "a", 1: "a", 2: "a", 3: "b", 5: "b", 6: "b"}
    for doubted, winner in (2, "b"), (3, "a"):
        options = {"rule": "logistic", "features": X, "label_weights": {doubted: 0.1}}
        assert classify(nx.empty_graph(7), labels, **options).labels[4] == winner


@pytest.mark.parametrize("G", [nx.path_graph(11), nx.path_graph(101), nx.karate_club_graph()])
@pytest.mark.parametrize("columns", [0, 3])
def test_a_class_s_only_label_wins_less_the_more_it_is_doubted(G, columns):
    X = np.random.default_rng(0).normal(size=(len(G), columns)) if columns else None
    last = len(G) - 1
    results = [
        classify(G, {0: "a", last: "b"}, features=X, label_weights={0: w})
        for w in (1, 0.5, 0.1, 0.001)
    ]
    assert (np.diff([result.probabilities[1:-1, 0].sum() for result in results]) < 0).all()
    assert results[-1].columns.sum() > results[0].columns.sum()


@pytest.mark.parametrize("length", [9, pytest.param(200, marks=missed("127 nodes, from 101"))])
def test_a_doubtful_label_on_a_path_wins_fewer_nodes(length):
    G, labels = nx.path_graph(length), {0: "b", 1: "a", length // 2: "b", length - 1: "a"}
    sure, doubted = (classify(G, labels, label_weights={length // 2: w}) for w in (1, 0.05))
    assert doubted.columns.sum() < sure.columns.sum()


def test_a_linear_rule_is_linear_in_the_weights():
    plain = classify(PATH, ENDS, rule="commute").scores
    np.testing.assert_allclose(
        classify(PATH, ENDS, rule="commute", label_weights={8: 0.25}).scores, plain * [1, 0.25]
    )


@pytest.mark.parametrize(
    "weights",
    [
        {0: 4},
        {0: 1, 8: 0.25, 3: 7},
        pd.Series({8: 0.25}),
        [None] * 8 + [0.25],
        np.array([np.nan] * 8 + [0.25]),
        "sure",
    ],
)
def test_every_form_of_weights_means_the_same(weights):
    G = PATH.copy()
    G.nodes[8]["sure"] = 0.25
    expected = classify(G, ENDS, label_weights={8: 0.25}).scores
    np.testing.assert_allclose(classify(G, ENDS, label_weights=weights).scores, expected)


def test_weights_of_one_change_nothing(rule):
    weighted = classify(PATH, ENDS, rule=rule, label_weights={0: 1}).scores
    np.testing.assert_allclose(weighted, classify(PATH, ENDS, rule=rule).scores)


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ({0: -1}, "Node 0 has the weight -1"),
        ({0: 0}, "Node 0 has the weight 0"),
        ({8: np.inf}, "Node 8 has the weight inf"),
        ({0: "high"}, "Node 0 has the weight 'high'"),
        ({"ann": 0.5}, "label_weights.*'ann' is not in the graph"),
        ({4: 0.5}, "no weight for any node that has a label"),
        ([1, 0.5], "label_weights.*2 labels for 9 nodes"),
    ],
)
def test_bad_weights(weights, message):
    with pytest.raises(InputError, match=message):
        classify(PATH, ENDS, label_weights=weights)
