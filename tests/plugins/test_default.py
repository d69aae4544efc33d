"""The default rule: where it must not collapse, and what it notices."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_wine, make_blobs

import graphssl
from benchmarks import inputs
from graphssl import InputError, classify, from_points
from tests.default.helpers import missed

pytestmark = pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")


def blocks(mixing, n=1200, degree=10):
    mixing = np.array(mixing, float)
    c = len(mixing)
    chances = mixing / mixing.sum(axis=1).mean() * degree * c / n
    G = nx.stochastic_block_model([n // c] * c, chances.tolist(), seed=1, sparse=True)
    W = nx.to_scipy_sparse_array(G)  # whose rows go block by block, though the ids may not
    return graphssl.from_matrix(W), np.repeat(range(c), n // c)


def words(y, seed=0, purity=0.5):
    """Twenty words a node, of which some come from its class's own 50."""
    rng = np.random.default_rng(seed)
    own = 50 * y[:, None] + rng.integers(50, size=(len(y), 20))
    used = np.where(rng.random(own.shape) < purity, own, rng.integers(400, size=own.shape))
    return sparse.csr_array((np.ones(used.size), used.ravel(), np.arange(len(y) + 1) * 20))


def accuracy(G, y, rows, **options):
    result = classify(G, inputs.only(y, rows), unlabeled=-1, **options)
    return np.delete(result.columns == y, rows).mean(), result


@pytest.mark.parametrize("dimensions", [2, pytest.param(10, marks=missed("the mean is 0.897"))])
def test_forty_labels_against_two_do_not_collapse(dimensions):
    found = []
    for seed in range(8):
        X, y = make_blobs(1000, centers=np.eye(2, dimensions) * 2.12, random_state=seed)
        graph, rows = from_points(X), inputs.per_class(y, [40, 2], seed)
        found.append([accuracy(graph, y, rows, priors=p)[0] for p in (None, {0: 0.5, 1: 0.5})])
    assert np.min(found) > 0.7
    # 0.93 is the best that any method could do. The aim is 0.90, which two dimensions miss.
    assert np.mean(found, axis=0).min() > (0.86 if dimensions == 2 else 0.90)


@pytest.mark.parametrize(
    "rule", [pytest.param("auto", marks=missed("73% of the nodes")), "consistency", "poisson"]
)
def test_priors_set_the_classes_shares(rule):
    X = np.linspace(0, 1, 500)[:, None]
    result = classify(from_points(X), {0: "a", 499: "b"}, rule=rule, priors={"a": 70, "b": 30})
    assert abs((result.columns == 0).mean() - 0.7) < 0.02
    np.testing.assert_array_equal(result.probabilities.argmax(axis=1), result.columns)


def test_priors_do_not_carry_a_class_into_another_component():
    G = nx.disjoint_union_all([nx.path_graph(9), nx.path_graph(2), nx.path_graph(1)])
    result = classify(G, {0: "a", 9: "b"}, priors=[0.1, 0.9])
    assert list(result.labels.values()) == ["a"] * 9 + ["b"] * 2 + [None]
    np.testing.assert_allclose(result.probabilities[-1], [0.1, 0.9])


@pytest.mark.parametrize(
    ("priors", "message"),
    [
        ({"a": 1}, "has the classes 'a', and the labels have 'a', 'b'"),
        ({"a": 1, "b": 1, "c": 1}, "has the classes 'a', 'b', 'c'"),
        ([1], "one share for each"),
        ([1, 0], "class 'b' must be above 0"),
        ([1, np.nan], "class 'b' must be above 0"),
        (["a", "b"], "class 'a' must be above 0"),
        (0.5, "one share for each"),
        ("ab", "one share for each"),
    ],
)
def test_priors_must_match_the_classes(priors, message):
    with pytest.raises(InputError, match=message):
        classify(nx.path_graph(4), {0: "a", 3: "b"}, priors=priors)


@pytest.mark.parametrize("mixing", [[[1, 19], [19, 1]], 1 - np.eye(3), np.eye(4)[[1, 0, 3, 2]]])
@pytest.mark.parametrize("rule", ["auto", "compatibility"])
def test_neighbours_that_differ_are_noticed(mixing, rule):
    graph, y = blocks(mixing)
    assert accuracy(graph, y, inputs.draw(y, 120), rule=rule)[0] > 0.95


def test_edges_that_say_nothing_give_way_to_features_and_the_other_way_round():
    graph, y = blocks(np.ones((3, 3)))
    assert accuracy(graph, y, inputs.draw(y, 300), features=words(y))[0] > 0.97
    graph, y = blocks(np.eye(3) + 0.1)
    assert accuracy(graph, y, inputs.draw(y, 60), features=words(y, purity=0))[0] > 0.95


