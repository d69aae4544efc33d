"""Small graphs that other libraries get wrong, for every rule and solver."""

import copy
import re

import networkx as nx
import numpy as np
import pytest

import graphssl
from graphssl import InputError, UnreachedWarning, classify

ENDS = {0: "a", 5: "b"}
HALVES = dict(enumerate("aaabbb"))


def test_nodes_that_no_label_reaches(rule, solver):
    G = nx.path_graph(6)
    G.add_edge("x", "y")
    G.add_node("alone")
    with pytest.warns(UnreachedWarning, match="3 of 9 nodes") as caught:
        result = classify(G, ENDS | {1: "a"}, rule=rule, solver=solver)
    assert len(caught) == 1
    assert result.unreached == ["x", "y", "alone"]
    assert [result.labels[node] for node in result.unreached] == [None] * 3
    assert result.confidence[6:].tolist() == [0] * 3
    np.testing.assert_allclose(result.probabilities[6:].tolist(), [[2 / 3, 1 / 3]] * 3)


def test_a_component_with_one_class_takes_it_with_certainty(rule, solver):
    G = nx.disjoint_union(nx.path_graph(4), nx.path_graph(4))
    result = classify(G, {0: "b", 4: "a"}, rule=rule, solver=solver)
    assert "".join(result.labels.values()) == "bbbbaaaa"
    assert result.probabilities.tolist() == [[0, 1]] * 4 + [[1, 0]] * 4


def test_a_tie_goes_to_the_first_class_present(rule, solver):
    G = nx.disjoint_union(nx.path_graph(5), nx.path_graph(2))
    result = classify(G, {0: "c", 4: "b", 5: "a"}, rule=rule, solver=solver)
    assert "".join(result.labels.values()) == "ccbbbaa"
    assert result.probabilities[:5, 0].tolist() == [0] * 5


@pytest.mark.parametrize(("gap", "winner"), [(0.0009, "a"), (0.0011, "b")])
def test_a_tie_is_a_gap_under_a_thousandth(solver, gap, winner):
    G = nx.Graph([(0, 1, {"weight": 1 - gap}), (1, 2, {"weight": 1})])
    assert classify(G, {0: "a", 2: "b"}, rule="harmonic", solver=solver).labels[1] == winner


def test_a_path_splits_in_the_middle(rule, solver):
    result = classify(nx.path_graph(200), {0: "a", 199: "b"}, rule=rule, solver=solver)
    assert "".join(result.labels.values()) == "a" * 100 + "b" * 100


def test_a_long_path_splits_in_the_middle(rule):
    result = classify(nx.path_graph(20_000), {0: "a", 19_999: "b"}, rule=rule)
    columns = result.columns
    ties = 5 if rule in ("harmonic", "wnll") else 0  # their scores fall by only 0.01% a node
    if rule == "auto":  # it is so unsure at the middle that a node ties, though it leans right
        ties = 5
        assert (result.signed_scores[10_000:] > 0).all()
    assert not columns[:10_000].any()
    assert columns[10_000 + ties :].all()


