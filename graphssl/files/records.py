"""The grammar of delimited text. A record is a line, or several if a quoted cell spans them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphssl._utils.arrays import Array
from graphssl._utils.tables import to_numpy
from graphssl.files.source import with_line_feeds

# These patterns mean the same to Python and to Arrow.
QUOTED = r'"[^"]*(?:""[^"]*)*"'
MARKED = r"[ \t]*[#%]"
COMMENT = rf"{MARKED}(?:[\s#%=-]|$)"  # whereas "#python" may be a name
HINT = "sep=."  # a first line that tells Excel the delimiter
NUMBER = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"
CURRENCIES = "$€£¥"
# A number as a spreadsheet shows it, with either decimal mark and perhaps a unit.
is_number = re.compile(
    rf"[+-]?[{CURRENCIES}]?(\d[\d.,]*|[.,]\d+)([eE][+-]?\d+|\s?[%{CURRENCIES}])?"
).fullmatch


@dataclass(eq=False)
class Record:
    text: str
    cells: list[str]  # without the empty ones at the end
    last_line: int
    end: int  # in bytes
    kind: str = "row"  # until it is found to be "empty", a "comment", a "title" or the "header"

    @property
    def is_marked(self) -> bool:
        return bool(re.match(MARKED, self.text))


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
    pad, cell, record = patterns(delimiter)
    if delimiter == " ":
        cells = re.findall(cell, text, re.ASCII)
        if "#" in cells[1:-1]:
            del cells[cells.index("#", 1) :]
    elif '"' in text and re.fullmatch(record, text):
        cells = re.findall(f"{re.escape(delimiter)}{pad}({cell})", delimiter + text)
    else:
        cells = text.split(delimiter)
    return list(map(_unquoted, cells))


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    is_quoted = cell.startswith('"') and cell.endswith('"')
    return cell[1:-1].replace('""', '"').strip() if is_quoted else cell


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
        text = match[1].decode()
        cells = cells_of(text, delimiter)
        while cells and not cells[-1]:
            cells.pop()
        yield Record(text, cells, line, match.end())


def usual_width(rows: list[Record]) -> int:
    """That of most rows. Up to three cells, any row may fill one that the others leave empty."""
    rows = [row for row in rows if not row.is_marked] or rows
    widths = Counter(len(row.cells) for row in rows)
    commonest = max(widths, key=lambda width: (widths[width], width))
    return max(width for width in widths if width <= max(commonest, 3))


def padded(rows: list[Record], width: int) -> list[list[str]]:
    return [(row.cells + [""] * width)[:width] for row in rows]


def recurs(name: str, data: bytes, row: Record) -> bool:
    """Whether a name is a cell again below a row. A repeat of the whole row does not count."""
    if not name:
        return False
    word = re.escape(name.replace('"', '""').encode())
    # The word leads the pattern, since a search for a fixed start is many times quicker.
    cell = re.compile(rb'%s(?<=[\s,;|"]%s)(?![^\s,;|"])' % (word, word))
    line, offset = row.text.encode(), len(row.text.partition(name)[0].encode())
    places = (match.start() for match in cell.finditer(data, row.end - 1))
    return any(not data.startswith(line, place - offset) for place in places)


def all_records(data: bytes, start: int, delimiter: str) -> tuple[Any, Array, Array]:
    """The records from a byte on, the line on which each starts, and which are malformed."""
    text = with_line_feeds(data[start:])
    found = pc.split_pattern(strings([text.removesuffix(b"\n")]), "\n").flatten()
    lines, record = np.arange(1, len(found) + 1), f"^{patterns(delimiter)[2]}$"
    if b'"' not in text or matches(found, record).all():
        return found, lines, np.zeros(len(found), bool)
    texts = [match[1] for match in _scan(data, start, delimiter)]  # slower, but can span lines
    found = strings(texts)
    return found, np.cumsum([1, *map(_line_count, texts[:-1])]), ~matches(found, record)


def is_plainly_quoted(text: Any, delimiter: str) -> bool:
    """Whether quotation marks are only around whole cells of one line, as Arrow expects them."""
    ends = rf"\x{ord(delimiter):02x}\r\n"
    cell = rf'(?:"(?:[^"\r\n]|"")*"|[^"{ends}]*)'
    return is_whole_match(text, f"{cell}(?:[{ends}]{cell})*")


def is_whole_match(text: Any, pattern: str) -> bool:
    """For the bytes of a whole file, which Arrow matches far sooner than Python does."""
    ends = pa.py_buffer(np.array([0, len(text)], np.int64))
    whole = pa.Array.from_buffers(pa.large_string(), 1, [None, ends, pa.py_buffer(text)])
    return bool(matches(whole, f"^(?:{pattern})$")[0])


def matches(texts: Any, pattern: str) -> Array:
    return to_numpy(pc.match_substring_regex(texts, pattern))


def strings(texts: Sequence[bytes]) -> Any:
    """An Arrow array, by its buffers. pyarrow's own conversion would import pandas."""
    ends = np.cumsum([0, *map(len, texts)], dtype=np.int64)
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(b"".join(texts))]
    return pa.Array.from_buffers(pa.large_string(), len(texts), buffers)


def scalar(text: str) -> Any:
    return strings([text.encode()])[0]
