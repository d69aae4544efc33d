"""The cases on which properties are tried. Each function returns the batches for some property."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import networkx as nx
import numpy as np
from hypothesis import strategies as st

from graphssl.plugin.declarations import Direction
from graphssl.plugin.wrapper import Plugin
from graphssl.testing.case import Case, LargeCase
from graphssl.testing.shapes import Cycle, Mesh, Path, Shape, Stars
from graphssl.testing.strategies import long_paths, meshes, point_sets, problems, unequal_stars

# A large case counts as this many small ones, since it takes about that much longer.
LARGE_CASE_COST = 10
# On a path, the scores of a walk with alpha = 0.9 underflow about 1,600 nodes from the labels.
LONGEST_PATH = 2000


@dataclass(frozen=True)
class Batch:
    """Some cases that are always tried, and then `count` that Hypothesis draws."""

    fixed: Sequence[Case]
    strategy: st.SearchStrategy[Case]
    count: int


def small(plugin: Plugin, examples: int) -> list[Batch]:
    """Irregular graphs of up to 10 nodes."""
    return [Batch([], _small_cases(plugin.kind, _has_features(plugin)), examples)]


def small_without_features(plugin: Plugin, examples: int) -> list[Batch]:
    """As `small`, after one graph on which no two degrees and no two class sizes are equal."""
    G = nx.empty_graph(4)
    G.add_weighted_edges_from([(0, 1, 1.0), (1, 2, 2.0), (2, 3, 4.0)])
    uneven = Case(G, {0: "a", 1: "a", 3: "b"}, order=[2, 0, 3, 1])
    return [Batch([uneven], _small_cases(plugin.kind, has_features=False), examples)]


def large(plugin: Plugin, examples: int) -> list[Batch]:
    """Long paths, unequal stars and meshes, after a hard one of each and a much-labelled ring."""
    both_at_one_end = {0: "a", 1: "b"}
    hard: list[tuple[Shape, dict[int, str]]] = [
        (Path(LONGEST_PATH), both_at_one_end),
        (Stars(5, 500), {1: "a", 7: "b"}),  # a leaf of each star
        (Mesh(20, 20), {0: "a", 19: "b", 380: "c"}),  # three corners
        (Cycle(120), _random_labels(40, nodes=120)),
    ]
    if plugin.direction is not Direction.BOTH:
        pushes = plugin.direction is Direction.FORWARD
        hard.append((Path(LONGEST_PATH, "up" if pushes else "down"), both_at_one_end))
    has_features = _has_features(plugin)
    fixed = [LargeCase.of(shape.graph(), labels, has_features) for shape, labels in hard]

    shapes = st.one_of(long_paths(directed=None), unequal_stars(), meshes())
    drawn = problems(on=shapes).map(lambda problem: LargeCase.of(*problem, has_features))
    return [Batch(fixed, drawn, examples // LARGE_CASE_COST)]


def small_and_large(plugin: Plugin, examples: int) -> list[Batch]:
    """Half of the usual number of each."""
    half = (examples + 1) // 2
    return small(plugin, half) + large(plugin, half)


def twin_chains(plugin: Plugin, examples: int) -> list[Batch]:
    """Two equal directed chains, with a label part of the way along each.

    The two labels point to each other, so that one component has both classes::

        0 -> 1 (a) -> 2
             ^ v
        3 -> 4 (b) -> 5

    Exchanging the classes then changes no sum over the graph, and the features are all equal. So
    a node's scores change only if a label reaches it along the edges.
    """

    def case(before: int, after: int) -> Case:
        length = before + 1 + after
        chain = nx.path_graph(length, nx.DiGraph)
        G = nx.disjoint_union(chain, chain)
        a, b = before, length + before
        G.add_edges_from([(a, b), (b, a)])
        X = np.ones((len(G), 1)) if _has_features(plugin) else None
        return _UnshrinkableCase(G, {a: "a", b: "b"}, list(G), X)

    side = st.integers(1, 3)
    return [Batch([], st.builds(case, side, side), examples)]


class _UnshrinkableCase(Case):
    """A case that would lose its symmetry with any node or edge."""

    def smaller(self) -> Iterator[Case]:
        return iter(())


def _random_labels(count: int, nodes: int) -> dict[int, str]:
    """Of three classes, and the same every time."""
    rng = np.random.default_rng(0)
    labelled = np.sort(rng.choice(nodes, count, replace=False))
    return dict(zip(labelled.tolist(), rng.choice(list("abc"), count).tolist(), strict=True))


def _has_features(plugin: Plugin) -> bool:
    return plugin.kind == "weighting" or plugin.takes("features")


@st.composite
def _small_cases(draw: st.DrawFn, kind: str, has_features: bool) -> Case:
    directed = None if kind in ("weighting", "propagation") else False
    classes = 5 if kind == "propagation" else 3
    G, labels = draw(problems(classes=classes, directed=directed))
    X = draw(point_sets(size=len(G))) if has_features else None
    order = draw(st.permutations(list(G)))
    return Case(G, labels, list(order), X)
