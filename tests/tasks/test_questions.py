"""What can be asked beside a class: evaluate, suggest, explain, and other kinds of target."""

import pickle
from functools import partial

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, strategies as st
from sklearn.datasets import make_moons

from benchmarks import inputs
from graphssl import (
    InputError,
    UnreachedWarning,
    available,
    classify,
    evaluate,
    from_points,
    regress,
    suggest,
    tag,
)
from graphssl.testing import problems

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


@pytest.mark.parametrize("labels", [None, {}, {0: "a"}, {0: "a", 10: "b"}])
def test_suggestions_cover_the_communities_that_have_no_label(labels):
    chosen = suggest(CAVES, labels, 6 - len(labels or ()))
    assert sorted(node // 10 for node in [*chosen, *(labels or ())]) == list(range(6))


@given(problems(), st.integers(0, 20))
def test_suggestions_are_distinct_unlabelled_nodes(problem, count):
    G, labels = problem
    chosen = suggest(G, labels, count)
    assert len(set(chosen) - set(labels)) == len(chosen) == min(count, len(G) - len(labels))


@given(problems(decades=2), st.sampled_from(["consistency", "harmonic", "laplacian", "lnp"]))
def test_contributions_add_up_to_the_probabilities(problem, rule):
    result = classify(*problem, rule=rule)
    row = len(result.nodes) - 1
    parts = result.explain(result.nodes[row], 99)
    totals = [sum(p.share for p in parts if p.label == name) for name in result.classes]
    np.testing.assert_allclose(totals, result.probabilities[row] * result.reached[row], atol=1e-4)


@pytest.mark.parametrize("rule", ["auto", "poisson", "consistency"])
def test_the_nearest_label_explains_a_far_node(rule):
    result = classify(nx.path_graph(9000), {0: "a", 1: "a", 8999: "b"}, rule=rule)
    assert [part.node for part in result.explain(3000, 2)] == [1, 0]
    with pytest.raises(InputError, match="not in the graph"):
        result.explain("3000")


def test_wrong_labels_are_contradicted():
    labels = {node: node // 10 for node in range(0, 60, 2)} | {4: 3, 34: 1}
    result = pickle.loads(pickle.dumps(classify(CAVES, labels)))
    assert sorted(found[:3] for found in result.contradicted()) == [(4, 3, 0), (34, 1, 3)]


def test_a_result_of_a_lambda_still_pickles():
    result = classify(CAVES, {0: "a"}, rule=lambda graph, seeds, solve: solve(seeds.Y, shift=1))
    assert pickle.loads(pickle.dumps(result)).labels == result.labels


def test_soft_labels_mix_linearly(solver):
    labels = {0: {"a": 3, "b": 1}, 4: "b"}
    result = classify(nx.path_graph(5), labels, rule="harmonic", solver=solver)
    np.testing.assert_allclose(result.scores[:, 0], np.linspace(0.75, 0, 5), atol=1e-5)
    assert "".join(result.labels.values()) == "aabbb"


def test_a_soft_label_that_is_sure_is_a_hard_one(rule):
    hard, soft = {0: "a", 30: "b"}, {0: {"a": 1, "b": 0}, 30: {"b": 0.2}}
    scores = (classify(CAVES, labels, rule=rule).scores for labels in (hard, soft))
    np.testing.assert_allclose(*scores)


@pytest.mark.parametrize("label", [{"a": -1}, {"a": "1"}, {"a": 0}, {"a": np.nan}, {}, {"a", "b"}])
def test_bad_soft_labels(label):
    with pytest.raises(InputError, match="Node 1 has the"):
        classify(CAVES, {0: {"a": 1}, 1: label})


def test_tags_overlap():
    known = {v: {f"c{v // 10}", *["low"] * (v < 30)} for v in CAVES} | dict.fromkeys(
        range(50, 60), ()
    )
    G = nx.union(CAVES, nx.empty_graph(["alone"]))
    with pytest.warns(UnreachedWarning, match="1 of 61"):
        found = tag(G, {v: list(known[v]) for v in range(3, 60, 5)})
    assert found.labels == {v: set(tags) for v, tags in known.items()} | {"alone": None}
    np.testing.assert_array_equal(found.probabilities[:60] > 0.5, found.present[:60])
    assert found.to_frame().labels[0] == {"c0", "low"}


@pytest.mark.parametrize("size", [1e-300, 1, 1e308])
def test_regression_on_a_path_is_a_line(size, solver):
    found = regress(nx.path_graph(101), {0: -size, 100: size}, solver=solver)
    np.testing.assert_allclose(found.array / size, np.linspace(-1, 1, 101), atol=1e-4)


@pytest.mark.parametrize("huge", [1e17, -1e17, 1e300])
@pytest.mark.parametrize("edges", [[], [(3, 4)], [(3, 4), (4, 5), (5, 6)]])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_huge_value_elsewhere_costs_the_others_no_digits(solver, huge, edges, sign):
    G = nx.path_graph(4)
    G.add_nodes_from([4, 5, 6])
    G.add_edges_from(edges)
    found = regress(G, {0: sign, 3: 4 * sign, 4: huge, 5: huge, 6: huge}, solver=solver)
    np.testing.assert_allclose(found.array[:4], sign * np.arange(1, 5), rtol=1e-4)


def test_a_common_offset_costs_no_digits(solver):
    found = regress(nx.path_graph(31), {0: 1e12, 30: 1e12 + 30}, solver=solver)
    np.testing.assert_allclose(found.array - 1e12, np.arange(31), atol=1e-3)


@given(problems(decades=2), st.sampled_from(["harmonic", "commute", "lnp", "wnll"]), st.data())
def test_regression_is_the_rule_s_weighted_mean(problem, rule, data):
    G, known = problem[0], {node: data.draw(st.integers(-9, 9)) for node in sorted(problem[1])}
    weights = classify(G, {node: str(k) for k, node in enumerate(known)}, rule=rule)
    means = np.where(weights.reached, weights.probabilities @ list(known.values()), None)
    expected = dict(zip(G, means, strict=True)) | known
    assert regress(G, known, rule=rule).values == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"values": {0: "1"}}, "not a real number"),
        ({"values": {0: np.inf}}, "infinite"),
        ({"values": {0: None}}, "No node has a value"),
        ({"values": {0: 1, 9: 2}, "rule": "auto"}, "signed scores"),
    ],
)
def test_bad_regressions(options, message):
    with pytest.raises(InputError, match=message):
        regress(CAVES, **options)


def test_an_evaluation_s_rules_can_be_run():
    G, labels = nx.barbell_graph(5, 0), dict(zip([0, 1, 2, 7, 8, 9], "aaabbb", strict=True))
    commute = available()["propagation"]["commute"].function
    table = evaluate(G, labels, [partial(commute, alpha=0.5)])
    assert table.best == "commute(alpha=0.5)"
    assert classify(G, labels, **table.rules[table.best]).report.options == {"alpha": 0.5}
