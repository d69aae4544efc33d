"""Hypothesis strategies. They shrink towards few nodes and edges, and small whole numbers."""

from typing import Any

import networkx as nx
import numpy as np
from hypothesis import note, strategies as st

from graphssl._utils.arrays import Array


@st.composite
def graphs(
    draw: st.DrawFn,
    *,
    directed: bool | None = None,
    connected: bool = False,
    self_loops: bool = True,
    decades: float = 6,
    max_nodes: int = 10,
) -> Any:
    """NetworkX graphs on the nodes 0 to n - 1, with hubs, self-loops and isolated nodes.

    Args:
        directed: None for either.
        connected: Only connected ones, ignoring direction.
        self_loops: Allow them. `classify` drops them by default, and so must a formula beside it.
        decades: The weights lie between 10 ** -decades and 10 ** decades.
        max_nodes: The most nodes.
    """
    n = draw(st.integers(2, max_nodes))
    directed = draw(st.booleans()) if directed is None else directed
    G = nx.empty_graph(n, nx.DiGraph if directed else nx.Graph)
    node = st.integers(0, n - 1)
    weight = st.one_of(
        st.just(1.0),
        st.integers(2, 5).map(float),
        st.integers(-100, 100).map(lambda step: float(f"{10 ** (decades * step / 100):.3g}")),
    )
    if connected or draw(st.booleans()):  # or labels would seldom meet
        tree = [(i, draw(st.integers(0, i - 1)), draw(weight)) for i in range(1, n)]
        G.add_weighted_edges_from(tree)
    G.add_weighted_edges_from(draw(st.lists(st.tuples(node, node, weight), max_size=3 * n)))
    if draw(st.integers(0, 3)) == 3:
        G.add_weighted_edges_from((0, leaf, draw(weight)) for leaf in range(1, n))
    if not self_loops:
        G.remove_edges_from(list(nx.selfloop_edges(G)))
    note(f"A {type(G).__name__} of {n} nodes, with the edges {list(G.edges(data='weight'))}")
    return G


@st.composite
def point_sets(
    draw: st.DrawFn, *, size: int | None = None, max_points: int = 12, max_dimensions: int = 4
) -> Array:
    """Arrays with one row a point, at scales from 1e-6 to 1e6, often with duplicates."""
    n = draw(st.integers(2, max_points)) if size is None else size
    d = draw(st.integers(1, max_dimensions))
    number = st.one_of(st.integers(-3, 3), st.integers(-9999, 9999).map(lambda x: x / 1000))
    rows: list[list[float]] = []
    for _ in range(n):
        copy = rows and draw(st.integers(0, 4)) == 4
        rows.append(
            draw(st.sampled_from(rows) if copy else st.lists(number, min_size=d, max_size=d))
        )
    return np.asarray(np.array(rows, float) * draw(st.sampled_from([1.0, 1e-6, 1e6])))


@st.composite
def problems(draw: st.DrawFn, /, *, classes: int = 3, **options: Any) -> tuple[Any, dict[int, str]]:
    """A graph, by the options of `graphs`, and a few labels of up to `classes` of "a", "b", ..."""
    G = draw(graphs(**options))
    count = min(draw(st.sampled_from([*range(2, classes + 1), 2, 1])), classes)
    names = [chr(ord("a") + k) for k in range(count)]
    names += draw(st.lists(st.sampled_from(names), max_size=2))
    return G, dict(zip(draw(st.permutations(list(G))), names, strict=False))
