"""A view has the weights that NetworkX itself reads from it."""

import random

import networkx as nx
import numpy as np
import pytest

import graphssl
from graphssl.graph import networks


def some_edges(G):
    return list(G.edges)[::2]


VIEWS = {
    "whole": lambda G: G,
    "as_view": lambda G: G.copy(as_view=True),
    "subgraph": lambda G: G.subgraph(list(G)[1:]),
    "small subgraph": lambda G: G.subgraph(list(G)[::-3]),
    "edge_subgraph": lambda G: G.edge_subgraph(some_edges(G)),
    "restricted_view": lambda G: nx.restricted_view(G, list(G)[:1], some_edges(G)),
    "no edges": lambda G: nx.restricted_view(G, [], list(G.edges)),
    "node filter": lambda G: nx.subgraph_view(G, filter_node=lambda node: node % 4),
    "edge filter": lambda G: nx.subgraph_view(G, filter_edge=lambda *edge: sum(edge) % 3),
    "one-sided filter": lambda G: nx.subgraph_view(G, filter_edge=lambda u, v, *_: u < v),
    "reverse": lambda G: G.reverse(copy=False) if G.is_directed() else G,
    "to_undirected": lambda G: G.to_undirected(as_view=True),
    "to_directed": lambda G: G.to_directed(as_view=True),
}


def network(kind, weighted):
    """It has self-loops, edges both ways with different weights, and parallel edges if it can."""
    draw, G = random.Random(0), kind()
    G.add_nodes_from(draw.sample(range(12), 12))
    for _ in range(90):
        attributes = {"weight": draw.randint(1, 9)} if weighted and draw.random() < 0.8 else {}
        G.add_edge(draw.randrange(12), draw.randrange(12), **attributes)
    return G


@pytest.mark.parametrize("weighted", [True, False])
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize("inner", VIEWS)
def test_every_view_and_every_view_of_a_view(inner, kind, weighted, monkeypatch):
    monkeypatch.setattr(networks, "BATCH", 5)
    first = VIEWS[inner](network(kind, weighted))
    for name, outer in VIEWS.items():
        view = outer(first)
        if not len(view):
            continue
        for weight in "weight", None:
            expected = nx.to_scipy_sparse_array(view, weight=weight).toarray()
            graph = graphssl.from_networkx(view, weight=weight, self_loops=True)
            assert (graph.nodes, graph.directed) == (list(view), view.is_directed())
            np.testing.assert_array_equal(graph.weights.toarray(), expected, err_msg=name)


def test_a_filtered_multigraph_is_classified():
    G = nx.MultiGraph([(0, 1), (1, 2), (2, 3), (0, 3)])
    path = G.edge_subgraph([(0, 1, 0), (1, 2, 0), (2, 3, 0)])
    assert graphssl.classify(path, {0: "a", 3: "b"}).labels == dict(enumerate("aabb"))
