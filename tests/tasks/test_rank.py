"""Finding more nodes like a few known ones."""

import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy import sparse, stats
from sklearn.datasets import make_blobs
from sklearn.metrics import average_precision_score

import graphssl
from benchmarks import inputs
from graphssl import InputError, OneClassWarning, rank
from graphssl.sklearn import GraphClassifier
from graphssl.testing import problems

CAVES = nx.connected_caveman_graph(6, 10)


def planted(seed=0, n=1500, size=60):
    """A network with hubs, and a group that keeps together. Its last node knows half the rest."""
    G = nx.barabasi_albert_graph(n, 3, seed)
    members = np.arange(n - size, n)
    G.add_edges_from(np.random.default_rng(seed).choice(members, (3 * size, 2)).tolist())
    G.add_edges_from((n, node) for node in range(0, n, 2))
    return nx.to_scipy_sparse_array(G, range(n + 1), dtype=float), members


def precision(ranking, members):
    wanted = np.isin(np.arange(len(ranking.nodes)), members)
    return average_precision_score(wanted[ranking.ranked], ranking.scores[ranking.ranked])


@pytest.mark.parametrize("seed", range(3))
def test_the_positives_group_comes_first_and_the_hubs_do_not(seed):
    W, members = planted(seed)
    ranking, pagerank = (rank(W, members[:20], rule=rule) for rule in ("auto", "pagerank"))
    hubs = set(np.argsort(-W.sum(axis=1))[:10].tolist())
    assert hubs & set(pagerank.top(10))
    assert not hubs & set(ranking.top(100))
    assert precision(ranking, members) > max(0.7, precision(pagerank, members))


def test_a_rule_s_own_order_is_kept():
    G = nx.gnp_random_graph(80, 0.08, seed=0, directed=True)
    expected = nx.pagerank(G, 0.7, {0: 1, 1: 3}, tol=1e-12)
    found = rank(G, {0: 1, 1: 3}, rule="pagerank", alpha=0.7).top(20)
    assert found == sorted(set(G) - {0, 1}, key=expected.get, reverse=True)[:20]


def test_far_nodes_are_in_order_of_distance(solver):
    """The walk underflows after 1,600 steps."""
    assert rank(nx.path_graph(2000), [0], solver=solver).top(2000) == list(range(1, 2000))


def test_a_negative_does_not_drown_the_far_nodes_beside_it():
    ranking = rank(nx.path_graph(3000), [0], [2999])
    assert (ranking.unreached, ranking.top(3000)) == ([], list(range(1, 2999)))


def test_a_node_that_no_positive_reaches_is_last_and_marked():
    G = nx.union(nx.path_graph(3000), nx.path_graph("xy"))
    ranking = rank(G, [0], ["x"])
    assert ranking.top(9999)[-1] == "y"
    assert ranking.unreached == ["x", "y"]
    assert np.isfinite(ranking.scores).all()
    frame = ranking.to_frame()
    assert (frame.reached["y"], frame["rank"]["y"], frame["rank"][1]) == (False, 3000, 1)
    assert frame["rank"].isna().sum() == 2
    assert "1 are not reached" in repr(ranking)


@given(problems(decades=2))
def test_the_order_of_the_nodes_and_the_unit_of_the_weights_change_no_score(problem):
    G, labels = problem
    graph = graphssl.from_networkx(G)
    W, rows = graph.weights[::-1][:, ::-1] * 1e6, [graph.nodes.index(node) for node in labels]
    turned = rank(W, len(G) - 1 - np.array(rows)).scores[::-1]
    np.testing.assert_allclose(turned, rank(G, list(labels)).scores, atol=1e-2, rtol=1e-3)


def test_negatives_push_their_neighbours_down():
    ring = nx.cycle_graph(21)
    scores = rank(ring, [0], [4]).scores
    assert all(scores[step] < scores[-step] for step in (1, 2, 3))
    assert rank(ring, [0], [4], rule="harmonic").top(1) == [20]


def test_a_heavier_positive_draws_more():
    scores = rank(nx.path_graph(11), {0: 5, 10: 1}).scores
    assert all(scores[step] > scores[10 - step] for step in range(1, 5))


def test_candidates_limit_the_list_and_change_no_score():
    ranking = rank(CAVES, [0, 1], candidates=[1, 2, 30, 11])
    assert ranking.top() == [2, 11, 30]
    np.testing.assert_array_equal(ranking.scores, rank(CAVES, [0, 1]).scores)


@pytest.mark.parametrize("form", [sparse.csr_array, np.asarray])
def test_features_help_if_they_tell_and_do_no_harm_if_not(form):
    (W, members), rng = planted(), np.random.default_rng(0)
    noise = 1.0 * (rng.random((W.shape[0], 200)) < 0.05)
    telling = noise.copy()
    telling[members, :20] = rng.random((len(members), 20)) < 0.4
    alone, with_noise, with_words = (
        precision(rank(W, members[:15], features=X), members)
        for X in (None, form(noise), form(telling))
    )
    assert with_noise > alone - 0.02
    assert with_words > alone + 0.05


