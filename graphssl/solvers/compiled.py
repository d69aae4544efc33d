"""The operator for large graphs: fused numba kernels on all cores."""

from collections.abc import Callable
from typing import Any

import numpy as np

from graphssl._utils.arrays import Array, Sparse, frozen, parts
from graphssl._utils.names import Selection
from graphssl._utils.threads import in_parallel
from graphssl.graph.affinity import AffinityGraph
from graphssl.kernels.compiled import kernels
from graphssl.kernels.compiled.chunks import WIDTH, chunk_starts, csr_arrays, on_chunks
from graphssl.solvers.operator import Multiplier, Operator
from graphssl.solvers.system import System

CACHE = 2**19  # bytes of a block that stay near a core
NEARBY = 2048  # rows that may change places without leaving the cache


class CompiledOperator(Operator):
    def __init__(self, system: System) -> None:
        super().__init__(system)
        W = system.graph.weights
        self.order = _order(system.graph)
        self.place = np.arange(len(system.graph), dtype=np.uint32)
        if self.order is not None:
            self.place[self.order] = self.place.copy()
            W = W[self.order]
            W.indices = self.place[W.indices].view(np.int32)
        self.mass = self.gain = self.ordered(self.mass)
        self.weights = W
        self.matrix = *csr_arrays(W), *map(self.ordered, (system.shift, system.inverse)), self.mass
        self.cuts = chunk_starts(W)
        self.entries = W.nnz
        self.span = min(2 * system.graph.traversal.bandwidth, len(system.graph))

    @property
    def ordered_graph(self) -> AffinityGraph:
        graph = self.system.graph
        if self.order is None:
            return graph
        # Transposing is the quickest way to sort the rows of a symmetric matrix.
        return AffinityGraph(Selection(graph.nodes, self.order), self.weights.T.tocsr(), False)

    def multiplier(self, M: Sparse, diagonal: Array | None = None) -> Multiplier:
        cuts, matrix = (
            chunk_starts(M),
            (*csr_arrays(M), np.empty(0) if diagonal is None else diagonal),
        )

        def multiply(X: Array, Y: Array, keep: float) -> None:
            on_chunks(kernels.multiply, cuts, M.nnz, X.shape[1], *matrix, X, Y, keep)

        return multiply

    def ordered(self, values: Array) -> Array:
        return frozen(np.ascontiguousarray(values if self.order is None else values[self.order]))

    def in_graph_order(self, values: Array) -> Array:
        return np.take(values, self.place, axis=0)

    def measure_by(self, gain: Array) -> None:
        self.gain = self.ordered(gain)

    def panels(self, columns: int) -> list[slice]:
        return parts(columns, WIDTH)

    def pack(self, columns: Array) -> Array:
        n, count = columns.shape
        block = np.zeros((n, count + count % 2))
        self._by_rows(kernels.pack, np.ascontiguousarray(columns.T), block)
        return block

    def unpack(self, columns: Array, sign: float, block: Array) -> None:
        self._by_rows(kernels.unpack, columns.T, sign, block)

    def row_peaks(self, block: Array) -> Array:
        peaks = np.empty(len(block))
        self._by_rows(kernels.row_peaks, peaks, block)
        return peaks

    def _by_rows(self, kernel: Callable[..., None], *arguments: Any) -> None:
        n, size = len(self.place), 2 * arguments[-1].size
        in_parallel(lambda a, b: kernel(a, b, self.place, *arguments), n, size)

    def _run(self, kernel: Callable[..., None], size: int, width: int, *arguments: object) -> None:
        on_chunks(kernel, self.cuts, size, width, *arguments)

    def _sums(self, block: Array) -> Array:
        return np.empty((len(self.cuts) - 1, block.shape[1]))

    def product(self, P: Array, Q: Array, T: Array) -> Array:
        sums, width = self._sums(P), P.shape[1]
        uncached = 8 * width * self.span > CACHE
        self._run(kernels.product, self.entries, width, sums, *self.matrix, P, Q, T, uncached)
        return np.asarray(sums.sum(axis=0))

    def exact_product(self, P: Array, Q: Array) -> None:
        self.product(P, Q, P)

    def subtract(self, R: Array, a: Array, Q: Array) -> tuple[Array, Array]:
        sums, peaks = self._sums(R), self._sums(R)
        self._run(kernels.subtract, *R.shape, sums, peaks, self.mass, self.gain, R, a, Q)
        return sums.sum(axis=0), peaks.max(axis=0)

    def advance(self, X: Array, a: Array, P: Array, b: Array, R: Array) -> None:
        self._run(kernels.advance, *X.shape, X, a, P, b, R)

    def dot(self, X: Array, Y: Array) -> Array:
        sums = self._sums(X)
        self._run(kernels.dot, *X.shape, sums, self.mass, X, Y)
        return np.asarray(sums.sum(axis=0))


def _order(graph: AffinityGraph) -> Array | None:
    """Neighbours close together for the cache, and equal degrees for the branch predictor.

    None where the copy would not pay: a large graph that no order makes local.
    """
    order, n = graph.traversal.order, len(graph)
    if graph.weights.nnz > 2**20 and graph.traversal.bandwidth > n / 10:
        return None
    degrees = np.minimum(np.diff(graph.weights.indptr)[order], 63)
    key = np.arange(n) // NEARBY * 64 + 63 - degrees
    return np.asarray(order[np.argsort(key.astype(np.min_scalar_type(key.max())), kind="stable")])
