"""The strategies reach hard cases, and shrink to readable ones."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import Phase, find, given, settings, strategies as st

from graphssl import InputError, testing

LARGE = st.one_of(testing.long_paths(directed=None), testing.unequal_stars(), testing.meshes())


@pytest.mark.parametrize(
    ("strategy", "wanted"),
    [
        (
            testing.graphs(directed=False),
            lambda G: G.number_of_edges() > 2 and not nx.is_connected(G),
        ),
        (testing.graphs(), lambda G: len(G) > 6 and len(G[0]) >= len(G) - 1),
        (testing.graphs(), lambda G: any(not 1e-4 < w < 1e4 for *_, w in G.edges(data="weight"))),
        (
            testing.point_sets(),
            lambda X: X.any(axis=1).all() and len(np.unique(X, axis=0)) < len(X),
        ),
        (testing.long_paths(), lambda G: len(G) > 1600),
        (testing.long_paths(directed=True), lambda G: G.has_edge(0, 1)),
        (testing.long_paths(directed=True), lambda G: G.has_edge(1, 0)),
        (testing.unequal_stars(), lambda G: len(G) > 50 * G.degree[0]),
        (testing.meshes(), lambda G: len(G) > 300),
        (testing.problems(on=testing.long_paths()), lambda problem: max(problem[1]) > 500),
    ],
    ids=[
        *("disconnected", "hub", "extreme weights", "duplicates"),
        *("long", "up", "down", "unequal", "wide", "far label"),
    ],
)
def test_the_strategies_reach_hard_cases(strategy, wanted):
    # `find` raises if it draws no such example.
    find(strategy, wanted, settings=settings(max_examples=200, phases=[Phase.generate]))


@pytest.mark.parametrize(
    ("strategy", "smallest"),
    [
        (testing.long_paths(), nx.path_graph(3)),
        (testing.unequal_stars(), nx.Graph([(0, 1), (0, 2), (2, 3), (2, 4)])),
        (testing.meshes(), nx.Graph([(0, 1), (0, 2), (1, 3), (2, 3)])),
    ],
    ids=["path", "stars", "mesh"],
)
def test_a_large_problem_shrinks_to_a_few_nodes(strategy, smallest):
    def is_wanted(problem):
        return len(problem[1]) > 2  # so that the first example, which is the smallest, will not do

    shrinking = settings(phases=[Phase.generate, Phase.shrink])
    G, labels = find(testing.problems(on=strategy), is_wanted, settings=shrinking)
    assert set(G.edges) == set(smallest.edges)
    assert list(labels) == [0, 1, 2]


@given(LARGE)
def test_a_large_graph_is_what_its_code_builds(G):
    scope = {"nx": nx}
    exec(G.graph["shape"].code(), scope)
    assert list(G) == list(scope["G"]) == list(range(len(G)))
    assert list(G.edges(data="weight")) == list(scope["G"].edges(data="weight", default=1))


def test_options_for_graphs_are_not_dropped_beside_another_strategy():
    with pytest.raises(InputError, match="'directed' to the graph's own strategy"):
        find(testing.problems(on=testing.meshes(), directed=True), bool)
