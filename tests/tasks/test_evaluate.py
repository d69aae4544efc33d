"""Hiding labels: the measures, the best rule, and what to expect of the unlabelled nodes."""

from functools import partial

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csgraph
from sklearn import metrics
from sklearn.datasets import make_moons

import graphssl
from benchmarks import inputs
from graphssl import (
    InputError,
    available,
    classify,
    evaluate,
    from_points,
    suggest,
)
from graphssl.tasks.evaluation.score import Hidden

pytestmark = pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")
CAVES = nx.connected_caveman_graph(6, 10)


def test_cross_validation_with_ten_labels_keeps_the_whole_graph():
    X, y = make_moons(400, noise=0.06, random_state=0)
    labels = {int(row): int(y[row]) for row in inputs.per_class(y, 5)}
    table = evaluate(from_points(X), labels)
    assert (table.tested, table["auto"].accuracy, table["auto"].unreached) == (10, 1, 0)
    assert 0.05 < table["auto"].error < 0.15


def test_evaluate_never_shows_a_rule_the_labels_that_it_scores():
    def parrot(graph, seeds, solve):
        return seeds.Y

    labels = {node: node // 10 for node in range(0, 60, 3)} | {1: "<alone>"}
    table = evaluate(CAVES, labels, [parrot, "auto", {"rule": "commute", "alpha": 0.5}])
    assert list(table) == ["auto", "commute(alpha=0.5)", "parrot"]
    assert (table["parrot"].accuracy, table["parrot"].unreached, table.tested) == (0, 20, 20)
    assert table.to_frame().loc["auto", "accuracy"] == 1
    assert "&lt;b&gt;" in evaluate(CAVES, labels, {"<b>": "harmonic"})._repr_html_()


def test_balanced_accuracy_weighs_the_classes_equally():
    def first(graph, seeds, solve):
        return 0 * seeds.Y + [1, 0]

    (score,) = evaluate(CAVES, dict(enumerate("aaaaaaaabb")), first).values()
    assert (score.accuracy, score.balanced) == (0.8, 0.5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": {0: "a", 20: "b"}}, "No class has two"),
        ({"folds": 1}, "folds must be"),
        ({"rules": ["auto", "auto"]}, "no two of one name"),
        ({"rules": [{"rule": "commute", "alhpa": 1}]}, "no option 'alhpa'"),
        ({"rules": "harmonic", "features": np.eye(60)}, "use for features"),
    ],
)
def test_bad_evaluations(options, message):
    with pytest.raises(InputError, match=message):
        evaluate(CAVES, **{"labels": dict(enumerate("aabb")), **options})


def test_an_evaluation_s_rules_can_be_run():
    G, labels = nx.barbell_graph(5, 0), dict(zip([0, 1, 2, 7, 8, 9], "aaabbb", strict=True))
    commute = available()["propagation"]["commute"].function
    table = evaluate(G, labels, [partial(commute, alpha=0.5)])
    assert table.best == "commute(alpha=0.5)"
    assert classify(G, labels, **table.rules[table.best]).report.options == {"alpha": 0.5}


@pytest.fixture(scope="module")
def social():
    W, y = inputs.social(1500, 3)
    return graphssl.from_matrix(W), y


def test_the_measures_are_scikit_learn_s(social):
    graph, y = social
    score = evaluate(graph, inputs.only(y, inputs.draw(y, 60)), "harmonic", unlabeled=-1)[
        "harmonic"
    ]
    truth, guesses, _ = score.hidden
    assert 0 < score.accuracy < 1
    np.testing.assert_array_equal(score.confusion, metrics.confusion_matrix(truth, guesses))
    expected = metrics.precision_recall_fscore_support(
        truth, guesses, average=None, zero_division=0
    )
    np.testing.assert_allclose(score.to_frame().to_numpy().T, expected)
    assert score.macro_f1 == pytest.approx(metrics.f1_score(truth, guesses, average="macro"))
    assert score.balanced == pytest.approx(metrics.balanced_accuracy_score(truth, guesses))


def test_coverage_counts_the_labels_at_each_confidence_or_above():
    hidden = Hidden(
        np.array([0, 0, 1, 1, 1]), np.array([0, 1, 1, 1, -1]), np.array([0.9, 0.6, 0.6, 0.8, 0])
    )
    score = graphssl.Score(["a", "b"], hidden, expected_accuracy=0.5, seconds=0)
    np.testing.assert_allclose(score.coverage, [[0.9, 0.8, 0.6], [0.2, 0.4, 0.8], [1, 1, 0.75]])
    assert (score.unreached, score.recall["b"], score.confusion.sum()) == (1, 2 / 3, 4)


def test_a_rule_that_gives_up_on_a_class_is_not_the_best():
    def nobody(graph, seeds, solve):
        return 0 * seeds.Y + [0, 1]

    def eager(graph, seeds, solve):
        return 0 * seeds.Y + np.where(graph.row_numbers[:, None] < 8, [1, 0], [0, 1])

    labels = {node: "bad" if node < 2 else "ok" for node in range(60)}
    table = evaluate(CAVES, labels, [nobody, eager])
    assert table["nobody"].accuracy > table["eager"].accuracy
    assert table.best == "eager"
    assert np.isnan(table["eager"].expected_accuracy)


@pytest.mark.parametrize("rule", ["auto", "poisson"])
def test_the_expected_accuracy_is_near_that_on_the_unlabelled_nodes(social, rule):
    graph, y = social
    rows = inputs.draw(y, 200)
    table = evaluate(graph, inputs.only(y, rows), rule, unlabeled=-1)
    truth = np.delete(
        classify(graph, inputs.only(y, rows), rule=rule, unlabeled=-1).columns == y, rows
    )
    assert table[rule].expected_accuracy == pytest.approx(truth.mean(), abs=0.05)
    assert table.random_sample
    assert "not a random sample" not in repr(table)


def test_suggested_labels_are_no_random_sample_and_the_expectation_allows_for_it(data):
    W, y = inputs.real_graph("cora")
    rows = np.array(suggest(W, None, 100))
    table = evaluate(W, inputs.only(y, rows), "auto", unlabeled=-1)
    truth = np.delete(classify(W, inputs.only(y, rows), unlabeled=-1).columns == y, rows).mean()
    assert table["auto"].expected_accuracy == pytest.approx(truth, abs=0.1)
    assert "not a random sample" in repr(table)


@pytest.mark.parametrize("chosen", ["hubs", "neighbours"])
def test_labels_that_were_picked_are_noticed(social, chosen):
    graph, y = social
    near = csgraph.breadth_first_order(graph.weights, len(y) - 1, return_predecessors=False)
    rows = (np.argsort(-graph.degrees) if chosen == "hubs" else near)[:80]
    assert not evaluate(graph, inputs.only(y, rows), "harmonic", unlabeled=-1).random_sample


def test_one_class_is_evaluated_as_a_ranking():
    table = evaluate(CAVES, dict.fromkeys(range(10), "bad"))
    assert list(table.rules) == ["auto", "commute", "pagerank"]
    assert (table["auto"].average_precision, table["auto"].auc, table.tested) == (1, 1, 10)
    assert graphssl.rank(CAVES, range(8), **table.rules[table.best]).top(2) in ([8, 9], [9, 8])


def test_a_hidden_positive_is_not_shown_to_the_ranking():
    # One positive in each of 30 separate cliques: none says anything of the others.
    table = graphssl.evaluate_ranking(nx.caveman_graph(30, 5), range(0, 150, 5))
    assert table["auto"].auc < 0.2
