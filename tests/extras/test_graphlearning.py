"""The rules that GraphLearning also has, beside its own."""

import graphlearning as gl
import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_digits

import graphssl
from benchmarks import inputs

pytestmark = pytest.mark.filterwarnings("ignore:::graphlearning")


@pytest.fixture(scope="module", params=["digits", "social"])
def problem(request):
    if request.param == "digits":
        X, y = load_digits(return_X_y=True)
        W = graphssl.from_points(X).undirected.weights.copy()
    else:
        W, y = inputs.social(2000, 4)
    W, y = inputs.largest_component(W, y)
    return sparse.csr_matrix(W), y, inputs.draw(y, 120)


def ours(W, y, rows, **options):
    return graphssl.classify(W, inputs.only(y, rows), unlabeled=-1, **options)


def test_wnll(problem):
    W, y, rows = problem
    expected = gl.ssl.laplace(W, reweighting="wnll", tol=1e-10).fit(rows, y[rows])
    np.testing.assert_allclose(ours(*problem, rule="wnll").scores, expected, atol=1e-5)


def test_mbo(problem):
    """Ours takes one implicit step a round and shares ties, so the two are alike but not equal."""
    W, y, _ = problem
    priors = gl.utils.class_priors(y)
    draws = [inputs.draw(y, 120, seed) for seed in range(5)]
    theirs = np.array([gl.ssl.poisson_mbo(W, priors).fit_predict(r, y[r]) for r in draws])
    found = np.array([ours(W, y, rows, rule="mbo", priors=priors).columns for rows in draws])
    assert np.mean(found == theirs) > 0.9
    assert np.mean(found == y) > np.mean(theirs == y) - 0.01
