"""The operator on Dask. Each operation runs the compiled kernel on every band, in new memory."""

from operator import itemgetter
from typing import Any

import numpy as np

from graphssl._utils.arrays import Array, frozen
from graphssl.distributed.banded import by_band
from graphssl.distributed.blocks import Block, Blocks
from graphssl.distributed.cluster import Held
from graphssl.kernels.compiled import kernels
from graphssl.kernels.compiled.chunks import column_groups, csr_arrays, empty_block
from graphssl.solvers.operator import Operator
from graphssl.solvers.system import System


class DaskOperator(Operator):
    """Every array here is a `Banded`, and is typed as Any since it only acts as NumPy's do."""

    where = " on Dask"

    def __init__(self, system: System, blocks: Blocks) -> None:
        super().__init__(system)
        self.blocks = blocks
        self.cluster = blocks.cluster

    def column_groups(self, columns: int) -> list[slice]:
        return column_groups(columns)

    def pack(self, columns: Any) -> Any:
        return by_band(_packed, columns)

    def add_to(self, columns: Any, group: slice, sign: float, block: Any) -> None:
        columns.pieces = by_band(_added_to, columns, group, sign, block).pieces

    def product(self, P: Any, Q: Any, T: Any) -> Array:
        rows = _pieces(self.system.shift, self.system.inverse_diagonal, self.mass)
        everyone = self.blocks.everyone(P.pieces)
        found = self.cluster.map(_product, self.blocks.bands, *rows, everyone, T.pieces)
        return np.asarray(self._split(found, Q).sum(axis=0))

    def subtract(self, R: Any, a: Array, Q: Any) -> tuple[Array, Array]:
        found = self.cluster.map(_subtract, *_pieces(self.mass, self.peak_weights, R, Q), a=a)
        sums, peaks = self._split(found, R).transpose(1, 0, 2)
        return sums.sum(axis=0), peaks.max(axis=0)

    def advance(self, X: Any, a: Array, P: Any, b: Array, R: Any) -> None:
        X.pieces = by_band(_plus_multiple, X, a, P).pieces
        P.pieces = by_band(_plus_multiple, R, b, P).pieces

    def dot(self, X: Any, Y: Any) -> Array:
        return np.asarray(sum(self.cluster.collect(_dot, *_pieces(self.mass, X, Y))))

    def exact_product(self, P: Any) -> Any:
        Q = P.copy()
        self.product(P, Q, P)  # the kernel always sums differences
        return Q

    def _split(self, pairs: Held, block: Any) -> Array:
        """Each band has a piece and its sums. The pieces become the block's; the sums come here."""
        block.pieces = self.cluster.map(itemgetter(0), pairs)
        return np.array(self.cluster.collect(itemgetter(1), pairs))


def _pieces(*arrays: Any) -> list[Held]:
    return [array.pieces for array in arrays]


# The rest runs on the workers, on one band's rows.


def _packed(columns: Array) -> Array:
    n, count = columns.shape
    block = empty_block(n, count)
    block[:, :count] = columns
    return block


def _added_to(columns: Array, group: slice, sign: float, block: Array) -> Array:
    total = columns.copy(order="F")
    total[:, group] += sign * block[:, : group.stop - group.start]
    return total


def _one_chunk(block: Array) -> tuple[Any, ...]:
    """The first arguments of a kernel that is to take all of a block's rows as one chunk."""
    n, width = block.shape
    return 0, 1, np.array([0, n], np.uint64), (0,) * width


def _product(
    band: Block, shift: Array, inverse_diagonal: Array, mass: Array, P: list[Array], T: Array
) -> tuple[Array, Array]:
    Q = np.empty_like(T)
    sums = np.zeros((1, T.shape[1]))
    matrix = *csr_arrays(band.weights), frozen(shift), frozen(inverse_diagonal), frozen(mass)
    kernels.product(*_one_chunk(Q), sums, *matrix, band.gathered(P), Q, frozen(T), True)
    return Q, sums[0]


def _subtract(
    mass: Array, peak_weights: Array, R: Array, Q: Array, a: Array
) -> tuple[Array, Array]:
    R = R.copy()
    sums, peaks = np.zeros((2, 1, R.shape[1]))
    weights = frozen(mass), frozen(peak_weights)
    kernels.subtract(*_one_chunk(R), sums, peaks, *weights, R, np.array(a), frozen(Q))
    return R, np.concatenate([sums, peaks])


def _plus_multiple(X: Array, a: Array, P: Array) -> Array:
    total: Array = a * P
    total += X
    return total


def _dot(mass: Array, X: Array, Y: Array) -> Array:
    return np.asarray(np.einsum("i,ij,ij->j", mass, X, Y))
