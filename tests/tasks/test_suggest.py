"""Which nodes to label next."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import sparse
from sklearn.datasets import make_blobs

from benchmarks import inputs
from graphssl import (
    InputError,
    suggest,
)
from graphssl.testing import problems

pytestmark = pytest.mark.filterwarnings("ignore::graphssl.UnreachedWarning")
CAVES = nx.connected_caveman_graph(6, 10)


@pytest.mark.parametrize("labels", [None, {}, {0: "a"}, {0: "a", 10: "b"}])
def test_suggestions_cover_the_communities_that_have_no_label(labels):
    chosen = suggest(CAVES, labels, 6 - len(labels or ()))
    assert sorted(node // 10 for node in [*chosen, *(labels or ())]) == list(range(6))


@given(problems(), st.integers(0, 20))
def test_suggestions_are_distinct_unlabelled_nodes(problem, count):
    G, labels = problem
    chosen = suggest(G, labels, count)
    assert len(set(chosen) - set(labels)) == len(chosen) == min(count, len(G) - len(labels))


@pytest.mark.parametrize("size", [1, 2, 4])
def test_few_labels_go_to_tiny_components(size):
    W, _ = inputs.social(2000, 5)
    crumbs = [nx.to_scipy_sparse_array(nx.complete_graph(size))] * (200 // size)
    chosen = np.array(suggest(sparse.block_diag([W, *crumbs], "csr"), None, 50))
    assert (chosen >= 2000).sum() <= 5


@pytest.mark.parametrize("candidates", [[3, 14, 15, 59], np.isin(range(60), [3, 14, 15, 59])])
def test_only_candidates_are_suggested(candidates):
    assert sorted(suggest(CAVES, {14: "a"}, 10, candidates=candidates)) == [3, 15, 59]


def test_an_unknown_candidate_is_named():
    with pytest.raises(InputError, match="candidate node 'x' is not in the graph"):
        suggest(CAVES, None, candidates=[1, "x"])
    assert suggest(CAVES, None, candidates=[1, "x"], unknown="ignore") == [1]


@pytest.mark.parametrize("edges", [0, 600])
def test_features_find_the_groups_that_the_edges_do_not_show(edges):
    X, y = make_blobs(300, 10, centers=6, random_state=0)
    chosen = suggest(nx.gnm_random_graph(300, edges, seed=0), None, 6, features=X)
    assert sorted(y[chosen]) == list(range(6))