@pytest.mark.parametrize("rule", ["consistency", "commute", "lnp", "centred"])
def test_scores_that_underflow_still_decide(rule, solver):
    n = 20_000 if solver == "direct" else 1500
    result = classify(nx.path_graph(n), {0: "a", n - 1: "b"}, rule=rule, alpha=0.5, solver=solver)
    assert result.columns.tolist() == [0] * (n // 2) + [1] * (n // 2)
    assert not result.scores[n // 2].any()
    assert result.confidence[n // 2] > 0.75


def test_a_column_that_starts_converged_spoils_no_other(solver):
    result = classify(nx.path_graph(5), {0: 0, 1: 1, 4: 2}, rule="harmonic", solver=solver)
    assert list(result.labels.values()) == [0, 1, 1, 2, 2]


def test_a_labelled_hub_keeps_its_label_but_not_its_scores(solver):
    labels = {0: "A"} | dict.fromkeys(range(1, 6), "B")
    result = classify(nx.star_graph(6), labels, rule="consistency", alpha=0.99, solver=solver)
    assert result.labels[0] == "A"
    assert result.scores[0, 1] > result.scores[0, 0]


def test_a_fully_labelled_graph_returns_its_labels(rule, solver):
    labels = dict(enumerate("abbaba"))
    assert classify(nx.path_graph(6), labels, rule=rule, solver=solver).labels == labels


def test_a_graph_with_no_edges(rule, solver):
    assert classify(nx.empty_graph(1), {0: "a"}, rule=rule, solver=solver).labels == {0: "a"}


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize("weight", [np.nan, np.inf, -1, "heavy", "3", None, 2j, [1], 10**400])
def test_a_bad_weight_names_its_edge(kind, weight):
    G = kind([("u", "v", {"weight": 5}), ("v", "w", {"weight": 5})])
    G.add_edge("v", "w", weight=weight)
    with pytest.raises(InputError, match=re.escape("('v', 'w')")):
        classify(G, {"u": 1})


def test_a_zero_weight_is_no_edge_and_a_missing_one_is_1():
    G = nx.Graph([(0, 1), (1, 2, {"weight": 0}), (2, 3, {"weight": 2.5})])
    W = graphssl.from_networkx(G).weights
    assert W.nnz == 4
    assert W.toarray()[[0, 1, 2], [1, 2, 3]].tolist() == [1, 0, 2.5]


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_scale_of_the_weights_changes_nothing(rule, solver, scale):
    G = nx.karate_club_graph()
    before = classify(G, {0: "a", 33: "b", 5: "c"}, rule=rule)
    for *_, data in G.edges(data=True):
        data["weight"] *= scale
    options = {"mu": scale} if rule == "laplacian" else {}
    after = classify(G, {0: "a", 33: "b", 5: "c"}, rule=rule, solver=solver, **options)
    assert after.labels == before.labels
    np.testing.assert_allclose(after.probabilities.tolist(), before.probabilities, atol=1e-4)


def test_a_misspelt_weight_lists_the_attributes():
    with pytest.raises(InputError, match=r"'wieght'.*'weight'"):
        classify(nx.karate_club_graph(), "club", weight="wieght")


def test_another_weight_attribute_or_none():
    G = nx.Graph([(0, 1, {"weight": 9, "calls": 2})])
    assert graphssl.from_networkx(G, weight="calls").weights[0, 1] == 2
    assert graphssl.from_networkx(G, weight=None).weights[0, 1] == 1


def test_symmetric_rules_add_the_two_directions(solver):
    G = nx.DiGraph([(0, 1), (1, 0), (2, 1), (2, 3)])
    H = nx.Graph([(0, 1, {"weight": 2}), (2, 1), (2, 3)])
    ours, same = (classify(g, {0: 0, 3: 1}, rule="laplacian", solver=solver) for g in (G, H))
    np.testing.assert_allclose(ours.scores.tolist(), same.scores.tolist())


def test_lnp_absorbs_from_the_nodes_pointed_to(solver):
    G = nx.DiGraph([("new", "old"), ("old", "oldest"), ("newest", "new")])
    with pytest.warns(UnreachedWarning):
        result = classify(G, {"old": "x"}, rule="lnp", solver=solver)
    assert result.labels == {"new": "x", "old": "x", "oldest": None, "newest": "x"}


@pytest.mark.parametrize("kind", [nx.MultiGraph, nx.MultiDiGraph])
def test_parallel_edges_add(kind):
    G = kind([(0, 1), (0, 1, {"weight": 2}), (1, 2), (2, 2)])
    assert graphssl.from_networkx(G).weights.toarray()[[0, 1, 2], [1, 2, 2]].tolist() == [3, 1, 0]
    assert graphssl.from_networkx(G, weight=None).weights[0, 1] == 2


@pytest.mark.parametrize("data", [{}, {"weight": 1}])
def test_self_loops_are_dropped_unless_asked_for(solver, data):
    G = nx.Graph([(0, 1, data), (1, 1, data)])
    for loops, W in (False, [[0, 1], [1, 0]]), (True, [[0, 1], [1, 1]]):
        result = classify(G, {0: "a"}, rule="commute", self_loops=loops, solver=solver)
        expected = np.linalg.solve(np.diag(np.sum(W, axis=1)) - 0.9 * np.array(W), [[1], [0]])
        np.testing.assert_allclose(result.scores.tolist(), expected, rtol=1e-5)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "view",
    [
        nx.freeze,
        lambda G: G.subgraph(range(10, 40)),
        lambda G: G.subgraph([30, 3, 17, 5, 4]),
        lambda G: G.edge_subgraph(list(G.edges)[::2]),
        lambda G: nx.DiGraph(G.edges(data=True)).reverse(copy=False),
        lambda G: nx.DiGraph(G.edges(data=True)).to_undirected(as_view=True),
        lambda G: G.to_directed(as_view=True),
        lambda G: nx.MultiGraph(G).subgraph(range(20)),
        lambda G: nx.relabel_nodes(G, lambda v: (v, "x")),
        lambda G: nx.relabel_nodes(G, lambda v: frozenset([v]) if v % 2 else -v),
        lambda G: nx.relabel_nodes(G, lambda v: 10**12 * v),
        lambda G: nx.compose(G, nx.Graph([(1.0, np.int64(500))])),
    ],
)
def test_any_view_and_any_node_names(view, weighted):
    G = nx.gnm_random_graph(600, 3000, seed=0)
    if weighted:
        nx.set_edge_attributes(G, {edge: 1 + sum(edge) for edge in G.edges}, "weight")
    G = view(G)
    graph = graphssl.from_networkx(G)
    assert graph.nodes == list(G)
    assert (graph.weights != nx.to_scipy_sparse_array(G)).nnz == 0


def test_the_graph_is_neither_changed_nor_cached():
    G = nx.path_graph(6)
    before = copy.deepcopy(G)
    assert classify(G, ENDS).labels == HALVES
    assert nx.utils.graphs_equal(G, before)
    G[0][1]["weight"] = 1e-3
    assert classify(G, ENDS, rule="harmonic").labels[1] == "b"


@pytest.mark.parametrize(
    ("G", "labels", "message"),
    [
        (nx.Graph(), {}, "no nodes"),
        (nx.path_graph(9), {}, "No node has a label"),
        (nx.path_graph(9), "label", "No node has a label"),
        (nx.path_graph(9), {"zed": 1}, "'zed' is not in the graph"),
        (nx.path_graph(9), {"7": 1}, "'7' is not in the graph.*has 7, of type int"),
    ],
)
def test_nothing_to_work_with(G, labels, message):
    with pytest.raises(InputError, match=message):
        classify(G, labels)
