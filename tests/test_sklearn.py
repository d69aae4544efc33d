import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import make_moons
from sklearn.metrics.pairwise import rbf_kernel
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


def test_a_precomputed_graph():
    K = rbf_kernel(X, X[:300], gamma=60)
    model = GraphClassifier(metric="precomputed").fit(K[:300], FEW)
    assert model.score(K[300:], y[300:]) == 1


def test_unreached_samples_are_minus_1_and_not_the_first_class():
    with pytest.warns(graphssl.UnreachedWarning):
        model = GraphClassifier(k=1).fit([[0], [1], [50], [51]], np.array([7, -1, -1, -1]))
    assert model.transduction_.tolist() == [7, 7, -1, -1]
    with pytest.warns(graphssl.UnreachedWarning):
        assert model.predict([[0.5], [52]]).tolist() == [7, -1]
