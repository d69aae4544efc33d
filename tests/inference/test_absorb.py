"""New nodes by name."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import graphssl
from graphssl import InputError, UnreachedWarning

G = nx.path_graph(["ann", "bo", "cy", ("di", 1)])
RESULT = graphssl.classify(G, {"ann": "red", ("di", 1): "blue"}, rule="harmonic")


@pytest.mark.parametrize("form", [dict, pd.Series])
def test_names_give_what_the_matrix_of_their_weights_gives(form):
    new = {"a": ["ann", "bo", "bo"], "b": {"cy": 2.0, "ann": 0.5}, "c": "bo", "d": ("di", 1)}
    found = RESULT.absorb(form(new))
    W = np.array([[1, 2, 0, 0], [0.5, 0, 2, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
    np.testing.assert_allclose(found.probabilities, RESULT.absorb(W).probabilities)
    assert found.labels == {"a": "red", "b": "blue", "c": "red", "d": "blue"}
    assert found.to_frame().index.tolist() == [*"abcd"]


def test_a_new_node_with_no_edge_is_unreached():
    with pytest.warns(UnreachedWarning, match="2 of 3"):
        found = RESULT.absorb({"a": [], "b": {"ann": 0}, "c": {"ann"}})
    assert found.labels == {"a": None, "b": None, "c": "red"}
    assert RESULT.absorb({}).labels == {}


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ({"a": ["ann", "zed"]}, "neighbouring node 'zed' is not in the graph"),
        ({"a": ["ann"], "b": ["a"]}, "'a' is not in the graph.*do not affect one another"),
        ({"ann": ["bo"]}, "'ann' is already in the graph"),
        ({"a": {"ann": -1}}, r"\('a', 'ann'\) has the weight -1"),
        ({"a": {"ann": "2"}}, "has the weight '2'"),
        ({"a": [["ann"]]}, "must be nodes"),
        (pd.Series([["ann"], ["bo"]], ["a", "a"]), "'a' is listed twice"),
        (["ann", "bo"], "a mapping from each new node"),
    ],
)
def test_what_cannot_be_absorbed(new, message):
    with pytest.raises(InputError, match=message):
        RESULT.absorb(new)
