"""One step of a random walk in float32, for rules that take many steps and need few digits."""

from functools import cached_property

import numpy as np

from graphssl._utils.arrays import Array, Sparse, on_gpu
from graphssl._utils.errors import InputError
lazy from graphssl.kernels.compiled.chunks import chunk_starts, float32_product

UNCOMPILED = 1_000_000  # entries times columns, below which one product is as quick in SciPy

# Chances and averages below this become 0. Repeated averaging would otherwise take them under
# 1e-38, where float32 turns denormal and arithmetic is many times slower.
NEGLIGIBLE = np.float32(1e-30)


class Transitions:
    """The chance that a walk takes each edge.

    Attributes:
        P: The weights over their row's sum, as a float32 CSR matrix.
    """

    def __init__(self, W: Sparse, degrees: Array) -> None:
        # The division is in float64, since the weights themselves may not fit in float32.
        chances = np.repeat(degrees, np.diff(W.indptr))
        with np.errstate(under="ignore"):
            np.divide(W.data, chances, out=chances)
            chances = chances.astype(np.float32)
        chances[chances < NEGLIGIBLE] = 0
        self.P = type(W)((chances, W.indices, W.indptr), shape=W.shape)

    def average(self, X: Array, out: Array | None = None) -> Array:
        """`P @ X` for a float32 block, in row-major order."""
        _check_block(X, out, *self.P.shape)
        if not on_gpu(X) and self.P.nnz * X.shape[1] >= UNCOMPILED:
            return self._compiled_average(X, out)
        means: Array = self.P @ X
        means[abs(means) < NEGLIGIBLE] = 0
        if out is None:
            return np.ascontiguousarray(means, like=means)
        out[:] = means
        return out

    def _compiled_average(self, X: Array, out: Array | None) -> Array:
        if out is None:
            out = np.empty((self.P.shape[0], X.shape[1]), np.float32)
        float32_product(self.P, self._cuts, np.ascontiguousarray(X), out, NEGLIGIBLE)
        return out

    @cached_property
    def _cuts(self) -> Array:
        return chunk_starts(self.P)


def _check_block(X: Array, out: Array | None, rows: int, n: int) -> None:
    """The compiled loop checks no bounds, so a wrong shape must not get that far."""
    if X.ndim != 2 or len(X) != n:
        raise InputError(f"X must be a block with {n:,} rows, not of the shape {X.shape}.")
    if out is None:
        return
    shape = rows, X.shape[1]
    if out.shape != shape or out.dtype != np.float32 or not out.flags.c_contiguous:
        raise InputError(f"out must be a row-major float32 array of the shape {shape}.")
    if not on_gpu(out) and not out.flags.writeable:
        raise InputError("out is read-only.")
    if np.may_share_memory(X, out):
        raise InputError("out must not overlap X, whose rows are still read while it is written.")
