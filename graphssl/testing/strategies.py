"""Hypothesis strategies. They shrink towards few nodes and edges, and small whole numbers."""

from typing import Any, Literal

import networkx as nx
import numpy as np
from hypothesis import note, strategies as st

from graphssl._utils.arrays import Array
from graphssl._utils.errors import InputError, listing
from graphssl._utils.options import check_count
from graphssl.testing.shapes import Mesh, Path, Shape, Stars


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
    # Random edges alone would seldom join two labels, so half of the graphs start from a tree.
    if connected or draw(st.booleans()):
        tree = [(i, draw(st.integers(0, i - 1)), draw(weight)) for i in range(1, n)]
        G.add_weighted_edges_from(tree)
    G.add_weighted_edges_from(draw(st.lists(st.tuples(node, node, weight), max_size=3 * n)))
    has_hub = draw(st.integers(0, 3)) == 3
    if has_hub:
        G.add_weighted_edges_from((0, leaf, draw(weight)) for leaf in range(1, n))
    if not self_loops:
        G.remove_edges_from(list(nx.selfloop_edges(G)))
    note(f"A {type(G).__name__} of {n} nodes, with the edges {list(G.edges(data='weight'))}")
    return G


@st.composite
def long_paths(draw: st.DrawFn, *, directed: bool | None = False, max_nodes: int = 2000) -> Any:
    """Paths with weights of 1, on which scores fall exponentially with distance from the labels.

    Args:
        directed: None for either. All the edges of a directed path point the same way.
        max_nodes: The most nodes.
    """
    check_count("max_nodes", max_nodes, 2)
    nodes = draw(st.integers(2, max_nodes))
    directed = draw(st.booleans()) if directed is None else directed
    ways: list[Literal["up", "down"]] = ["up", "down"]
    pointing = draw(st.sampled_from(ways)) if directed else None
    return _noted_graph(Path(nodes, pointing))


@st.composite
def unequal_stars(draw: st.DrawFn, *, max_leaves: int = 500) -> Any:
    """A star of up to 5 leaves and a larger one, with their hubs joined and weights of 1.

    Args:
        max_leaves: The most leaves of the larger star.
    """
    check_count("max_leaves", max_leaves, 2)
    few = draw(st.integers(1, min(5, max_leaves - 1)))
    many = draw(st.integers(few + 1, max_leaves))
    return _noted_graph(Stars(few, many))


@st.composite
def meshes(draw: st.DrawFn, *, max_side: int = 25) -> Any:
    """Rectangular grids with weights of 1, numbered row by row. Their symmetry makes many ties.

    Args:
        max_side: The most nodes in a row or in a column.
    """
    check_count("max_side", max_side, 2)
    side = st.integers(2, max_side)
    return _noted_graph(Mesh(draw(side), draw(side)))


def _noted_graph(shape: Shape) -> Any:
    note(shape.code())
    return shape.graph()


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
        is_copy = bool(rows) and draw(st.integers(0, 4)) == 4
        row = st.sampled_from(rows) if is_copy else st.lists(number, min_size=d, max_size=d)
        rows.append(draw(row))
    scale = draw(st.sampled_from([1.0, 1e-6, 1e6]))
    return np.asarray(np.array(rows, float) * scale)


@st.composite
def problems(
    draw: st.DrawFn,
    /,
    *,
    on: st.SearchStrategy[Any] | None = None,
    classes: int = 3,
    **options: Any,
) -> tuple[Any, dict[int, str]]:
    """Pairs of a graph and a few labels, whose classes are "a", "b", ...

    Args:
        on: A strategy for the graph, such as `long_paths()`. The default is `graphs(**options)`.
        classes: The most classes.
        **options: Those of `graphs`.
    """
    if on is not None and options:
        raise InputError(f"With on=, give {listing(options)} to the graph's own strategy.")
    G = draw(graphs(**options) if on is None else on)
    # Hypothesis shrinks towards the first choice, and two classes tell more than one does.
    counts = [*range(2, classes + 1), 2, 1]
    count = min(draw(st.sampled_from(counts)), classes)
    names = [chr(ord("a") + k) for k in range(count)]
    names += draw(st.lists(st.sampled_from(names), max_size=2))
    if on is None:
        nodes = draw(st.permutations(list(G)))
    else:  # a permutation of thousands of nodes is more than Hypothesis can draw
        unlabelled = list(G)
        nodes = []
        for _ in names[: len(G)]:
            position = draw(st.integers(0, len(unlabelled) - 1))
            nodes.append(unlabelled.pop(position))
    return G, dict(zip(nodes, names, strict=False))
