"""A weighting does the same whether it is given by its name or as itself."""

from functools import partial

import numpy as np
import pytest
from sklearn.datasets import load_wine

import graphssl
from graphssl.sklearn import GraphClassifier

WINE = load_wine().data
WEIGHTINGS = graphssl.available()["weighting"]
AUTO = WEIGHTINGS["auto"]


def weights(weighting, **options):
    return graphssl.from_points(WINE, weighting=weighting, **options).weights.toarray()


@pytest.mark.parametrize("name", WEIGHTINGS)
def test_a_plugin_and_its_function_give_the_graph_of_its_name(name):
    plugin = WEIGHTINGS[name]
    for form in plugin, plugin.function, partial(plugin.function), partial(plugin):
        np.testing.assert_array_equal(weights(form), weights(name))


def test_another_function_called_auto_gets_the_points_as_they_are():
    def auto(edges):
        return AUTO(edges)

    np.testing.assert_array_equal(weights(auto), weights("auto", rescale=False, denoise=False))
    assert not np.array_equal(weights(auto), weights("auto"))


@pytest.mark.parametrize("form", [AUTO, AUTO.function])
def test_the_estimator_knows_its_default_in_any_form(form):
    W = np.eye(4, k=1) + np.eye(4, k=-1)
    model = GraphClassifier(metric="affinity", weighting=form).fit(W, [0, -1, -1, 1])
    assert model.transduction_.tolist() == [0, 0, 1, 1]
