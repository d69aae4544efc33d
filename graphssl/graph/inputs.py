"""Any of the forms that a graph may be given in, as an AffinityGraph."""

from collections.abc import Hashable
from typing import Any

from graphssl._utils.errors import InputError
from graphssl._utils.options import check_flag
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.matrices import view_matrix
from graphssl.graph.networks import is_network, read_network


def as_graph(G: Any, weight: Hashable | None, self_loops: bool, gpu: bool = False) -> AffinityGraph:
    check_flag("self_loops", self_loops)
    if is_network(G):
        return read_network(G, weight, self_loops)
    if weight != "weight":
        raise InputError("weight= names an edge attribute, and only a NetworkX graph has those.")
    if not isinstance(G, AffinityGraph):
        return view_matrix(G, self_loops=self_loops, gpu=gpu)
    if self_loops and not G.weights.diagonal().any():
        raise InputError("self_loops=True has no effect here. Pass it where the graph is made.")
    return G


def undirected_on_host(G: Any, weight: Hashable | None) -> AffinityGraph:
    return as_graph(G, weight, self_loops=False).undirected.on_host
