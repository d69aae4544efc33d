import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from graphssl import InputError, classify, from_networkx, from_points

X = np.random.default_rng(0).normal(size=(34, 5))
KARATE = nx.karate_club_graph()
ALL = "adamic_adar", "binary", "cosine", "gaussian", "jaccard", "lnp", "self_tuning"


def test_the_formulas_on_a_complete_graph():
    D = cdist(X, X)
    scale = np.sort(D, axis=1)[:, 7]
    for name, expected in {
        "binary": np.ones_like(D),
        "cosine": np.maximum(1 - cdist(X, X, "cosine"), 0),
        "gaussian": np.maximum(np.exp(-(D**2) / (2 * (np.median(scale) / 2) ** 2)), 1e-8),
        "self_tuning": np.exp(-(D**2) / np.outer(scale, scale)),
    }.items():
        W = from_points(X, None, weighting=name).weights.toarray()
        np.testing.assert_allclose(W, expected - np.eye(34), atol=1e-12, err_msg=name)


@pytest.mark.parametrize("G", [KARATE, nx.path_graph(5), nx.barabasi_albert_graph(2000, 5, seed=0)])
def test_overlap_weights_keep_edges_in_no_triangle(G):
    jaccard, adamic = (from_networkx(G, weighting=name) for name in ("jaccard", "adamic_adar"))
    for u, v, index in nx.adamic_adar_index(G, list(G.edges)[::7]):
        a, b, weight = {u, *G[u]}, {v, *G[v]}, G[u][v].get("weight", 1)
        assert jaccard.weights[u, v] == pytest.approx(weight * len(a & b) / len(a | b))
        assert adamic.weights[u, v] == pytest.approx(weight * (1 + index))
    assert jaccard.weights.nnz == adamic.weights.nnz == 2 * G.number_of_edges()
    assert not jaccard.directed
    assert not adamic.directed


@pytest.mark.parametrize("weighting", ALL)
def test_features_reach_a_network_in_every_form(weighting):
    G = nx.relabel_nodes(KARATE, str)
    nx.set_node_attributes(G, dict(zip(G, X.tolist(), strict=True)), "dense")
    nx.set_node_attributes(G, dict(zip(G, sparse.csr_matrix(X), strict=True)), "rows")
    expected = from_networkx(G, weighting=weighting, features=X).weights
    assert not expected[nx.to_numpy_array(G) == 0].any()
    table = pd.DataFrame(X, list(G))[::-1]
    for features in "dense", "rows", sparse.csr_array(X), table, dict(zip(G, X, strict=True)):
        W = from_networkx(G, weighting=weighting, features=features).weights
        assert abs(W - expected).max() < 1e-9


@pytest.mark.parametrize("weighting", ALL)
@pytest.mark.parametrize("G", [nx.empty_graph(34), nx.DiGraph(KARATE.edges), nx.star_graph(33)])
def test_graphs_of_any_shape(weighting, G):
    W = from_networkx(G, weighting=weighting, features=dict(zip(G, abs(X), strict=True))).weights
    assert not W.toarray()[nx.to_numpy_array(G) == 0].any()
    np.testing.assert_array_equal(W.sum(axis=1) > 0, nx.to_numpy_array(G).any(axis=1))


def test_lnp_rebuilds_a_hub_from_all_its_neighbours():
    features = np.random.default_rng(0).normal(size=(30_001, 8))
    features[0] = 0
    W = from_networkx(nx.star_graph(30_000), weighting="lnp", features=features).weights
    assert W[[0]].sum() == pytest.approx(1)
    assert np.linalg.norm(W[[0]] @ features) < 0.05


def test_with_no_features_a_distance_is_one_over_the_weight():
    W = from_networkx(KARATE, weighting=lambda edges: edges.distance).weights
    assert W[0, 1] == 1 / KARATE[0][1]["weight"]


@pytest.mark.parametrize("weighting", ALL)
def test_blocks_change_nothing(weighting, monkeypatch):
    whole = from_networkx(KARATE, weighting=weighting, features=X).weights
    monkeypatch.setattr("graphssl.construction.edges.BLOCK", 10)
    assert abs(from_networkx(KARATE, weighting=weighting, features=X).weights - whole).max() < 1e-12


def test_a_scale_fixed_once_holds_for_later_blocks_and_new_points(monkeypatch):
    scales = []

    def cauchy(edges):
        scales.append(edges.once("scale", lambda: edges.distance.mean()))
        return 1 / (1 + (edges.distance / scales[-1]) ** 2)

    monkeypatch.setattr("graphssl.construction.edges.BLOCK", 100)
    classify(from_points(X, weighting=cauchy), {0: "a"}).predict(X + 50)
    assert len(scales) > 4
    assert len(set(scales)) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weighting": "lnp"}, "needs features"),
        ({"weighting": "cosine"}, "needs features"),
        ({"weighting": "lnp", "features": X[1:]}, "33 rows of features for 34 nodes"),
        ({"weighting": "lnp", "features": "words"}, "'words'.*'club'"),
        ({"weighting": "lnp", "features": {0: [1.0]}}, "Node 1 has no features"),
        ({"features": X}, "none is given"),
        ({"sigma": 1}, "'sigma' would go to a weighting"),
    ],
)
def test_options_that_do_not_fit(options, message):
    with pytest.raises(InputError, match=message):
        from_networkx(KARATE, **options)
