import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.datasets import load_digits, make_moons
from sklearn.metrics.pairwise import pairwise_distances, rbf_kernel
from sklearn.neighbors import KNeighborsTransformer, kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_classifiers_classes, parametrize_with_checks

import graphssl
from benchmarks import inputs
from graphssl.sklearn import GraphClassifier

X, y = make_moons(400, noise=0.05, random_state=0)
FEW = inputs.only(y[:300], inputs.per_class(y[:300], 3))


@pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")
@parametrize_with_checks(
    [GraphClassifier()],
    expected_failed_checks=lambda _: {"check_classifiers_classes": "-1 is unlabelled"},
)
def test_scikit_learn_s_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")
def test_the_check_that_is_expected_to_fail_fails_only_on_minus_1():
    """It tries strings first, and the classes -1 and 1 last."""
    with pytest.raises(AssertionError, match="expected '-1, 1', got '1'"):
        check_classifiers_classes("GraphClassifier", GraphClassifier())


def test_it_gives_what_the_core_gives():
    model = GraphClassifier(rule="consistency", alpha=0.95, k=8).fit(X[:300], FEW)
    graph = graphssl.from_points(X[:300], 8)
    result = graphssl.classify(graph, FEW, unlabeled=-1, rule="consistency", alpha=0.95)
    np.testing.assert_array_equal(model.transduction_, result.columns)
    np.testing.assert_array_equal(model.label_distributions_, result.probabilities)
    np.testing.assert_array_equal(model.predict_proba(X), result.predict(X).probabilities)


@pytest.mark.parametrize("kind", [object, str])
def test_in_a_pipeline_cloned_and_pickled_with_names_for_classes(kind):
    names = np.array(["up", "down", -1], kind)
    model = clone(make_pipeline(StandardScaler(), GraphClassifier())).fit(X[:300], names[FEW])
    assert pickle.loads(pickle.dumps(model)).score(X[300:], names[y[300:]]) == 1


def test_a_matrix_of_weights():
    K = rbf_kernel(X, X[:300], gamma=60)
    model = GraphClassifier(metric="affinity").fit(K[:300], FEW)
    assert model.score(K[300:], y[300:]) == 1


def test_unreached_samples_are_minus_1_and_not_the_first_class():
    with pytest.warns(graphssl.UnreachedWarning):
        model = GraphClassifier(k=1).fit([[0], [1], [50], [51]], np.array([7, -1, -1, -1]))
    assert model.transduction_.tolist() == [7, 7, -1, -1]
    with pytest.warns(graphssl.UnreachedWarning):
        assert model.predict([[0.5], [52]]).tolist() == [7, -1]


LINE = np.array([[0.0], [0.1], [0.3], [5.0], [5.1], [5.3]])
PETS = ["cat"] * 3 + ["dog"] * 3


@pytest.mark.parametrize("blank", ["", " ", "nan", None, np.nan, pd.NA, -1, "-1", -1.0])
@pytest.mark.parametrize("form", [list, np.array, pd.Series])
def test_no_blank_shifts_the_classes(blank, form):
    given = form(["cat", *[blank] * 4, "dog"])
    model = GraphClassifier(k=2).fit(LINE, given)
    assert model.classes_.tolist() == ["cat", "dog"]
    assert model.transduction_.tolist() == model.predict(LINE).tolist() == PETS
    assert model.score(LINE, given) == 1


@pytest.mark.parametrize(
    ("given", "marker", "expected"),
    [
        ([-1, 0, 0, 0, 0, 1], 0, [-1, -1, -1, 1, 1, 1]),
        ([-1, None, None, None, None, 1], None, [-1, -1, -1, 1, 1, 1]),
        (np.array([2, *[np.nan] * 4, 3]), -1, [2, 2, 2, 3, 3, 3]),
        (np.ma.array([2, 9, 9, 9, 9, 3], mask=[0, 1, 1, 1, 1, 0]), -1, [2, 2, 2, 3, 3, 3]),
        (["cat", *"????", "dog"], "?", PETS),
    ],
)
def test_unlabeled_names_another_marker(given, marker, expected):
    model = GraphClassifier(k=2, unlabeled=marker).fit(LINE, given)
    assert model.transduction_.tolist() == expected


def test_only_labelled_samples_are_scored():
    model = GraphClassifier(k=2).fit(LINE, [0, -1, -1, -1, -1, 1])
    assert model.score(LINE, [0, 1, -1, -1, -1, -1], sample_weight=[3, 1, 9, 9, 9, 9]) == 0.75
    with pytest.raises(graphssl.InputError, match="No sample has a label"):
        model.score(LINE, [-1] * 6)


def test_precomputed_distances_give_the_graph_of_their_points():
    D = pairwise_distances(X, X[:300])
    model = GraphClassifier(metric="precomputed").fit(D[:300], FEW)
    assert model.score(D[300:], y[300:]) == 1
    cloud = np.random.default_rng(0).normal(size=(300, 3))
    found = model.fit(pairwise_distances(cloud), FEW).result_.graph.weights
    expected = graphssl.from_points(cloud, rescale=False).undirected.weights
    np.testing.assert_allclose(found.toarray(), expected.toarray(), atol=1e-9)


def test_precomputed_neighbours_in_a_pipeline():
    steps = KNeighborsTransformer(n_neighbors=10), GraphClassifier(metric="precomputed")
    assert make_pipeline(*steps).fit(X[:300], FEW).score(X[300:], y[300:]) == 1


@pytest.mark.parametrize("metric", ["sqeuclidean", "cosine", "cityblock", "chebyshev", "hamming"])
def test_distances_of_any_metric_are_taken_even_with_copies(metric):
    points, classes = load_digits(return_X_y=True)
    rows = np.r_[:200, :20]
    D = pairwise_distances(points[rows].astype(np.float32), metric=metric)
    given = np.where(np.arange(220) < 50, classes[rows], -1)
    found = GraphClassifier(metric="precomputed").fit(D, given).transduction_
    assert (found == classes[rows]).mean() > 0.7


@pytest.mark.parametrize(
    "W",
    [
        rbf_kernel(X[:300], gamma=60),
        rbf_kernel(X[:300], gamma=60) - np.eye(300),
        rbf_kernel(X[:300], gamma=0.05) - np.eye(300),
        csr_array(rbf_kernel(X[:300], gamma=60) - np.eye(300)),
        kneighbors_graph(X[:300], 8),
        kneighbors_graph(X[:300], 8).toarray(),
    ],
)
def test_precomputed_refuses_what_could_be_weights(W):
    with pytest.raises(graphssl.InputError, match='metric="affinity"'):
        GraphClassifier(metric="precomputed").fit(W, FEW)


def test_a_lazy_table_is_refused_with_the_remedy():
    lazy_table = pytest.importorskip("polars").LazyFrame({"x": [0.0, 1.0]})
    with pytest.raises(ValueError, match=r"collect\(\)"):
        GraphClassifier().fit(lazy_table, [0, 1])
