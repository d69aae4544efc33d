"""Priors are shares of all the nodes that get a class, the labelled ones among them."""

import networkx as nx
import numpy as np
import pytest

from graphssl import UnreachedWarning, classify

PATH = nx.path_graph(100)
LOPSIDED = dict.fromkeys(range(40), "a") | {99: "b"}


def counts(G, labels, priors):
    columns = classify(G, labels, rule="harmonic", priors=priors).columns
    return np.bincount(columns[columns >= 0])


def test_labelled_nodes_count_towards_their_class_s_share():
    np.testing.assert_allclose(counts(PATH, LOPSIDED, [0.6, 0.4]), [60, 40], atol=1)


def test_unreached_nodes_count_towards_no_share():
    G = nx.disjoint_union(PATH, nx.path_graph(300))
    with pytest.warns(UnreachedWarning):
        found = counts(G, LOPSIDED, [0.6, 0.4])
    np.testing.assert_allclose(found, [60, 40], atol=1)


def test_a_mapping_is_read_by_class_and_not_in_its_own_order():
    found = counts(PATH, {0: "a", 99: "b"}, {"b": 3, "a": 7})
    np.testing.assert_allclose(found, [70, 30], atol=1)
