"""Run a weighting plugin over a graph's edges."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from graphssl._utils.arrays import Array, zeros
from graphssl._utils.errors import InputError, listing
from graphssl._utils.progress import Progress
from graphssl.construction.edges import Links
from graphssl.construction.features.matrix import check_metric, read_features
from graphssl.construction.features.scaled import NodeFeatures
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.matrices import assemble, clean, oriented
from graphssl.graph.networks import is_network, read_network
from graphssl.plugin.contracts import checked_weights
from graphssl.plugin.registry import installed, resolve
from graphssl.plugin.wrapper import Plugin


def from_networkx(
    G: Any,
    *,
    weight: Hashable | None = "weight",
    weighting: str | Callable[..., Any] | None = None,
    features: Any = None,
    metric: str = "euclidean",
    edge_type: Hashable | None = None,
    type_weights: Mapping[Any, float] | None = None,
    self_loops: bool = False,
    **options: Any,
) -> AffinityGraph:
    """Check a NetworkX graph and take a snapshot of it, with new weights if wanted.

    Args:
        G: Any NetworkX graph or view. It is not changed.
        weight: The edge attribute that holds the weights, or None to count every edge as 1.
        weighting: A weighting plugin's name, or a function. None keeps the graph's own weights.
        features: For the weighting: a node attribute's name, a mapping or DataFrame by node, or
            an array or sparse matrix in node order.
        metric: "euclidean" or "cosine", for distances between features.
        edge_type: The edge attribute that says which kind each edge is of.
        type_weights: For each kind, a factor on its edges' weights.
        self_loops: Keep self-loops, which are otherwise dropped.
        **options: The weighting's own, such as `sigma`.

    >>> import networkx as nx
    >>> from_networkx(nx.karate_club_graph(), weighting="jaccard")
    <AffinityGraph: 34 nodes, 156 stored weights, undirected>
    """
    if not is_network(G):
        raise InputError(f"from_networkx needs a NetworkX graph, not {type(G).__name__}.")
    check_metric(metric)
    if weighting is None:
        if unused := [*options, *["features"] * (features is not None)]:
            raise InputError(f"{listing(unused)} would go to a weighting, and none is given.")
        return read_network(G, weight, self_loops, edge_type, type_weights)
    plugin = resolve("weighting", weighting)
    options = plugin.options(options)
    graph = read_network(G, weight, self_loops, edge_type, type_weights)
    X = None if features is None else NodeFeatures.of(features, graph.nodes, G)
    return reweighted(graph, plugin, options, X, metric)


def is_auto(weighting: object) -> bool:
    """Whether this is the weighting "auto", be it given as a name, a plugin or a function."""
    function = resolve("weighting", weighting).function
    while isinstance(function, partial | Plugin):
        function = function.func if isinstance(function, partial) else function.function
    # A caller's own function may be called auto too, so it is the registered name that counts.
    return any(
        (plugin.kind, plugin.name, plugin.function) == ("weighting", "auto", function)
        for plugin in installed().plugins
    )


def reweighted(
    graph: AffinityGraph, plugin: Plugin, options: dict[str, Any], features: Any, metric: str
) -> AffinityGraph:
    """The same edges, with a plugin's weights."""
    X = None
    if features is not None:
        given = NodeFeatures.of(features, graph.nodes, None).complete(graph.nodes)
        X = read_features(given, metric, graph.nodes)[0]
    W = graph.weights
    links = Links(W.indptr, W.indices, W.data, features=X, metric=metric)
    return weighted_graph(graph.nodes, links, plugin, plugin.options(options), graph.directed)


def weigh(
    nodes: Sequence[Hashable], links: Links, plugin: Plugin, options: dict[str, Any]
) -> Array:
    """One checked weight an edge."""
    weights = zeros(links.target, len(links.target))
    with Progress("weighting", len(weights), " edges") as progress:
        for edges in links.blocks():
            output = plugin(edges, **options)
            weights[edges.span] = checked_weights(plugin, output, edges.source, edges.target, nodes)
            progress.advance(len(edges))
    return weights


def weighted_graph(
    nodes: Sequence[Hashable], links: Links, plugin: Plugin, options: dict[str, Any], directed: bool
) -> AffinityGraph:
    """The graph with the plugin's weights. It is also directed if they are unsymmetric."""
    W = assemble(weigh(nodes, links, plugin, options), links.target, np.diff(links.indptr))
    W = clean(W, nodes, self_loops=True)
    return AffinityGraph(nodes, W, directed=True) if directed else oriented(W, nodes)
