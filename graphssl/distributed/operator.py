"""The operator on Dask. Each operation runs the compiled kernel on every band, in new memory.

A band's part of a block has the shape (panels, rows, width). Nothing is changed in place, so Dask
can work out again whatever a lost worker held.
"""

from dataclasses import dataclass
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from graphssl._utils.arrays import Array, frozen
from graphssl.distributed.blocks import Band, Blocks
from graphssl.distributed.cluster import Held
from graphssl.kernels.compiled import kernels
from graphssl.kernels.compiled.chunks import WIDTH, csr_arrays


class Rows(NamedTuple):
    """One band's rows of the system, with the names that `System` and `Operator` give them."""

    shift: Array
    inverse: Array
    mass: Array
    gain: Array


@dataclass
class Block:
    """n x c numbers. Each band holds a pair: its part, and the sums that came with it."""

    held: Held


class DaskOperator:
    """As `Operator`."""

    def __init__(self, blocks: Blocks, rows: Held) -> None:
        self.blocks, self.cluster, self.rows = blocks, blocks.cluster, rows

    def spare(self, like: Block) -> Block:
        return Block([])

    def direction(self, block: Block) -> Block:
        return Block(block.held)

    def product(self, P: Block, Q: Block, T: Block) -> Array:
        others = self.blocks.everyone(P.held)
        Q.held = self.cluster.map(_product, self.blocks.bands, self.rows, others, T.held)
        return np.asarray(self._sums(Q).sum(axis=0))

    def subtract(self, R: Block, a: Array, Q: Block) -> tuple[Array, Array]:
        R.held = self.cluster.map(_subtract, self.rows, R.held, Q.held, a=a)
        sums = self._sums(R)
        return sums[:, 0].sum(axis=0), sums[:, 1].max(axis=0)

    def advance(self, X: Block, a: Array, P: Block, b: Array, R: Block) -> None:
        X.held = self.cluster.map(added, X.held, P.held, a=a)
        P.held = self.cluster.map(added, R.held, P.held, a=b)

    def dot(self, X: Block, Y: Block) -> Array:
        return np.asarray(sum(self.cluster.collect(_dot, self.rows, X.held, Y.held)))

    def _sums(self, block: Block) -> Array:
        return np.array(self.cluster.collect(itemgetter(1), block.held))


def packed(columns: Array) -> tuple[Array, None]:
    n, c = columns.shape
    panels = -(-c // WIDTH)
    width = -(-c // (2 * panels)) * 2
    padded = np.pad(columns, [(0, 0), (0, panels * width - c)]).reshape(n, panels, width)
    return np.ascontiguousarray(padded.transpose(1, 0, 2)), None


def unpacked(part: Any) -> Array:
    """With the columns of zeros that pad it."""
    return np.asarray(np.concatenate(part[0], axis=1) if len(part[0]) > 1 else part[0][0])


def _all_rows(panel: Array) -> tuple[Any, ...]:
    """The arguments that make a kernel take a panel as one chunk."""
    return 0, 1, np.array([0, len(panel)], np.uint64), (0,) * panel.shape[1]


def _product(band: Band, rows: Rows, P: list[Any], T: Any) -> tuple[Array, Array]:
    Q, sums = np.empty_like(T[0]), np.zeros((len(T[0]), 1, T[0].shape[2]))
    matrix = *csr_arrays(band.weights), *map(frozen, rows[:3])
    for k in range(len(Q)):
        whole = band.gathered([part[0][k] for part in P])
        kernels.product(*_all_rows(Q[k]), sums[k], *matrix, whole, Q[k], frozen(T[0][k]), True)
    return Q, sums.ravel()


def _subtract(rows: Rows, R: Any, Q: Any, a: Array) -> tuple[Array, Array]:
    rest, steps = R[0].copy(), np.array(a).reshape(len(R[0]), -1)
    sums = np.zeros((2, len(rest), 1, rest.shape[2]))
    for k, panel in enumerate(rest):
        weights = map(frozen, (rows.mass, rows.gain))
        kernels.subtract(*_all_rows(panel), *sums[:, k], *weights, panel, steps[k], frozen(Q[0][k]))
    return rest, sums.reshape(2, -1)


def added(X: Any, P: Any, a: Array) -> tuple[Array, None]:
    total = P[0] * a.reshape(len(P[0]), 1, -1)
    total += X[0]
    return total, None


def _dot(rows: Rows, X: Any, Y: Any) -> Array:
    return np.asarray(np.einsum("i,kij,kij->kj", rows.mass, X[0], Y[0]).ravel())
