"""Soft labels, tags and real values."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, strategies as st

from graphssl import (
    InputError,
    UnreachedWarning,
    classify,
    regress,
    tag,
)
from graphssl.testing import problems

pytestmark = pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")
CAVES = nx.connected_caveman_graph(6, 10)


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
