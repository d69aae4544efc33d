"""The block operations that the iterations are written in, with SciPy doing the work.

The compiled, GPU and Dask operators replace them with their own kernels.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from graphssl._utils.arrays import Array, Sparse, largest, parts, zeros
from graphssl.graph.affinity import AffinityGraph
from graphssl.solvers.system import System

# A function `(X, Y, keep)` on blocks that sets `Y = keep Y + M X`, for some matrix M.
Multiplier = Callable[[Array, Array, float], None]
MOST_DIFFERENCES = 2**20  # across edges, that `exact_product` holds at once


class Operator:
    """A system's matrix A, acting on blocks.

    A block is a group of columns, in the layout and the order of rows that suit the operator. Step
    lengths and inner products are host arrays, with one entry for each column of the block.

    Attributes:
        mass: The weight of each row in inner products. It makes A self-adjoint on an undirected
            graph.
        peak_weights: The factor on each row in the peaks that `subtract` returns.
    """

    where = ""  # for the report
    groups_on_threads = False  # whether to give each thread a group of columns of its own

    def __init__(self, system: System) -> None:
        self.system = system
        mass = system.free * 1.0 if system.graph.directed else system.diagonal
        self.mass = mass / (float(mass.max()) or 1.0)
        self.peak_weights = self.mass

    def for_system(self, system: System) -> Operator:
        """The same kind of operator, for a system on the same edges."""
        return type(self)(system)

    # Between ordinary columns and blocks.

    @property
    def ordered_graph(self) -> AffinityGraph:
        """The graph, with its nodes in the order of a block's rows."""
        return self.system.graph

    def in_block_order(self, values: Array) -> Array:
        return values

    def in_graph_order(self, values: Array) -> Array:
        return values

    def column_groups(self, columns: int) -> list[slice]:
        """Which columns to solve together, as one block."""
        return [slice(0, columns)]

    def pack(self, columns: Array) -> Array:
        """A new block that holds these columns."""
        return columns.copy(order="C")

    def add_to(self, columns: Array, group: slice, sign: float, block: Array) -> None:
        """Set `columns[:, group] += sign * block`."""
        columns[:, group] += sign * block

    def row_peaks(self, block: Array) -> Array:
        """The largest absolute value in each row, in the graph's order."""
        return largest(block)

    def weigh_peaks_by(self, weights: Array) -> None:
        self.peak_weights = self.in_block_order(weights)

    # The steps of an iteration.

    def search_direction(self, block: Array) -> Array:
        """A copy to search along, which may be rounded."""
        return block.copy()

    def product(self, P: Array, Q: Array, T: Array) -> Array:
        """Set `Q = A P`, and return `<T, Q>`."""
        system = self.system
        Q[:] = P - system.inverse_diagonal[:, None] * (system.graph.weights @ P)
        Q[~system.free] = 0
        return self.dot(T, Q)

    def subtract(self, R: Array, a: Array, Q: Array) -> tuple[Array, Array]:
        """Set `R -= a Q`, and return `<R, R>` and each column's peak of `peak_weights |R|`."""
        R -= a * Q
        weighted = self.peak_weights * np.ascontiguousarray(R.T)
        return self.dot(R, R), abs(weighted).max(axis=1)

    def advance(self, X: Array, a: Array, P: Array, b: Array, R: Array) -> None:
        """Move the solution, `X += a P`, and then the search direction, `P = R + b P`."""
        X += a * P
        P *= b
        P += R

    def dot(self, X: Array, Y: Array) -> Array:
        return np.asarray(self.mass @ (X * Y))

    def multiplier(self, M: Sparse, diagonal: Array | None = None) -> Multiplier:
        """For the matrix `M + diag(diagonal)`."""

        def multiply(X: Array, Y: Array, keep: float) -> None:
            Y[:] = M @ X + (keep * Y if keep else 0)
            if diagonal is not None:
                Y += diagonal[:, None] * X

        return multiply

    # The products by which an answer is checked.

    def exact_product(self, P: Array) -> Array:
        """`A P`, by sums of `w (p_i - p_j)`, in which no weak edge is lost to rounding."""
        system = self.system
        W = system.graph.weights
        counts = np.diff(W.indptr)
        damping = (system.inverse_diagonal * system.shift)[:, None]
        Q = np.empty_like(P)
        for group in parts(P.shape[1], MOST_DIFFERENCES // (W.nnz + 1)):
            block = np.ascontiguousarray(P[:, group])
            differences = np.repeat(block, counts, axis=0)
            differences -= np.take(block, W.indices, axis=0)
            Q[:, group] = self._edge_sums @ differences + damping * block
        return Q

    @cached_property
    def _edge_sums(self) -> Sparse:
        """The matrix that takes a value on each edge to each row's weighted sum of them.

        The weights are divided by the diagonal first, or tiny products would underflow.
        """
        W = self.system.graph.weights
        chances = W.data * np.repeat(self.system.inverse_diagonal, np.diff(W.indptr))
        edges = np.arange(W.nnz, dtype=np.int32)
        return csr_array((chances, edges, W.indptr), (W.shape[0], W.nnz))

    def apply(self, U: Array) -> Array:
        """`A U`, for any number of ordinary columns."""
        AU = zeros(U, *U.shape)
        for group in self.column_groups(U.shape[1]):
            self.add_to(AU, group, 1.0, self.exact_product(self.pack(U[:, group])))
        return AU

    def correct(self, U: Array, R: Array, group: slice, X: Array) -> None:
        """Add the block X to some columns of a solution U, and take `A X` from its residual R."""
        self.add_to(R, group, -1.0, self.exact_product(X))
        self.add_to(U, group, 1.0, X)