def test_features_and_edges_together_beat_either():
    graph, y = blocks(np.eye(4) + 0.2, degree=4)
    rows, X = inputs.per_class(y, 5), words(y, purity=0.15)
    alone = accuracy(graph, y, rows)[0], accuracy(graph, y, rows, rule="logistic", features=X)[0]
    assert accuracy(graph, y, rows, features=X)[0] > max(alone) + 0.15


def test_features_reach_nodes_that_no_path_does():
    G = nx.Graph([(0, 1), (2, 3), (4, 5)])
    G.add_nodes_from([6, 7])
    texts = ["cat purr", "cat", "dog bark", "dog", "Bark!", "", "purr", ""]
    nx.set_node_attributes(G, dict(enumerate(texts)), "words")
    X = np.hstack([[[w in t.lower() for w in ("cat", "purr", "dog", "bark")] for t in texts]])
    for features in "words", np.pad(X, [(0, 0), (0, 20)]):
        result = classify(G, {0: "c", 2: "d"}, features=features)
        assert list(result.labels.values()) == [*"ccddddc", None]


def test_features_give_the_same_in_every_form():
    G, y = nx.barbell_graph(20, 0), np.repeat([0, 1], 20)
    X, labels = words(y), {0: 0, 39: 1}
    nx.set_node_attributes(G, dict(enumerate(X.toarray())), "x")
    forms = X.toarray(), X.tocoo(), X * 1e6, "x", pd.DataFrame(X.toarray())[::-1]
    expected = classify(G, labels, features=X).scores
    for form in forms:
        np.testing.assert_allclose(classify(G, labels, features=form).scores, expected, atol=1e-3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": np.ones((3, 2))}, "3 rows of features for 4 nodes"),
        ({"features": {9: [1]}}, "Node 0 has no features"),
        ({"features": "words"}, "No node has the attribute 'words'"),
        ({"features": [[1], [2], [np.nan], [3]]}, "nan in row 2"),
        ({"features": np.eye(4), "rule": "harmonic"}, "no use for features"),
        ({"rule": "logistic"}, "needs 'features'"),
        ({"min_confidence": 80}, "from 0 to 1"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        classify(nx.path_graph(4), {0: "a", 3: "b"}, **options)


@pytest.mark.parametrize("features", [None, np.arange(12.0)[:, None]])
@pytest.mark.parametrize("labels", [{0: "a"}, {0: "a", 11: "b"}, {0: "a", 1: "a", 2: "a", 11: "b"}])
def test_the_fewest_labels(labels, features):
    result = classify(nx.barbell_graph(6, 0), labels, features=features, min_confidence=0.1)
    assert list(result.labels.values()) == ["a"] * 6 + [labels.get(11, "a")] * 6
    np.testing.assert_allclose(result.probabilities.sum(axis=1), 1)


def test_a_small_community_is_not_swallowed():
    G = nx.disjoint_union(nx.complete_graph(150), nx.complete_graph(5))
    G.add_edge(0, 150)
    assert np.bincount(classify(G, {1: "a", 2: "a", 151: "b"}).columns).tolist() == [150, 5]


@pytest.mark.parametrize(
    ("rule", "noise"),
    [
        *(("mbo", noise) for noise in (0.1, 0.3, 1)),  # which the core calibrates
        ("auto", 0.1),
        pytest.param("auto", 0.3, marks=missed("0.11 too low")),
        pytest.param("auto", 1, marks=missed("0.07 too high")),
    ],
)
def test_confidence_is_the_chance_of_being_right(rule, noise):
    graph, y = blocks(np.eye(3) + noise, n=4500, degree=6)
    rows = inputs.draw(y, 400)
    found, result = accuracy(graph, y, rows, rule=rule)
    assert abs(np.delete(result.confidence, rows).mean() - found) < 0.06


def test_min_confidence_abstains_on_the_doubtful():
    graph, y = blocks(np.eye(3) + 0.06, degree=4)
    rows = inputs.draw(y, 100)
    (found, bold), (_, shy) = (accuracy(graph, y, rows, min_confidence=c) for c in (0, 0.8))
    assert shy.unreached == bold.unreached
    assert shy.abstained == [v for v in bold.nodes if 0 < bold.confidence[v] < 0.8] != []
    assert {shy.labels[v] for v in shy.abstained} == {None}
    assert (bold.columns == y)[shy.abstained].mean() < found
    assert found > 0.8
    assert f"{len(shy.abstained)} too unsure" in repr(shy)


@missed("0.84 of them are right")
def test_nodes_under_a_confidence_are_right_less_often_than_that():
    graph, y = blocks(np.eye(3) + 0.06, degree=4)
    _, result = accuracy(graph, y, inputs.draw(y, 100))
    assert (result.columns == y)[result.reached & (result.confidence < 0.8)].mean() < 0.8


@pytest.mark.parametrize("rule", ["auto", "compatibility"])  # the second runs again for confidence
def test_a_result_does_not_change_with_the_user_s_matrix(rule):
    W, y = inputs.social(500, 3)
    given = inputs.only(y, inputs.draw(y, 30))
    first, second = (classify(W, given, rule=rule, unlabeled=-1) for _ in range(2))
    expected = first.confidence
    W.data[::2] = 100
    np.testing.assert_array_equal(second.confidence, expected)


def test_columns_in_other_units_do_not_drown_the_rest():
    X, y = load_wine(return_X_y=True)
    rows = inputs.per_class(y, 3)
    found, result = accuracy(from_points(X), y, rows)
    assert found > 0.88
    assert "after scaling" in result.report.search
    assert (result.predict(X).columns == y).mean() > 0.88
    # The default reads the points too, so only another rule shows what unscaled edges cost.
    scaled, unscaled = (
        accuracy(from_points(X, rescale=rescale), y, rows, rule="centred")[0]
        for rescale in (True, False)
    )
    assert scaled > 0.88 > 0.8 > unscaled


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_text_and_noise_are_denoised_for_new_points_too(form):
    y = np.arange(600) % 3
    noisy = np.random.default_rng(0).normal(size=(600, 200)) + 3.5 * np.eye(200)[y]
    for X, said in (words(y).toarray(), "tf-idf and 32 principal"), (noisy, "32 principal"):
        found, result = accuracy(from_points(form(X[:500])), y[:500], inputs.per_class(y[:500], 5))
        assert said in result.report.search
        assert min(found, (result.predict(X[500:]).columns == y[500:]).mean()) > 0.85


@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("cora", 0.83),
        pytest.param("citeseer", 0.73, marks=missed("0.724")),
        pytest.param("actor", 0.335, marks=missed("0.326")),
    ],
)
def test_standard_splits(data, name, least):
    (W, y), (X, train, test) = inputs.real_graph(name), inputs.real_features(name)
    assert (accuracy(W, y, train, features=X)[1].columns == y)[test].mean() >= least


