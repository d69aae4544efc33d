"""Matrix Market, .npy and .npz. Nothing is unpickled."""

import warnings
from io import BytesIO
from typing import Any

import numpy as np
from scipy import sparse

from graphssl._utils.errors import listing
from graphssl.files.source import Source

MARKET = ".mtx", ".mm"
MATRICES = *MARKET, ".npy", ".npz"


def read_matrix(source: Source, key: str) -> Any:
    """A dense or sparse matrix. Of several arrays in one file, it is the one named `key`."""
    if source.suffix in MARKET:
        from scipy.io import mminfo, mmread

        data = source.text().encode()
        with source.parsing("Matrix Market"):
            rows, columns, entries, *_ = mminfo(BytesIO(data))
            source.require(64 * entries + 200 * max(rows, columns))
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                return mmread(BytesIO(data))  # as a matrix or an array, by SciPy's version
    with source.parsing("NumPy arrays"):
        if source.suffix == ".npy":
            mapped = np.load(source.path, mmap_mode="r", allow_pickle=False)
            source.require(24 * mapped.size)
            return np.array(mapped)
        with np.load(source.path, allow_pickle=False) as arrays:
            source.require(4 * sum(member.file_size for member in arrays.zip.infolist()))
            if "format" in arrays:
                source.require(200 * arrays["shape"].max())
                M = sparse.load_npz(source.path)
                getattr(M, "check_format", bool)(True)  # or wild indices would be followed
                return M
            if key not in arrays and len(arrays) != 1:
                raise source.error(f"none of its arrays is named {key!r}: {listing(arrays)}.")
            return arrays[key if key in arrays else arrays.files[0]]


def row_names(source: Source, count: int) -> list[str]:
    """Matrix Market numbers its rows from 1."""
    first = int(source.suffix in MARKET)
    return list(map(str, range(first, first + count)))
