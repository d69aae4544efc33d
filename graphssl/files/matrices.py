"""Matrix Market, .npy and .npz. Nothing is unpickled."""

import re
from io import BytesIO
from typing import Any

import numpy as np
from scipy import sparse
lazy from scipy.io import mminfo, mmread

from graphssl._utils.errors import listing
from graphssl.files.records import is_whole_match, matches, strings
from graphssl.files.source import Source, with_line_feeds

MARKET = ".mtx", ".mm"
MATRICES = *MARKET, ".npy", ".npz"
BYTES_PER_ROW = 200  # of memory, mostly for its name
INTEGER, REAL = r"-?[0-9]+(?:\.0*)?", r"-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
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
                source.require(BYTES_PER_ROW * arrays["shape"].max())
                M = sparse.load_npz(source.path)
                if hasattr(M, "check_format"):  # or wild indices would be followed
                    M.check_format(full_check=True)
                return M
            if key not in arrays and len(arrays) != 1:
                raise source.error(f"none of its arrays is named {key!r}: {listing(arrays)}.")
            return arrays[key if key in arrays else arrays.files[0]]


def _read_market(source: Source) -> Any:
    text = with_line_feeds(source.utf8())
    rows, columns, entries, layout, field, symmetry = mminfo(BytesIO(text))
    source.require(64 * entries + BYTES_PER_ROW * max(rows, columns))
    sizes = re.search(rb"(?m)^[ \t]*[0-9].*\n?", text)  # the header's last line
    assert sizes
    header, body = text[: sizes.end()], text[sizes.end() :]
    body = body.replace(b"D", b"E").replace(b"d", b"e")  # Fortran's exponents

    # SciPy reads a number up to the first character that does not fit, and drops the line's rest.
    indices = ["[0-9]+"] * 2 if layout == "coordinate" else []
    entry = r"[ \t]+".join(indices + VALUES.get(field, [REAL]))
    line = rf"[ \t]*(?:{entry}[ \t]*)?"
    if not is_whole_match(body, rf"(?:{line}\n)*{line}"):
        lines = strings(body.split(b"\n"))
        k = int(matches(lines, f"^{line}$").argmin())
        cause = f"{lines[k].as_py()!r} does not fit the header, '{layout} {field}'."
        raise source.error(cause, header.count(b"\n") + k + 1)
    M = mmread(BytesIO(b"".join([header, body, b"\n"])), spmatrix=False)

    if symmetry != "general" and sparse.issparse(M) and M.tocsr().nnz < M.nnz:
        raise source.error("it lists an entry twice. If it has both triangles, head it 'general'.")
    if (layout, symmetry) == ("array", "symmetric") and 2 * len(body.split()) < rows * (rows + 1):
        raise source.error("it ends before its last entry.")
    return M


def row_names(source: Source, count: int) -> list[str]:
    """Matrix Market numbers its rows from 1."""
    first = 1 if source.suffix in MARKET else 0
    return list(map(str, range(first, first + count)))
