"""A result and a hierarchy, drawn on their graph."""

from collections.abc import Mapping
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib import colormaps, pyplot
from matplotlib.lines import Line2D

from graphssl._utils.arrays import Array, on_host, sources
from graphssl._utils.errors import InputError
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.inputs import as_graph
from graphssl.inference.labelling import Labelling
from graphssl.inference.result import Result
from graphssl.multilevel.hierarchy import Hierarchy
from graphssl.plot.layouts import layout

# No pale ones, which mean doubt, and no grey, which means no class.
COLOURS = np.vstack([colormaps["tab10"]([*range(7), 8, 9]), colormaps["tab20b"](range(0, 20, 4))])
GREY, DARK = (0.7, 0.7, 0.7, 1.0), (0.25, 0.25, 0.25, 1.0)
MOST_EDGES = 30_000  # that are drawn; more would only be a darker haze


def result(found: Labelling, G: Any = None, *, pos: Any = None, ax: Any = None) -> Any:
    """Nodes in their classes' colours, paler the less sure, with a ring around each given label.

    Args:
        found: What `classify` or `cluster` returned.
        G: The graph. A `Result` knows its own.
        pos: A mapping from node to (x, y), or an n x 2 array. By default, `layout(G)`.
    """
    if G is None and not isinstance(found, Result):
        raise InputError("Give the graph too: only classify's result knows its own.")
    graph = found.graph if G is None else as_graph(G, "weight", False)  # type: ignore[attr-defined]
    if list(graph.nodes) != list(found.nodes):
        raise InputError("The graph's nodes are not the result's, in the same order.")
    places, ax = (
        _places(graph, pos),
        ax or pyplot.figure(figsize=(8, 6), layout="constrained").gca(),
    )
    columns, c = on_host(found.columns), len(found.classes)
    counts = np.bincount(columns[columns >= 0], minlength=c)
    shown = np.sort(np.argsort(-counts, kind="stable")[: len(COLOURS)])
    palette: Array = np.array([*[DARK] * c, GREY])
    palette[shown] = COLOURS[: len(shown)]
    colours = palette[columns]
    doubt = np.clip((1 - on_host(found.confidence)) * c / max(c - 1, 1), 0, 1) * (columns >= 0)
    colours[:, :3] += 0.8 * doubt[:, None] * (1 - colours[:, :3])
    size = _draw(ax, graph, places, colours)

    keys = [_key(str(found.classes[j]), palette[j]) for j in shown]
    keys += [_key(f"{c - len(shown):,} other classes", DARK)] * (c > len(shown))
    keys += [_key("no class", GREY)] * bool((columns < 0).any())
    if isinstance(found, Result):
        rows = on_host(found.given)
        ring = min(max(2.5 * size, 30), max(20_000 / len(rows), size))
        ax.scatter(
            *places[rows].T,
            ring,
            palette[columns[rows]],
            edgecolors="k",
            linewidths=min(ring / 30, 1.2),
            zorder=3,
        )
        keys.append(_key("given label", "white", "black"))
    _add_legend(ax, keys)
    return ax


def _add_legend(ax: Any, keys: list[Line2D]) -> None:
    """Beside the drawing if the figure makes room for it, and otherwise over a corner."""
    names = [fill(str(key.get_label())[1:], 30, max_lines=3, placeholder="…") for key in keys]
    place: dict[str, Any] = {"loc": "upper right"}
    if ax.get_figure(root=True).get_layout_engine():
        place = {"loc": "center left", "bbox_to_anchor": (1, 0.5), "frameon": False}
        # Were the axes to shrink to the drawing's shape, the layout would misjudge that room.
        if len(ax.get_shared_x_axes().get_siblings(ax)) == 1:  # shared limits cannot give way
            ax.set_adjustable("datalim")
    for text in ax.legend(keys, names, title="Paler is less sure", **place).get_texts():
        text.set_parse_math(False)  # a class's name is text, even with a $ in it


def hierarchy(levels: Hierarchy, *, pos: Any = None) -> Any:
    """One panel a level, with the nodes that go on to the next in colour. It returns the figure."""
    places, count = _places(levels.graphs[0], pos), len(levels.graphs)
    across = min(count, 4)
    down = -(-count // across)
    figure = pyplot.figure(figsize=(3.6 * across, 3.8 * down), layout="constrained")
    axes = figure.subplots(down, across, squeeze=False, sharex=True, sharey=True).ravel()
    for ax in axes:
        ax.set_axis_off()
    for level, (ax, graph) in enumerate(zip(axes, levels.graphs, strict=False)):
        kept = levels.coarse[level] if level < count - 1 else np.ones(len(graph), bool)
        _draw(ax, graph, places, np.where(kept[:, None], COLOURS[0], GREY), area=0.3)
        ax.set_title(f"Level {level}: {len(graph):,} nodes")
        places = places[kept]
    return figure


def _places(graph: AffinityGraph, pos: Any) -> Array:
    if pos is None:
        return layout(graph)
    if isinstance(pos, Mapping) and (lacking := [node for node in graph.nodes if node not in pos]):
        raise InputError(f"pos has no place for node {lacking[0]!r}.")
    places = np.array(
        [pos[node] for node in graph.nodes] if isinstance(pos, Mapping) else pos, float
    )
    if places.shape != (len(graph), 2):
        raise InputError(f"pos must have the shape {(len(graph), 2)}, not {places.shape}.")
    return places


def _draw(ax: Any, graph: AffinityGraph, places: Array, colours: Array, area: float = 1) -> float:
    """Edges and nodes, which shrink as they grow in number. It returns the nodes' size."""
    W, rng = on_host(graph.undirected.weights), np.random.default_rng(0)
    ends = np.stack([sources(W), W.indices], axis=1)
    ends = ends[ends[:, 0] < ends[:, 1]]
    ends = ends[rng.permutation(len(ends))[:MOST_EDGES]]
    lines = np.concatenate([places[ends], np.full((len(ends), 1, 2), np.nan)], axis=1).reshape(
        -1, 2
    )
    many, faint = len(graph) > 2000, min(1, (300 / max(len(ends), 1)) ** 0.4)
    ax.plot(
        *lines.T,
        color="0.55",
        linewidth=0.7 * faint,
        alpha=0.3 + 0.4 * faint,
        zorder=1,
        rasterized=many,
    )
    size, order = (
        float(np.clip(area * 30_000 / len(graph), 1.5, 110 * area)),
        rng.permutation(len(graph)),
    )
    ax.scatter(*places[order].T, size, colours[order], linewidths=0, zorder=2, rasterized=many)
    ax.set_aspect("equal")
    ax.set_axis_off()
    return size


def _key(name: str, face: Any, edge: str = "none") -> Line2D:
    return Line2D(
        [],
        [],
        marker="o",
        linestyle="",
        markerfacecolor=face,
        markeredgecolor=edge,
        label=" " + name,
    )
