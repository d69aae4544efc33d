"""The operator on a GPU."""

from math import ceil
from typing import Any

import cupy
import numpy as np

from graphssl._utils.arrays import Array, parts
from graphssl.kernels.gpu.card import THREADS, launch, type_name
from graphssl.solvers.operator import Operator
from graphssl.solvers.system import System

WIDTH = 16  # columns in a block; in float32 a row is then one 64-byte fetch
BLOCKS = 2**14  # of threads, in a product
STREAMING_BLOCKS = 2**11  # in the other kernels, whose work is even


class GpuOperator(Operator):
    where = " on the GPU"

    def __init__(self, system: System) -> None:
        super().__init__(system)
        W = system.graph.weights
        shift = cupy.ascontiguousarray(system.shift)
        self.matrix = W.indptr, W.indices, W.data, shift, system.inverse_diagonal, self.mass

    def column_groups(self, columns: int) -> list[slice]:
        return parts(columns, WIDTH)

    def add_to(self, columns: Array, group: slice, sign: float, block: Array) -> None:
        _add(sign, block, columns[:, group])

    def search_direction(self, block: Array) -> Array:
        """In float32 where that cannot slow the iteration, as reading it is most of a step.

        The solution and the residual stay in float64 and move along the rounded direction, so the
        error bound is as true as before.
        """
        n, width = block.shape
        if self.system.least_damping < 1e-6 or not 1e-10 < float(block.max()) < 1e10:
            return block.copy()
        stride = 1 << (width - 1).bit_length()  # a power of 2, so that no row straddles a fetch
        P: Array = cupy.zeros((n, stride), np.float32)[:, :width]
        P[:] = block
        return P

    def _run(self, name: str, block: Array, *arguments: Any, results: int = 0) -> Array:
        """Launch a kernel, and return its partial results, one row a block of threads."""
        n, width = block.shape
        shape = width, THREADS // width
        most = BLOCKS if name.startswith("product") else STREAMING_BLOCKS
        blocks = min(ceil(n / shape[1]), most)
        partials = cupy.empty((results, blocks, width))
        launch("operator.cu", name, blocks, shape, n, *arguments, *partials)
        return partials  # type: ignore[no-any-return]

    def product(self, P: Array, Q: Array, T: Array) -> Array:
        piece = type_name(P) if P.strides[0] % 16 else "float4"
        name = f"product<{type_name(P)}, {piece}, {type_name(T)}, {P.shape[1]}, {_stride(P)}>"
        (sums,) = self._run(name, Q, *self.matrix, P, Q, T, _stride(T), results=1)
        return np.asarray(sums.sum(axis=0).get())

    def exact_product(self, P: Array) -> Array:
        Q = np.empty_like(P)
        self.product(P, Q, P)  # the kernel always sums differences
        return Q

    def subtract(self, R: Array, a: Array, Q: Array) -> tuple[Array, Array]:
        arguments = self.mass, self.peak_weights, R, cupy.asarray(a), Q
        sums, peaks = self._run("subtract", R, *arguments, results=2)
        return sums.sum(axis=0).get(), peaks.max(axis=0).get()

    def advance(self, X: Array, a: Array, P: Array, b: Array, R: Array) -> None:
        self._run(
            f"advance<{type_name(P)}>", X, X, cupy.asarray(a), P, _stride(P), cupy.asarray(b), R
        )

    def dot(self, X: Array, Y: Array) -> Array:
        (sums,) = self._run("dot", X, self.mass, X, Y, results=1)
        return np.asarray(sums.sum(axis=0).get())


_add = cupy.ElementwiseKernel("float64 sign, float64 x", "float64 y", "y += sign * x", "add_signed")


def _stride(block: Array) -> int:
    return int(block.strides[0] // block.itemsize)
