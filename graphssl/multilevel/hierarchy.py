"""A graph at ever coarser levels."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from graphssl._utils.arrays import Array, Sparse
from graphssl._utils.errors import InputError
from graphssl._utils.names import FrozenList, Selection
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.inputs import undirected_on_host
from graphssl.graph.nodes import check_one_order
from graphssl.labels.nodes import rows_of
from graphssl.multilevel.scheme import Scheme, laplacian, product, project
from graphssl.plugin.registry import NameOrFunction

SHRINK = 0.9  # the most of its removable nodes that a level may pass on
FILL = 3  # the most that all levels' weights may be, over the first's
SAMPLE = 200  # coarse nodes


class Hierarchy:
    """Graphs over the user's own node names, finest first.

    Attributes:
        graphs: The AffinityGraphs.
        interpolations: The matrices P: `f[level] = P[level] @ f[level + 1]`.
        laplacians: The Galerkin operators PᵀLP. Unlike the graphs they may have negative weights.
        coarse: For each interpolation, the mask of the nodes that go on.
        stopped: Why there is no further level.
    """

    def __init__(self, graph: AffinityGraph, keep: Array, scheme: Scheme, enough: int = 0) -> None:
        self.graphs, self.laplacians = [graph], [laplacian(graph.weights)]
        self.interpolations: list[Sparse] = []
        self.coarse: list[Array] = []
        self.products: list[Sparse] = []  # L P, which the preconditioner needs too
        while not (reason := self._extend(keep, scheme, enough)):
            keep = keep[self.coarse[-1]]
        self.stopped = reason

    def _extend(self, keep: Array, scheme: Scheme, enough: int) -> str:
        """Add a level, or say why not."""
        graph, level = self.graphs[-1], len(self.interpolations)
        W, first = graph.weights, self.graphs[0].weights.nnz
        removable = ~keep & (graph.strengths > 0)
        if level == scheme.levels:
            return "that is the number of levels asked for"
        if not removable.any() or (scheme.levels is None and level and removable.sum() <= enough):
            return "few or no nodes are left to remove"
        split = scheme.split(graph, keep, level)
        if split.coarse[removable].mean() > SHRINK:
            return "the next level would hardly shrink"

        P = scheme.interpolate(graph, split, level)
        fills = "the next level would have too many edges"
        room = FILL * first - sum(g.weights.nnz for g in self.graphs)
        if P.shape[1] > SAMPLE:  # find out from a sample, before the time and memory are spent
            sample = P[:, np.random.default_rng(0).choice(P.shape[1], SAMPLE, replace=False)]
            if (sample.T.tocsr() @ W @ P).nnz / SAMPLE * P.shape[1] > 1.5 * room + P.shape[1]:
                return fills
        LP = product(self.laplacians[-1], P)
        galerkin = laplacian(-project(P, LP))
        weights = scheme.weights(W, P, galerkin)
        if weights.nnz > room:
            return fills
        self.graphs.append(AffinityGraph(Selection(graph.nodes, split.coarse), weights, False))
        self.laplacians.append(galerkin)
        self.interpolations.append(P)
        self.coarse.append(split.coarse)
        self.products.append(LP)
        return ""

    @property
    def complexity(self) -> float:
        """The stored weights of all levels, over those of the first."""
        return max(sum(g.weights.nnz for g in self.graphs), 1) / max(self.graphs[0].weights.nnz, 1)

    def __repr__(self) -> str:
        rows = [f"{k:>7}{len(g):>13,}{g.weights.nnz // 2:>15,}" for k, g in enumerate(self.graphs)]
        title = f"Hierarchy: {len(rows)} graphs, complexity {self.complexity:.2f}"
        header = f"{'level':>7}{'nodes':>13}{'edges':>15}"
        return "\n".join([title, header, *rows, f"  It stops because {self.stopped}."])


def coarsen(
    G: Any,
    keep: Iterable[Hashable] = (),
    *,
    coarsening: NameOrFunction = "strong_influence",
    interpolation: NameOrFunction = "weighted_average",
    coarse_weights: str = "galerkin",
    levels: int | None = None,
    weight: Hashable | None = "weight",
    **options: Any,
) -> Hierarchy:
    """Coarsen a graph level by level (Zhang and Wang, section 3.1).

    Args:
        G: As for `classify`. A directed graph counts as W + Wᵀ.
        keep: Nodes that survive to the top: a collection, a mask in node order, or a mapping.
        coarsening: A coarsening plugin's name, or a function.
        interpolation: An interpolation plugin's name, or a function.
        coarse_weights: "galerkin" for theorem 1, or "iterated" for equation 9.
        levels: The most times to coarsen. It also stops when a level hardly shrinks, or fills in.
        weight: The edge attribute that holds the weights.
        **options: The two plugins' own, such as `delta` and `truncate`.

    >>> import networkx as nx
    >>> hierarchy = coarsen(nx.path_graph("abcdefg"), keep=["a", "g"], levels=2)
    >>> [graph.nodes for graph in hierarchy.graphs[1:]]
    [['a', 'c', 'e', 'g'], ['a', 'g']]
    """
    scheme = Scheme(coarsening, interpolation, coarse_weights, levels, options)
    if hasattr(keep, "iloc"):
        raise InputError("keep is a Series or a table. Pass its .index or its .values.")
    if isinstance(keep, str) or not isinstance(keep, Iterable):
        raise InputError(f"keep must be a collection of nodes, such as [{keep!r}].")
    given = undirected_on_host(G, weight)
    graph = AffinityGraph(given.nodes, given.weights.copy(), directed=False)
    kept = np.zeros(len(graph), bool)
    names = list(keep.keys() if hasattr(keep, "keys") else keep)
    if len(names) == len(graph) and all(isinstance(name, bool | np.bool_) for name in names):
        check_one_order(graph.nodes, "keep", "Pass the nodes to keep, in place of a mask.")
        kept[:] = names
    else:
        kept[rows_of(list(dict.fromkeys(names)), graph.nodes, "kept")] = True
    hierarchy = Hierarchy(graph, kept, scheme)
    for level in hierarchy.graphs[1:]:
        level.nodes = FrozenList(level.nodes)
    return hierarchy
