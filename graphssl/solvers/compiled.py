"""The operator for large graphs: fused numba kernels on all cores."""

from collections.abc import Callable
from typing import Any

import numpy as np

from graphssl._utils.arrays import Array, Sparse, frozen
from graphssl._utils.threads import in_parallel
from graphssl.graph.affinity import AffinityGraph
from graphssl.kernels.compiled import kernels
from graphssl.kernels.compiled.chunks import (
    chunk_starts,
    column_groups,
    csr_arrays,
    empty_block,
    on_chunks,
)
from graphssl.solvers.operator import Multiplier, Operator
from graphssl.solvers.ordering import Ordering
from graphssl.solvers.system import System

CACHE = 2**19  # bytes of a block that stay near a core
SHARED_STEPS = 200_000  # nodes, from which threads do better to share each step of one block


class CompiledOperator(Operator):
    def __init__(self, system: System, ordering: Ordering) -> None:
        super().__init__(system)
        graph = system.graph
        self.ordering = ordering
        self.groups_on_threads = len(graph) < SHARED_STEPS
        self.mass = self.peak_weights = self.in_block_order(self.mass)
        self.weights = ordering.matrix(graph)
        self.cuts = chunk_starts(self.weights)
        shift = self.in_block_order(system.shift)
        inverse_diagonal = self.in_block_order(system.inverse_diagonal)
        self.matrix = *csr_arrays(self.weights), shift, inverse_diagonal, self.mass
        self.rows_in_use = min(2 * graph.traversal.bandwidth, len(graph))  # by a product, at a time

    def for_system(self, system: System) -> Operator:
        return CompiledOperator(system, self.ordering)

    @property
    def ordered_graph(self) -> AffinityGraph:
        return self.ordering.graph(self.system.graph, self.weights)

    def in_block_order(self, values: Array) -> Array:
        rows = self.ordering.rows
        return frozen(np.ascontiguousarray(values if rows is None else values[rows]))

    def in_graph_order(self, values: Array) -> Array:
        return np.take(values, self.ordering.place, axis=0)

    def column_groups(self, columns: int) -> list[slice]:
        return column_groups(columns)

    def pack(self, columns: Array) -> Array:
        block = empty_block(*columns.shape)
        either_order = columns if columns.flags.c_contiguous else np.asfortranarray(columns)
        self._on_rows(kernels.pack, block, either_order.T)
        return block

    def add_to(self, columns: Array, group: slice, sign: float, block: Array) -> None:
        self._on_rows(kernels.unpack, block, columns[:, group].T, sign)

    def row_peaks(self, block: Array) -> Array:
        peaks = np.empty(len(block))
        self._on_rows(kernels.row_peaks, block, peaks)
        return peaks

    def product(self, P: Array, Q: Array, T: Array) -> Array:
        width = P.shape[1]
        sums = self._per_chunk(P)
        prefetch = 8 * width * self.rows_in_use > CACHE
        arguments = sums, *self.matrix, P, Q, T, prefetch
        on_chunks(kernels.product, self.cuts, self.weights.nnz, width, *arguments)
        return np.asarray(sums.sum(axis=0))

    def subtract(self, R: Array, a: Array, Q: Array) -> tuple[Array, Array]:
        sums, peaks = self._per_chunk(R), self._per_chunk(R)
        arguments = sums, peaks, self.mass, self.peak_weights, R, a, Q
        on_chunks(kernels.subtract, self.cuts, *R.shape, *arguments)
        return sums.sum(axis=0), peaks.max(axis=0)

    def advance(self, X: Array, a: Array, P: Array, b: Array, R: Array) -> None:
        n, width = X.shape
        on_chunks(kernels.advance, self.cuts, n, width, X, a, P, b, R)

    def dot(self, X: Array, Y: Array) -> Array:
        n, width = X.shape
        sums = self._per_chunk(X)
        on_chunks(kernels.dot, self.cuts, n, width, sums, self.mass, X, Y)
        return np.asarray(sums.sum(axis=0))

    def multiplier(self, M: Sparse, diagonal: Array | None = None) -> Multiplier:
        cuts = chunk_starts(M)
        matrix = *csr_arrays(M), np.empty(0) if diagonal is None else diagonal

        def multiply(X: Array, Y: Array, keep: float) -> None:
            on_chunks(kernels.multiply, cuts, M.nnz, X.shape[1], *matrix, X, Y, keep)

        return multiply

    def exact_product(self, P: Array) -> Array:
        Q = np.empty_like(P)
        self.product(P, Q, P)  # the kernel always sums differences
        return Q

    def _per_chunk(self, block: Array) -> Array:
        """Room for one partial result from each chunk of rows."""
        return np.empty((len(self.cuts) - 1, block.shape[1]))

    def _on_rows(self, kernel: Callable[..., None], block: Array, *arguments: Any) -> None:
        def work(start: int, stop: int) -> None:
            kernel(start, stop, self.ordering.place, *arguments, block)

        in_parallel(work, len(block), 2 * block.size)
