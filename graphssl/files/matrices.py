"""Matrix Market, .npy and .npz. Nothing is unpickled."""

import re
import warnings
from io import BytesIO
from typing import Any

import numpy as np
from scipy import sparse
lazy from scipy.io import mminfo, mmread

from graphssl._utils.errors import listing
from graphssl.files.source import Source

MARKET = ".mtx", ".mm"
MATRICES = *MARKET, ".npy", ".npz"
INTEGER, REAL = r"-?[0-9]++(?:\.0*+)?+", r"-?[0-9]*+\.?+[0-9]*+(?:[eE][+-]?[0-9]++)?+"
VALUES = {"pattern": [], "integer": [INTEGER], "unsigned-integer": [INTEGER], "complex": [REAL] * 2}


def read_matrix(source: Source, key: str) -> Any:
    """A dense or sparse matrix. Of several arrays in one file, it is the one named `key`."""
    if source.suffix in MARKET:
        with source.parsing("Matrix Market"):
            return _read_market(source)
    if source.zipped:
        raise source.error("NumPy's files cannot be read compressed. Unpack it first.")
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


def _read_market(source: Source) -> Any:
    text = source.text().rstrip() + "\n"
    rows, columns, entries, layout, field, symmetry = mminfo(BytesIO(text.encode()))
    source.require(64 * entries + 200 * max(rows, columns))
    header = re.split(r"(?m)(^[ \t]*[0-9].*\n)", text, maxsplit=1)  # the sizes end it
    body = header.pop().replace("D", "E").replace("d", "e")  # Fortran's exponents

    # SciPy reads a number up to the first character that does not fit, and drops the line's rest.
    indices = ["[0-9]++"] * 2 if layout == "coordinate" else []
    entry = r"[ \t]++".join(indices + VALUES.get(field, [REAL]))
    if wrong := re.search(rf"\n(?![ \t]*+(?:{entry}[ \t]*+)?$)(.*)", "\n" + body, re.MULTILINE):
        line = header[0].count("\n") + body.count("\n", 0, wrong.start()) + 2
        raise source.error(f"{wrong[1]!r} does not fit the header, '{layout} {field}'.", line)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        M = mmread(
            BytesIO("".join([*header, body]).encode())
        )  # a matrix or an array, by SciPy's version

    if symmetry != "general" and sparse.issparse(M) and M.tocsr().nnz < M.nnz:
        raise source.error("it lists an entry twice. If it has both triangles, head it 'general'.")
    if (layout, symmetry) == ("array", "symmetric") and 2 * len(body.split()) < rows * (rows + 1):
        raise source.error("it ends before its last entry.")
    return M


def row_names(source: Source, count: int) -> list[str]:
    """Matrix Market numbers its rows from 1."""
    first = int(source.suffix in MARKET)
    return list(map(str, range(first, first + count)))
