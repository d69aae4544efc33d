"""Hitting and commute times. They are 0 from a node to itself, and infinite between components."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np
from scipy.sparse import eye_array

from graphssl._utils.arrays import Array, parts, scaled
from graphssl._utils.options import check_flag
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.inputs import undirected_on_host
from graphssl.walks.entries import chosen, inverse, require_square, solved_entries, steps_to, units
from graphssl.walks.lazy import check_laziness, shares, volumes


def hitting_times(
    G: Any,
    alpha: float = 1.0,
    normalized: bool = False,
    *,
    nodes: Iterable[Hashable] | None = None,
    pairs: Iterable[tuple[Hashable, Hashable]] | None = None,
    weight: Hashable | None = "weight",
) -> Array:
    """H[i, j]: the expected steps of the lazy walk from i until it first reaches j.

    Args:
        G: As for `classify`.
        alpha: The probability of moving at each step. 1 is the ordinary walk.
        normalized: Multiply by √(π_i π_j) (3.6).
        nodes: Only among these m nodes, as an m x m array. It needs no dense inverse.
        pairs: Only for these (i, j), as a vector. It needs no dense inverse.
        weight: The edge attribute that holds the weights.

    >>> import networkx as nx
    >>> hitting_times(nx.path_graph(3)).round(6).tolist()
    [[0.0, 1.0, 4.0], [3.0, 0.0, 3.0], [4.0, 1.0, 0.0]]
    """
    check_laziness(alpha)
    check_flag("normalized", normalized)
    graph = undirected_on_host(G, weight)
    if nodes is None and pairs is None:
        return _all_pairs(graph, alpha, normalized, both_ways=False)
    i, j = chosen(graph, nodes, pairs)
    part, pi = graph.components, shares(graph)

    def source(targets: Array) -> Array:  # L x = e_j - π has H[i, j] = vol (x_j - x_i)
        return np.asarray(
            units(len(graph), targets) - pi[:, None] * (part[:, None] == part[targets])
        )

    return _drop(graph, source, j, j, i, alpha, normalized, both_ways=False)


def commute_times(
    G: Any,
    alpha: float = 1.0,
    normalized: bool = False,
    *,
    nodes: Iterable[Hashable] | None = None,
    pairs: Iterable[tuple[Hashable, Hashable]] | None = None,
    weight: Hashable | None = "weight",
) -> Array:
    """C = H + Hᵀ: the expected steps there and back, which is vol / alpha times the resistance.

    The arguments are those of `hitting_times`; `normalized` gives (3.7).

    >>> import networkx as nx
    >>> commute_times(nx.path_graph(3), alpha=0.5, pairs=[(0, 2)]).round(6).tolist()
    [16.0]
    """
    check_laziness(alpha)
    check_flag("normalized", normalized)
    graph = undirected_on_host(G, weight)
    if nodes is None and pairs is None:
        return _all_pairs(graph, alpha, normalized, both_ways=True)
    if pairs is None:
        H = hitting_times(graph, alpha, normalized, nodes=nodes)
        return np.asarray(H + H.T)
    i, j = chosen(graph, nodes, pairs)
    n, part = len(graph), graph.components

    def current(keys: Array) -> Array:  # a unit of it, from one node of a pair to the other
        a, b = np.divmod(keys, n)
        return np.asarray((units(n, a) - units(n, b)) * (part[a] == part[b]))

    return _drop(graph, current, i * n + j, i, j, alpha, normalized, both_ways=True)


def _drop(
    graph: AffinityGraph,
    right_side: Callable[[Array], Array],
    keys: Array,
    high: Array,
    low: Array,
    alpha: float,
    normalized: bool,
    both_ways: bool,
) -> Array:
    """vol / alpha times the fall in potential from `high` to `low`."""
    x, errors = solved_entries(graph, right_side, 0.0, keys, np.stack([high, low]))
    drop, joined = x[0] - x[1], graph.components[high] == graph.components[low]
    times = volumes(graph)[high] * drop
    # Beside nodes of tiny degree, the drop is a small difference of large potentials.
    lost = joined & (high != low) & ~(errors.sum(axis=0) < 1e-5 * drop)
    times[lost] = steps_to(graph, low[lost], high[lost])
    if both_ways:
        times[lost] += steps_to(graph, high[lost], low[lost])
    times /= alpha
    if normalized:
        root = np.sqrt(shares(graph))
        times *= root[high] * root[low]
    return np.where(joined, times, np.inf)


def _all_pairs(graph: AffinityGraph, alpha: float, normalized: bool, both_ways: bool) -> Array:
    """From K, the inverse of L with each component's heaviest node held at 0."""
    n, part, pi = len(graph), graph.components, shares(graph)
    require_square(n)
    order = np.lexsort((-graph.degrees, part))
    scale = graph.degrees**-0.5
    scale[order[np.unique(part[order], return_index=True)[1]]] = 0
    K = inverse(eye_array(n) - scaled(graph.weights, scale, scale))

    left, root = scale * volumes(graph) / alpha, np.sqrt(pi)
    own, mean = K.diagonal() * left * scale, left * (K @ (scale * pi))
    for rows in parts(n, 2**15 // n):  # in place, while the rows are in the cache
        block = K[rows]
        block *= -(1 + both_ways) * left[rows, None]
        block *= scale
        block += own if both_ways else own - mean
        block += (own if both_ways else mean)[rows, None]
        if part.max() > 0:
            block[part[rows, None] != part] = np.inf
    if not both_ways:
        np.fill_diagonal(K, np.inf)
        i, j = np.nonzero(1e-9 * own > K)  # a small difference of large terms
        K[i, j] = steps_to(graph, i, j) / alpha
    np.fill_diagonal(K, 0)
    if normalized:
        K *= root
        K *= root[:, None]
    return K
