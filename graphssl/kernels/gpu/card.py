"""The card: its kernels, and copies to it."""

from functools import cache
from importlib.resources import files
from typing import Any

import cupy
import numpy as np
from cupyx.scipy.sparse import csr_array

from graphssl._utils.arrays import Sparse
from graphssl._utils.memory import require_memory

THREADS = 256  # in a block


@cache
def _kernel(source: str, name: str) -> Any:
    code = files(__package__).joinpath(source).read_text("utf-8")
    return cupy.RawModule(code=code, name_expressions=[name]).get_function(name)


def launch(source: str, name: str, blocks: int, shape: tuple[int, ...], *arguments: Any) -> None:
    """Run a kernel of a .cu file beside this one. Python integers go as `long long`."""
    if blocks:
        _kernel(source, name)((blocks,), shape, arguments)


def each(source: str, name: str, threads: int, *arguments: Any) -> None:
    """Run a kernel on at least so many threads."""
    launch(source, name, -(-threads // THREADS), (THREADS,), *arguments)


def type_name(array: Any) -> str:
    return {"f": "float", "d": "double"}[array.dtype.char]


def upload(W: Sparse) -> Sparse:
    """A copy of a SciPy CSR matrix."""
    what = f"A graph of {W.shape[0]:,} nodes and {W.nnz:,} stored weights"
    require_memory(24 * W.nnz + 64 * W.shape[0], what, "Solve it on the CPU.", gpu=True)
    data = cupy.asarray(W.data).astype(np.float64, copy=False)
    indices, indptr = (cupy.asarray(a).astype(np.int32, copy=False) for a in (W.indices, W.indptr))
    return csr_array((data, indices, indptr), shape=W.shape)