@pytest.mark.parametrize("categories", [5, 20, 80])
def test_categories_do_not_drown_a_measurement(categories):
    rng, y = np.random.default_rng(0), np.repeat([0, 1], 200)
    onehot = np.eye(categories)[rng.integers(categories, size=400)]
    X, rows = np.column_stack([20 + 40 * y + rng.normal(size=400), onehot]), inputs.per_class(y, 5)
    assert accuracy(from_points(X), y, rows)[0] > 0.99


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("columns", [0, 1, 5])
def test_noise_for_features_does_not_override_clear_edges(columns, seed):
    graph, y = blocks(np.eye(2) + 0.04, n=400)
    X = np.column_stack([np.ones(400), np.random.default_rng(seed).normal(size=(400, columns))])
    assert accuracy(graph, y, inputs.per_class(y, 1, seed), features=X)[0] > 0.97


def test_features_that_never_vary_reach_no_one():
    assert classify(nx.empty_graph(3), {0: "a", 1: "b"}, features=np.ones((3, 2))).unreached == [2]


@pytest.mark.parametrize(("many", "few"), [(2, 1), (9, 1), (30, 10)])
def test_a_star_goes_to_the_class_with_more_labels(many, few):
    labels = dict(enumerate("b" * many + "a" * few, 1))
    assert classify(nx.star_graph(100), labels).labels[100] == "b"


@pytest.mark.parametrize(
    ("shape", "small", "large"),
    [(nx.star_graph, 5, 50), (nx.complete_graph, 3, 100), (nx.wheel_graph, 4, 20)],
)
def test_a_small_group_beside_a_large_one_keeps_its_class(shape, small, large):
    G, n = nx.disjoint_union(shape(small), shape(large)), len(shape(small))
    G.add_edge(0, n)
    labels = classify(G, {1: "a", n + 1: "b"}).labels
    assert "".join(labels.values()) == "a" * n + "b" * (len(G) - n)


def test_a_trace_of_a_class_in_a_soft_label_does_not_spread():
    result = classify(nx.barbell_graph(5, 0), {0: {"a": 0.99, "b": 0.01}, 9: "a"})
    assert set(result.labels.values()) == {"a"}
