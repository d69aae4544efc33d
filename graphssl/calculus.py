"""Calculus on a graph (Zhou and Schölkopf, section 4).

Every function takes a graph as `classify` does; a directed one counts as W + Wᵀ. A function f on
the nodes is an array in node order, or a mapping or Series by node. With `normalized=False`, f is
not divided by the root of the degree.
"""

from collections.abc import Hashable
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from graphssl._utils.arrays import Array, Sparse, scaled, sources
from graphssl._utils.errors import InputError
from graphssl._utils.options import check_between, check_flag
from graphssl._utils.scalars import is_table
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.inputs import undirected_on_host
from graphssl.multilevel.scheme import laplacian as plain_laplacian

Weight = Hashable | None


def edge_derivative(
    G: Any, f: Any, normalized: bool = True, *, weight: Weight = "weight"
) -> Sparse:
    """Entry (i, j) is √w_ij (f_i / √d_i - f_j / √d_j) (4.1)."""
    check_flag("normalized", normalized)
    graph = undirected_on_host(G, weight)
    W, values = graph.weights, _function(graph, f, "f")
    if values.ndim > 1:
        raise InputError("The edge derivative needs one number a node. Pass one column of f.")
    u = values / np.sqrt(graph.degrees) if normalized else values
    slopes = np.sqrt(W.data) * (u[sources(W)] - u[W.indices])
    return csr_array((slopes, W.indices.copy(), W.indptr.copy()), shape=W.shape)


def local_variation(G: Any, f: Any, normalized: bool = True, *, weight: Weight = "weight") -> Array:
    """At each node, the length of the vector of its edge derivatives (4.3)."""
    return np.asarray(
        np.sqrt(edge_derivative(G, f, normalized, weight=weight).power(2).sum(axis=1))
    )


def smoothness(G: Any, f: Any, normalized: bool = True, *, weight: Weight = "weight") -> float:
    """Half the sum of the squared local variations (4.4). For n x c scores, over all columns."""
    graph = undirected_on_host(G, weight)
    columns = _function(graph, f, "f").reshape(len(graph), -1).T
    return float(
        sum((local_variation(graph, column, normalized) ** 2).sum() for column in columns) / 2
    )


def laplacian(G: Any, normalized: bool = True, *, weight: Weight = "weight") -> Sparse:
    """Δ = I - S (4.5), or L = D - W, as a sparse array. An isolated node's row is 0."""
    check_flag("normalized", normalized)
    graph = undirected_on_host(G, weight)
    L, scale = plain_laplacian(graph.weights), graph.degrees**-0.5
    return scaled(L, scale, scale) if normalized else L


def cost(
    G: Any, f: Any, y: Any, mu: float, normalized: bool = True, *, weight: Weight = "weight"
) -> float:
    """smoothness(f) + mu ‖f - y‖² (4.8, without its ½).

    `consistency` with alpha = 1 / (1 + mu) minimises it, and `laplacian` does if not normalised.

    >>> import networkx as nx
    >>> cost(nx.path_graph(2), [1, 0], [1, 1], mu=3)
    4.0
    """
    check_between("mu", mu, 0)
    graph = undirected_on_host(G, weight)
    f, y = _function(graph, f, "f"), _function(graph, y, "y")
    if f.shape != y.shape:
        raise InputError(f"f has the shape {f.shape}, and y has {y.shape}.")
    return smoothness(graph, f, normalized) + mu * float(((f - y) ** 2).sum())


def _function(graph: AffinityGraph, f: Any, name: str) -> Array:
    if is_table(f):
        f = dict(zip(f.index, f.to_numpy(), strict=True))
    if hasattr(f, "items"):
        f = dict(f.items())
        for node in graph.nodes:
            if node not in f:
                raise InputError(f"{name} has no value at node {node!r}.")
        f = [f[node] for node in graph.nodes]
    try:
        values = np.asarray(f, float)
    except TypeError, ValueError:
        values = np.empty(0)
    if values.ndim not in (1, 2) or len(values) != len(graph):
        raise InputError(f"{name} must hold a number, or a row of them, for {len(graph):,} nodes.")
    if not (finite := np.isfinite(values).reshape(len(graph), -1).all(axis=1)).all():
        raise InputError(f"{name} is not finite at node {graph.nodes[int(finite.argmin())]!r}.")
    return values
