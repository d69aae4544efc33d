"""The block operations that the iterations are written in, with SciPy doing the work.

The compiled and GPU operators replace them with fused kernels.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from graphssl._utils.arrays import Array, Sparse, largest, parts, zeros
from graphssl.graph.affinity import AffinityGraph
from graphssl.solvers.system import System

Multiplier = Callable[[Array, Array, float], None]
DIFFERENCES = 2**20  # held at once


class Operator:
    """A system's matrix A, acting on blocks: a few columns, in the layout that suits it.

    Inner products are weighted by `mass`, which makes A self-adjoint on an undirected graph.
    Steps and inner products are host arrays with one entry a column of the block.
    """

    def __init__(self, system: System) -> None:
        self.system = system
        graph = system.graph
        self.mass = system.free * (1.0 if graph.directed else graph.strengths + system.shift)
        self.mass /= self.mass.max()
        self.gain = self.mass

    @property
    def ordered_graph(self) -> AffinityGraph:
        """The graph, with its nodes in the order of a block's rows."""
        return self.system.graph

    def ordered(self, values: Array) -> Array:
        return values

    def in_graph_order(self, values: Array) -> Array:
        return values

    def multiplier(self, M: Sparse, diagonal: Array | None = None) -> Multiplier:
        """A function `(X, Y, keep)` on blocks that sets `Y = keep Y + (M + diag(diagonal)) X`."""

        def multiply(X: Array, Y: Array, keep: float) -> None:
            Y[:] = M @ X + (keep * Y if keep else 0)
            if diagonal is not None:
                Y += diagonal[:, None] * X

        return multiply

    def measure_by(self, gain: Array) -> None:
        """Set the factor on each row in the peaks that `subtract` returns."""
        self.gain = gain

    def panels(self, columns: int) -> list[slice]:
        """Which columns to solve together."""
        return [slice(0, columns)]

    def pack(self, columns: Array) -> Array:
        return np.array(columns, order="C")

    def unpack(self, columns: Array, sign: float, block: Array) -> None:
        """Set `columns += sign * block`."""
        columns += sign * block

    def row_peaks(self, block: Array) -> Array:
        return largest(block)

    def spare(self, like: Array) -> Array:
        return np.empty_like(like)

    def direction(self, block: Array) -> Array:
        """A copy to search along, which may be rounded."""
        return block.copy()

    def product(self, P: Array, Q: Array, T: Array) -> Array:
        """Set `Q = A P`, and return `<T, Q>`."""
        Q[:] = P - self.system.inverse[:, None] * (self.system.graph.weights @ P)
        Q[~self.system.free] = 0
        return self.dot(T, Q)

    def exact_product(self, P: Array, Q: Array) -> None:
        """Set `Q = A P` by sums of `w (p_i - p_j)`, in which no weak edge is lost to rounding."""
        system, W = self.system, self.system.graph.weights
        counts = np.diff(W.indptr)
        for panel in parts(P.shape[1], DIFFERENCES // (W.nnz + 1)):
            block = np.ascontiguousarray(P[:, panel])
            drops = np.repeat(block, counts, axis=0)
            drops -= np.take(block, W.indices, axis=0)
            Q[:, panel] = self._flows @ drops + (system.inverse * system.shift)[:, None] * block

    @cached_property
    def _flows(self) -> Sparse:
        """Sums a value on each edge by rows. It is scaled first, or tiny products underflow."""
        W = self.system.graph.weights
        steps = W.data * np.repeat(self.system.inverse, np.diff(W.indptr))
        return csr_array((steps, np.arange(W.nnz, dtype=np.int32), W.indptr), (W.shape[0], W.nnz))

    def subtract(self, R: Array, a: Array, Q: Array) -> tuple[Array, Array]:
        """Set `R -= a Q`, and return `<R, R>` and each column's peak of `gain |R|`."""
        R -= a * Q
        return self.dot(R, R), abs(self.gain * np.ascontiguousarray(R.T)).max(axis=1)

    def advance(self, X: Array, a: Array, P: Array, b: Array, R: Array) -> None:
        """Set `X += a P`, and then `P = R + b P`."""
        X += a * P
        P *= b
        P += R

    def dot(self, X: Array, Y: Array) -> Array:
        return np.asarray(self.mass @ (X * Y))

    def apply(self, U: Array) -> Array:
        """`A U`, for any number of ordinary columns."""
        AU = zeros(U, *U.shape)
        for panel in self.panels(U.shape[1]):
            self.unpack(AU[:, panel], 1.0, self.times(self.pack(U[:, panel])))
        return AU

    def times(self, block: Array) -> Array:
        result = np.empty_like(block)
        self.exact_product(block, result)
        return result
