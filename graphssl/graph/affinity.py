"""The checked, read-only graph that every rule and solver works on."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
lazy import networkx as nx

from graphssl._utils.arrays import Array, Sparse, frozen, moved, on_gpu, on_host, sources, zeros
from graphssl._utils.errors import InputError
from graphssl._utils.names import FrozenList, Selection
from graphssl._utils.options import check_between
from graphssl.graph.band import Band
from graphssl.graph.transitions import UNCOMPILED, Transitions
from graphssl.graph.traversal import Traversal, downstream, traverse
lazy from graphssl.kernels.compiled.chunks import product

if TYPE_CHECKING:
    from graphssl.construction.features.scaled import NodeFeatures


class AffinityGraph:
    """Nodes and the nonnegative weights between them.

    `from_networkx`, `from_matrix` and `from_points` check their input and make one. Keep it to
    solve many times on one graph.

    Attributes:
        nodes: The user's node names, in the order of the rows.
        weights: A read-only n x n CSR array. Row i holds the edges that leave node i.
        directed: Whether `weights` may differ from its transpose.
    """

    _out_strengths: Array | None = None  # the `strengths` of the directed graph that this is from

    def __init__(self, nodes: Sequence[Hashable], weights: Sparse, directed: bool) -> None:
        for name in "data", "indices", "indptr":
            setattr(weights, name, frozen(getattr(weights, name)))
        self.nodes = FrozenList(nodes) if type(nodes) is list else nodes
        self.weights, self.directed = weights, directed
        self.fitted: Any = None  # from_points leaves here what places new points

    def __len__(self) -> int:
        return len(self.nodes)

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        return f"<AffinityGraph: {len(self):,} nodes, {self.weights.nnz:,} stored weights, {kind}>"

    def copy(self) -> AffinityGraph:
        """One that shares no memory with the matrix that this one was made from."""
        twin = AffinityGraph(self.nodes, self.weights.copy(), self.directed)
        views_of_weights = "weights", "ends", "_transitions"
        for name in vars(self).keys() - views_of_weights:
            vars(twin)[name] = vars(self)[name]
        return twin

    def __getstate__(self) -> dict[str, Any]:
        stored = "nodes", "weights", "directed", "fitted", "_out_strengths"
        return {name: getattr(self, name) for name in stored}

    @property
    def points(self) -> NodeFeatures | None:
        """The points, on the host, if `from_points` made this graph."""
        points: NodeFeatures | None = None if self.fitted is None else self.fitted.points
        return points

    def without_points(self) -> AffinityGraph:
        """The same edges, as if `from_points` had not made them."""
        return (
            self if self.fitted is None else AffinityGraph(self.nodes, self.weights, self.directed)
        )

    @cached_property
    def band(self) -> Band:
        """The rows that are here: all of them, unless a rule runs `in_bands` on Dask."""
        return Band(slice(0, len(self)), len(self))

    def reweighted(self, weights: Array) -> AffinityGraph:
        """The same edges with other positive weights, one for each of `weights.data`, unchecked."""
        W = self.weights
        matrix = type(W)((weights, W.indices, W.indptr), shape=W.shape)
        graph = AffinityGraph(self.nodes, matrix, self.directed)
        graph.share_structure_of(self)
        return graph

    def among(self, rows: Array) -> AffinityGraph:
        """The graph of these distinct rows alone, in their order."""
        weights = self.band.among(self.weights, rows)
        weights.sort_indices()  # CuPy leaves a row's entries in whatever order its threads finished
        names = self.nodes if len(self) == self.band.size else range(self.band.size)
        return AffinityGraph(Selection(names, on_host(rows)), weights, self.directed)

    @cached_property
    def strengths(self) -> Array:
        """The sum of each row of `weights`."""
        return frozen(self.weights @ (zeros(self.weights.data, self.band.size) + 1))

    @cached_property
    def degrees(self) -> Array:
        """`strengths`, with 1 for a node that no edge leaves, so that it is safe to divide by."""
        return frozen(self.strengths + (self.strengths == 0))

    @cached_property
    def returns(self) -> Array:
        """On an undirected graph, the chance that a walk from each node is back after two steps."""
        W, unit = self.weights, float(self.band.largest(self.degrees.max()))
        inverse = 1 / np.maximum(self.degrees / unit, 1e-150)
        by_column = self.band.by_column(inverse)  # first, so no band waits holding the squares
        squares = type(W)(((W.data / unit) ** 2, W.indices, W.indptr), shape=W.shape)
        return frozen(np.minimum(inverse * (squares @ by_column), 1))

    def walk_shift(self, alpha: float) -> Array:
        """The shift with `L + diag(shift) = (D - alpha W) / alpha`, where D holds `degrees`."""
        check_between("alpha", alpha, 0, 1)
        shift: Array = (1 - alpha) / alpha * self.degrees + (self.strengths == 0)
        return shift

    def average(self, X: Array, out: Array | None = None) -> Array:
        """For each node, the weighted mean of its neighbours' rows of X; 0 if it has none.

        A row-major float32 X is the quickest. Its means are row-major float32 too, are 0 where
        they would be under 1e-30, and go into `out` if that is given. Any other type gives float64.
        """
        X = self.band.by_column(X)
        if X.dtype == np.float32:
            return self._transitions.average(X, out)
        if out is not None:
            raise InputError(f"out is only for a float32 X, and this one is {X.dtype}.")
        if on_gpu(X) or self.weights.nnz * X.shape[1] < UNCOMPILED:
            sums = zeros(X, len(self), X.shape[1])
            np.divide(self.weights @ X, self.degrees[:, None], out=sums)
            return sums
        sums = product(self.weights, X)
        sums /= self.degrees[:, None]
        return sums

    @cached_property
    def _transitions(self) -> Transitions:
        return Transitions(self.weights, self.degrees)

    @property
    def undirected(self) -> AffinityGraph:
        """This graph if it is undirected, and otherwise the one with weights W + Wᵀ."""
        return self._symmetrised if self.directed else self

    @cached_property
    def _symmetrised(self) -> AffinityGraph:
        graph = AffinityGraph(self.nodes, self.weights + self.weights.T.tocsr(), directed=False)
        graph.fitted = self.fitted
        graph._out_strengths = self.strengths
        return graph

    @cached_property
    def out_shares(self) -> Array:
        """The share of each node's strength in W + Wᵀ that is on the edges which leave it.

        `undirected` keeps it. It is 0.5 in a graph that was never directed, and with no edges.
        """
        if self.directed:
            return self.undirected.out_shares
        if self._out_strengths is None:
            return frozen(zeros(self.strengths, len(self)) + 0.5)
        shares = np.minimum(self._out_strengths / self.degrees, 1)
        return frozen(np.where(self.strengths > 0, shares, 0.5))

    @cached_property
    def traversal(self) -> Traversal:
        return self.undirected.traversal if self.directed else traverse(self.weights)

    @cached_property
    def components(self) -> Array:
        """The number of each node's connected component, ignoring direction."""
        if not on_gpu(self.weights):
            return frozen(self.traversal.components)
        from graphssl.kernels.gpu.graphs import components

        return self.undirected.components if self.directed else components(self.weights)

    def component_sums(self, X: Array) -> Array:
        """The sum of the rows of X over each node's component: n x c, or 1 x c if there is one."""
        if self._component_count == 1:
            return np.asarray(self.band.total(X.sum(axis=0, keepdims=True)), like=X)
        sums = [np.bincount(self.components, column, self._component_count) for column in X.T]
        return np.take(self.band.total(np.stack(sums)), self.components, axis=1).T

    def component_maxima(self, values: Array) -> Array:
        """For each node, the largest of some nonnegative values in its component."""
        if self._component_count == 1:
            most = self.band.largest(values.max())
            return np.asarray(zeros(values, len(self)) + most, like=values)
        # Their bits are in the same order, and CuPy's maximum.at would round float64 to float32.
        maxima = zeros(values, self._component_count, dtype=np.uint64)
        np.maximum.at(maxima, self.components, abs(values).view(np.uint64))
        return np.asarray(self.band.largest(maxima).view(float)[self.components], like=values)

    @cached_property
    def _component_count(self) -> int:
        return int(self.band.largest(self.components.max())) + 1

    @property
    def row_numbers(self) -> Array:
        return np.arange(len(self), like=self.strengths)

    @cached_property
    def ends(self) -> tuple[Array, Array]:
        """The rows of the source and of the target of each entry of `weights.data`."""
        return frozen(sources(self.weights)), self.weights.indices

    def share_structure_of(self, other: AffinityGraph) -> None:
        # What depends only on which edges there are holds for any weights on them.
        self.components, self.band = other.components, other.band
        if "traversal" in vars(other):
            self.traversal = other.traversal

    @cached_property
    def uploaded(self) -> AffinityGraph:
        """A copy on the GPU, which stays there for as long as this graph lives."""
        from graphssl.kernels.gpu.card import upload

        return self._moved(upload(self.weights))

    @property
    def on_host(self) -> AffinityGraph:
        """This graph or, if it is on a GPU, a copy that is not."""
        return self._moved(on_host(self.weights)) if on_gpu(self.weights) else self

    def _moved(self, weights: Sparse) -> AffinityGraph:
        """This graph, given its weights on another device."""
        graph = AffinityGraph(self.nodes, weights, self.directed)
        if self._out_strengths is not None:
            graph._out_strengths = moved(self._out_strengths, weights.data)
        graph.fitted = self.fitted
        return graph

    def reach(self, marked: Array) -> Array:
        """Mark the nodes that have a path to a marked node, and so can absorb from it."""
        if self.directed and on_gpu(marked):
            from graphssl.kernels.gpu.graphs import upstream

            return upstream(self.weights, marked)
        if self.directed:
            return downstream(self.weights.T.tocsr(), marked)
        touched = zeros(marked, len(self), dtype=bool)
        touched[self.components[marked]] = True
        return touched[self.components]

    def reach_forward(self, marked: Array) -> Array:
        """Mark the nodes that a marked node has a path to, and so can push to."""
        if not self.directed:
            return self.reach(marked)
        return AffinityGraph(self.nodes, self.weights.T.tocsr(), directed=True).reach(marked)

    def to_networkx(self) -> Any:
        """An ordinary Graph or DiGraph with the same nodes, and the attribute "weight"."""
        W = on_host(self.weights)
        rows = sources(W)
        once = slice(None) if self.directed else rows <= W.indices
        name = self.nodes.__getitem__
        G = nx.DiGraph() if self.directed else nx.Graph()
        G.add_nodes_from(self.nodes)
        ends = map(name, rows[once].tolist()), map(name, W.indices[once].tolist())
        G.add_weighted_edges_from(zip(*ends, W.data[once].tolist(), strict=True))
        return G
