"""Matrix Market, .npy and .npz. Nothing is unpickled."""

import re
import warnings
from io import BytesIO
from typing import Any

import numpy as np
from scipy import sparse

from graphssl._utils.errors import listing
from graphssl.files.formulas import NUMBER
from graphssl.files.source import Source

MARKET = ".mtx", ".mm"
MATRICES = *MARKET, ".npy", ".npz"
VALUES = {"pattern": [], "integer": [r"-?\d++(\.0*)?"], "complex": [NUMBER, NUMBER]}
VALUES["unsigned-integer"] = VALUES["integer"]


def read_matrix(source: Source, key: str) -> Any:
    """A dense or sparse matrix. Of several arrays in one file, it is the one named `key`."""
    if source.suffix in MARKET:
        with source.parsing("Matrix Market"):
            return _read_market(source)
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
    from scipy.io import mminfo, mmread

    text = source.text().rstrip() + "\n"
    rows, columns, entries, layout, field, symmetry = mminfo(BytesIO(text.encode()))
    source.require(64 * entries + 200 * max(rows, columns))
    start = re.match(r"(\s*%.*\n)*\s*.*\n", text).end()  # type: ignore[union-attr]
    header, body = text[:start], text[start:].replace("D", "E").replace("d", "e")  # from Fortran

    # SciPy reads a number up to the first character that does not fit, and drops the line's rest.
    cells = [r"\d++"] * 2 if layout == "coordinate" else []
    cells += VALUES.get(field, [NUMBER])
    entry = r"[ \t]++".join(cells)
    if wrong := re.search(rf"\n(?![ \t]*+({entry}[ \t]*+)?$)(?P<line>.*)", "\n" + body, re.M):
        line = header.count("\n") + body.count("\n", 0, wrong.start()) + 1
        cause = (
            f"{wrong['line']!r} is no entry of a '{layout} {field}' matrix, as its header has it."
        )
        raise source.error(cause, line)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        M = mmread(BytesIO((header + body).encode()))  # a matrix or an array, by SciPy's version

    if symmetry != "general" and sparse.issparse(M) and M.tocsr().nnz < M.nnz:
        raise source.error("it lists an entry twice. If it has both triangles, head it 'general'.")
    if (layout, symmetry) == ("array", "symmetric") and 2 * len(body.split()) < rows * (rows + 1):
        raise source.error("it ends before its last entry.")
    return M


def row_names(source: Source, count: int) -> list[str]:
    """Matrix Market numbers its rows from 1."""
    first = int(source.suffix in MARKET)
    return list(map(str, range(first, first + count)))
