"""The grammar of delimited text. A record is a line, or several if a quoted cell spans them."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphssl._utils.arrays import Array
from graphssl._utils.tables import to_numpy

# These patterns mean the same to Python and to Arrow.
QUOTED = r'"[^"]*(?:""[^"]*)*"'
MARKED = r"[ \t]*[#%]"
COMMENT = rf"{MARKED}(?:[\s#%=-]|$)"  # whereas "#python" may be a name
is_number = re.compile(r"[+-]?(\d[\d.,]*|[.,]\d+)([eE][+-]?\d+)?").fullmatch


class Record(NamedTuple):
    text: str
    cells: list[str]  # without the empty ones at the end
    last_line: int
    end: int  # in bytes


def patterns(delimiter: str) -> tuple[str, str, str]:
    """Those of the padding beside a cell, of a cell, and of a whole record."""
    d = rf"\x{ord(delimiter):02x}"
    if delimiter == " ":
        cell = rf'(?:{QUOTED}|[^\s"][^\s]*)'
        return r"[ \t]*", cell, rf"[ \t]*(?:{cell}(?:[ \t]+{cell})*[ \t]*)?"
    pad = " *" if delimiter == "\t" else r"[ \t]*"
    cell = rf'(?:{QUOTED}{pad}|[^{d}" \t\r\n][^{d}\r\n]*|)'
    return pad, cell, rf"{pad}{cell}(?:{d}{pad}{cell})*"


def cells_of(text: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        cells = re.findall(patterns(" ")[1], text, re.ASCII)
        cells = cells[: cells.index("#", 1)] if "#" in cells[1:-1] else cells
    elif '"' in text:
        pad, cell, _ = patterns(delimiter)
        cells = re.findall(f"{re.escape(delimiter)}{pad}({cell})", delimiter + text)
    else:
        cells = text.split(delimiter)
    cells = list(map(str.strip, cells))
    return [c[1:-1].replace('""', '"').strip() if c[:1] == '"' else c for c in cells]


def _scan(data: bytes, start: int, delimiter: str) -> Iterator[re.Match[bytes]]:
    """A line that is no well-formed record is taken on its own."""
    record = rf"(?!\Z)((?!{MARKED}){patterns(delimiter)[2]}|[^\r\n]*)(?:\r*\n|\r|\Z)"
    return re.compile(record.encode()).finditer(data, start)


def _line_count(record: bytes) -> int:
    return len(record.splitlines()) or 1


def records(data: bytes, delimiter: str) -> Iterator[Record]:
    """One at a time, for the top of a file."""
    line = 0
    for match in _scan(data, 0, delimiter):
        line += _line_count(match[1])
        cells = cells_of(text := match[1].decode(), delimiter)
        while cells and not cells[-1]:
            cells.pop()
        yield Record(text, cells, line, match.end())


def all_records(data: bytes, start: int, delimiter: str) -> tuple[Any, Array, Array]:
    """The records from a byte on, the line on which each starts, and which are malformed."""
    text = data[start:]
    if b"\r" in text:
        text = re.sub(rb"\r+\n|\r", b"\n", text.replace(b"\r\n", b"\n"))
    found = pc.split_pattern(strings([text.removesuffix(b"\n")]), "\n").flatten()
    lines, record = np.arange(1, len(found) + 1), f"^{patterns(delimiter)[2]}$"
    if b'"' not in text or matches(found, record).all():
        return found, lines, np.zeros(len(found), bool)
    texts = [match[1] for match in _scan(data, start, delimiter)]  # slower, but can span lines
    found = strings(texts)
    return found, np.cumsum([1, *map(_line_count, texts[:-1])]), ~matches(found, record)


def is_plainly_quoted(text: bytes, delimiter: str) -> bool:
    """Whether quotation marks are only around whole cells of one line, as Arrow expects them."""
    ends = rf"\x{ord(delimiter):02x}\r\n"
    cell = rf'(?:"(?:[^"\r\n]|"")*"|[^"{ends}]*)'
    return bool(matches(strings([text]), f"^{cell}(?:[{ends}]{cell})*$")[0])


def matches(texts: Any, pattern: str) -> Array:
    return to_numpy(pc.match_substring_regex(texts, pattern))


def strings(texts: Sequence[bytes]) -> Any:
    """An Arrow array, by its buffers. pyarrow's own conversion would import pandas."""
    ends = np.cumsum([0, *map(len, texts)], dtype=np.int64)
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(b"".join(texts))]
    return pa.Array.from_buffers(pa.large_string(), len(texts), buffers)


def scalar(text: str) -> Any:
    return strings([text.encode()])[0]