def test_features_reach_where_edges_do_not():
    texts = {
        "a": "gene protein",
        "b": "gene cell",
        "c": "star orbit",
        "d": "protein cell",
        "e": "star",
    }
    ranking = rank(nx.empty_graph(texts), ["a", "b"], features=texts)
    assert (ranking.top(1), ranking.unreached) == (["d"], [])


def test_points_are_ranked():
    X, y = make_blobs(600, 5, centers=4, random_state=0)
    members = np.flatnonzero(y == 2)
    assert precision(rank(graphssl.from_points(X), members[:5]), members) > 0.99


def test_p_values_are_small_for_the_group_and_not_for_a_hub():
    W, members = planted()
    p = rank(W, members[:20]).p_values(199)
    assert np.median(p[members[20:]]) < 0.02
    assert np.isnan(p[members[:20]]).all()
    assert np.nanmin(p) >= 1 / 200
    assert p[-1] > 0.05


def test_p_values_of_random_hubs_are_even():
    W, _ = planted()
    hubs, rng = np.argsort(-W.sum(axis=1))[20:300], np.random.default_rng(0)
    p = np.concatenate([rank(W, rng.choice(hubs, 15)).p_values(99, seed) for seed in range(5)])
    assert stats.kstest(p[~np.isnan(p)], "uniform").statistic < 0.1


def test_a_ranking_pickles_and_does_not_change_with_the_user_s_matrix():
    W, members = planted()
    ranking = rank(W, members[:20])
    expected = pickle.loads(pickle.dumps(ranking)).p_values(19)
    W.data[::2] = 100
    np.testing.assert_allclose(ranking.p_values(19), expected)


MASK = np.isin(range(60), [3, 7])


@pytest.mark.parametrize(
    "positives",
    [
        {3, 7},
        (7, 3, 3),
        np.array([3, 7]),
        pd.Series([3, 7]),
        {3: 2, 7: 2},
        MASK,
        MASK.tolist(),
        pd.Series(MASK)[::-1],
        {3: True, 7: True, 8: False},
    ],
    ids=lambda positives: type(positives).__name__,
)
def test_every_form_of_positives_means_the_same(positives):
    np.testing.assert_allclose(rank(CAVES, positives).scores, rank(CAVES, [3, 7]).scores)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"positives": []}, "no positives"),
        ({"positives": ~np.ones(60, bool)}, "no positives"),
        ({"negatives": [5, 1]}, "Node 1 is among both"),
        ({"positives": [1, "TP53"]}, "'TP53' is not in the graph.*unknown=\"ignore\""),
        ({"negatives": [99]}, "negative node 99 is not"),
        ({"positives": ["x"], "unknown": "ignore"}, "No positive node is in it"),
        ({"positives": "ann"}, "must be a list of nodes"),
        ({"positives": 1}, "must be a list of nodes"),
        ({"positives": [[1, 2]]}, "flat list"),
        ({"positives": pd.Series([1.0, 0.5])}, "to_dict"),
        ({"positives": {1: -1}}, "Node 1 has the weight -1"),
        ({"positives": {1: "bad"}}, "Node 1 has the weight 'bad'"),
        ({"rule": "poisson"}, "cannot rank"),
        ({"rule": "harmonic"}, "unless there are negatives"),
        ({"alhpa": 0.5}, "no option 'alhpa'"),
    ],
)
def test_bad_rankings(arguments, message):
    with pytest.raises(InputError, match=message):
        rank(CAVES, **{"positives": [0, 1], **arguments})


def test_unknown_nodes_can_be_left_out():
    ranking = rank(CAVES, [0, "x", 1], ["y"], unknown="ignore")
    assert ranking.report.ignored == 2
    np.testing.assert_array_equal(ranking.scores, rank(CAVES, [0, 1]).scores)


def test_classify_with_one_class_warns_once_and_the_estimator_does_not():
    with pytest.warns(OneClassWarning, match="graphssl.rank") as caught:
        result = graphssl.classify(CAVES, {0: "bad", 1: "bad"})
    assert (len(caught), caught[0].filename, set(result.labels.values())) == (1, __file__, {"bad"})
    X = np.linspace(0, 1, 30)[:, None]
    assert set(GraphClassifier().fit(X, [1] + 29 * [-1]).transduction_) == {1}


def test_a_real_community_is_found_better_than_by_pagerank_over_degree(data):
    W, y = inputs.real_graph("cora")
    found = [
        [precision(rank(W, members[:30], rule=rule), members) for rule in ("auto", "commute")]
        for members in (np.flatnonzero(y == k) for k in range(7))
    ]
    default, plain = np.mean(found, axis=0)
    assert default > plain
