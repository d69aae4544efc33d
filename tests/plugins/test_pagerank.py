"""Against NetworkX's pagerank."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, strategies as st

from graphssl import InputError, Multilevel, classify, regress, tag
from graphssl.testing import problems

pytestmark = pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")


def by_networkx(G, labels, alpha=0.85):
    G = G.copy()
    G.remove_edges_from(list(nx.selfloop_edges(G)))
    columns = []
    for name in sorted(set(labels.values())):
        restarts = {node: 1 for node, label in labels.items() if label == name}
        ranks = nx.pagerank(G, alpha, restarts, 10_000, 1e-13, nstart=restarts)
        columns.append([ranks[node] for node in G])
    return np.transpose(columns)


@pytest.mark.parametrize("solver", ["direct", "iterative", "compiled", "gpu"], indirect=True)
@given(problems(decades=3), st.sampled_from([0.3, 0.85, 0.99]))
def test_the_scores_are_networkx_s(solver, problem, alpha):
    G, labels = problem
    result = classify(G, labels, rule="pagerank", alpha=alpha, solver=solver)
    expected = by_networkx(G, labels, alpha)
    assert (
        abs(result.scores - expected).max() <= result.report.error_bound + 1e-10
    )  # NetworkX's own
    assert result.report.error_bound < 1e-3
    downstream = set(labels).union(*(nx.descendants(G, node) for node in labels))
    assert set(result.unreached) == set(G) - downstream


@pytest.mark.parametrize("solver", ["direct", "iterative"])
def test_a_real_directed_graph(data, solver):
    published = np.load(data / "graphs" / "polblogs.npz")
    G = nx.DiGraph(published["edges"].tolist())
    labels = {node: int(published["y"][node]) for node in list(G)[::40]}
    result, expected = classify(G, labels, rule="pagerank", solver=solver), by_networkx(G, labels)
    assert (abs(result.scores - expected) <= 2e-5 * expected.max(axis=1, keepdims=True)).all()


@pytest.mark.parametrize("solver", ["direct", "iterative", "compiled"], indirect=True)
def test_far_nodes_of_one_way_chains_that_merge(solver):
    """Where two chains join, more flows in than out. The shorter one's class wins from there on."""
    G = nx.DiGraph()
    nx.add_path(G, [*range(700), *range(2000, 2300)])
    nx.add_path(G, [*range(1000, 1701), 2000])
    result = classify(G, {0: "near", 1000: "far"}, rule="pagerank", alpha=0.6, solver=solver)
    assert {node for node, label in result.labels.items() if label == "far"} == {*range(1000, 1701)}
    np.testing.assert_allclose(result.probabilities[list(G).index(2299)], [3 / 8, 5 / 8], atol=1e-4)


def test_priors_and_explanations_follow_the_edges_too():
    G = nx.DiGraph([(0, 2), (1, 2), (0, 3), (3, 4), (4, 3), (1, 5), (1, 6), (7, 0)])
    labels = {0: "a", 1: "b"}
    assert classify(G, labels, rule="pagerank", priors=[1, 1]).unreached == [7]
    result = classify(G, labels, rule="pagerank")
    shares = {part.label: part.share for part in result.explain(2)}
    expected = by_networkx(G, labels)[list(G).index(2)]
    np.testing.assert_allclose([shares["a"], shares["b"]], expected / expected.sum(), atol=1e-4)


def test_a_small_share_of_a_soft_label_stays_small():
    labels = {0: {"a": 0.01, "b": 0.99}, 1: {"a": 0.01, "b": 0.99}}
    result = classify(nx.path_graph(4), labels, rule="pagerank")
    np.testing.assert_allclose(result.probabilities, [[0.01, 0.99]] * 4)


def test_a_tag_that_every_labelled_node_has():
    found = tag(nx.path_graph(4), {0: {"all", "one"}, 3: {"all"}}, rule="pagerank")
    assert found.labels[1] == {"all", "one"}


def test_multilevel_serves_it_on_undirected_graphs_only():
    G, labels = nx.karate_club_graph(), {0: "a", 33: "b"}
    result = classify(G, labels, rule="pagerank", solver=Multilevel(2))
    np.testing.assert_allclose(result.scores, by_networkx(G, labels), atol=1e-6)
    with pytest.raises(InputError, match="Multilevel needs a symmetric system"):
        classify(nx.DiGraph([(0, 33)]), labels, rule="pagerank", solver=Multilevel())


def test_it_gives_no_weighted_mean():
    with pytest.raises(InputError, match="not linear in the labels"):
        regress(nx.path_graph(3), {0: 1.0, 2: 2.0}, rule="pagerank")
