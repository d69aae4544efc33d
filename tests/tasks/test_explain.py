"""Why a node has its class, and which labels look wrong."""

import pickle

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, strategies as st

import graphssl
from benchmarks import inputs
from graphssl import (
    InputError,
    classify,
)
from graphssl.testing import problems
from tests.default.helpers import blocks

pytestmark = pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")
CAVES = nx.connected_caveman_graph(6, 10)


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
    result = classify(
        CAVES, {0: "a", 30: "b"}, rule=lambda graph, seeds, solve: solve(seeds.Y, shift=1)
    )
    assert pickle.loads(pickle.dumps(result)).labels == result.labels


@pytest.fixture(scope="module")
def communities():
    W, y = blocks([250] * 4, 0.014 * np.eye(4) + 0.001)
    graph, rows = graphssl.from_matrix(W), inputs.per_class(y, 15)

    def without(hidden):
        return classify(graph, inputs.only(y, np.setdiff1d(rows, hidden)), unlabeled=-1)

    return without, np.setdiff1d(np.flatnonzero(without([]).reached)[::25], rows).tolist()


def test_the_default_explains_the_class_that_it_gave(communities):
    without, nodes = communities
    result = without([])
    explanations = [result.explain(node) for node in nodes]
    firsts = [
        found[0].label == result.labels[node]
        for node, found in zip(nodes, explanations, strict=True)
    ]
    assert np.mean(firsts) >= 0.9
    for node, found in zip(nodes, explanations, strict=True):
        np.testing.assert_allclose([found.totals[k] for k in range(4)], result.probabilities[node])
        assert [part.share for part in found] == sorted(
            (part.share for part in found), reverse=True
        )
        assert found.features == 0


def test_hiding_the_labels_that_explain_a_node_matters_most(communities):
    without, nodes = communities
    result, rng, drops = without([]), np.random.default_rng(0), []
    for node in nodes:
        column, listed = result.columns[node], [part.node for part in result.explain(node, 3)]
        others = np.setdiff1d(result.given[result.columns[result.given] == column], listed)
        hidden = listed, rng.choice(others, 3, replace=False)
        drops.append(
            [
                result.probabilities[node, column] - without(rows).probabilities[node, column]
                for rows in hidden
            ]
        )
    of_listed, of_others = np.mean(drops, axis=0)
    assert of_listed > 2 * max(of_others, 0.01)


@pytest.mark.parametrize(("rule", "path"), [("auto", "cb"), ("lnp", "cde"), ("pagerank", "cb")])
def test_a_path_leads_to_each_label_as_the_rule_travels(rule, path):
    G = nx.path_graph("bcde", nx.DiGraph)
    found = classify(G, {"b": "x", "e": "y"}, rule=rule).explain("c")
    assert found.paths[found[0].node] == list(path)
    assert list(found.paths) == [part.node for part in found]


def test_a_node_that_only_features_reach_is_explained_by_them():
    G = nx.Graph([("p1", "p2"), ("p3", "p4")])
    G.add_node("p5")
    texts = {"p1": "gene protein", "p2": "protein", "p3": "star orbit", "p4": "orbit", "p5": "gene"}
    found = classify(G, {"p1": "biology", "p3": "astronomy"}, features=texts).explain("p5")
    assert (found[0][:2], found.features, found.paths["p1"]) == (("p1", "biology"), 1, None)


def test_features_matter_where_the_edges_are_noise_and_not_where_they_are():
    y = np.arange(300) // 100
    noise = np.random.default_rng(0).normal(size=(300, 5))
    cases = (
        (nx.gnm_random_graph(300, 1500, 0), noise + 4 * np.eye(5)[y]),
        (nx.ring_of_cliques(3, 100), noise),
    )
    results = [classify(G, {v: y[v] for v in range(0, 300, 10)}, features=X) for G, X in cases]
    much, little = (np.mean([r.explain(v).features for v in range(5, 300, 30)]) for r in results)
    assert much > 0.4
    assert little < 0.1


def test_a_labelled_node_explains_itself_and_an_unreached_one_has_no_explanation():
    result = classify(nx.union(CAVES, nx.empty_graph(["alone"])), {0: "a", 1: "a", 30: "b"})
    assert (result.explain(0), result.explain("alone")) == ([(0, "a", 1)], [])
    assert pickle.loads(pickle.dumps(result.explain(5))).totals == result.explain(5).totals
