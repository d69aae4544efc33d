"""Greedy loops over a sparse matrix, which cannot be written as array operations."""

from collections.abc import Callable
from typing import Any

from graphssl import kernel

SMALL = 20_000  # entries that Python gets through before numba could be imported
_compiled: dict[Callable[..., None], Callable[..., None]] = {}


def run(loop: Callable[..., None], M: Any, *arguments: Any) -> None:
    """Call `loop(indptr, indices, data, *arguments)`, compiled if M, or a finer level, is large."""
    arrays = [array.view() for array in (M.indptr, M.indices, M.data)]
    for array in arrays:
        array.flags.writeable = False  # or numba would compile once for each kind
    if M.nnz >= SMALL:
        _compiled[loop] = kernel(loop)
    _compiled.get(loop, loop)(*arrays, *arguments)
