"""Reductions along short rows, one thread a row. CuPy's own are many times slower on them."""

from functools import cache
from typing import Any

import cupy

from graphssl.arrays import Array


@cache
def _folder(start: str, step: str) -> Any:
    loop = f"for (long long j = 0; j < c; j++) {{ double x = block[i * c + j]; y = {step}; }}"
    return cupy.ElementwiseKernel(
        "raw T block, int64 c", "float64 y", f"y = {start}; {loop}", "fold"
    )


def fold(block: Array, start: str, step: str) -> Array:
    """For each row, `y = start` and then `y = step` for each entry x in column j, in CUDA C."""
    n, c = block.shape
    return _folder(start, step)(cupy.ascontiguousarray(block).ravel(), c, cupy.empty(n))  # type: ignore[no-any-return]
