"""The rows of a delimited file, by Arrow's parser. A line is a row, or is counted as skipped."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from graphssl._utils.arrays import Array
from graphssl._utils.tables import from_numpy, to_numpy
from graphssl.files.comments import find_comments
from graphssl.files.formulas import unescaped
from graphssl.files.layout import Layout
from graphssl.files.records import all_records, is_number, is_plainly_quoted, matches, scalar
from graphssl.files.source import Source
from graphssl.files.tidying import evened, unpadded

BLOCK = 2**18  # bytes, which stay in the processor's cache
MARKS = "#%\"' \t+-xX"
PER_BYTE, PER_LINE, PER_CELL = 7, 40, 16  # bytes of memory, at the peak
PER_TIDIED_LINE = 80  # more


class Rows(NamedTuple):
    columns: list[Any]
    lines: Array  # where each row is in the file
    positions: Array  # each row's number from 0, where a row of empty cells has one too
    skipped: Counter[str]


def parse(source: Source, data: bytes, layout: Layout, expected: Mapping[int, Any]) -> Rows:
    """Columns of strings, or of the `expected` types where the file is regular and they all fit."""
    tail = data[max(layout.start, len(data) - 100) :]
    line_ends = tail[len(tail.rstrip(b"\r\n")) :]
    body = np.frombuffer(data, np.uint8)[layout.start : len(data) - len(line_ends)]
    count = _line_count(body)
    memory = PER_BYTE * len(data) + (PER_LINE + PER_CELL * layout.width) * count
    source.require(memory)

    skipped = Counter(layout.above)
    marks = _marks(data, layout.start)
    table = _regular(pa.py_buffer(data)[layout.start :], marks, layout, expected)
    if table is not None and len(table) == count:
        lines = np.arange(1, count + 1, dtype=np.int32) + len(layout.above)
        skipped["empty"] += max(line_ends.count(b"\n") - 1, 0)
    else:
        del table
        source.require(memory + PER_TIDIED_LINE * count)
        table, lines = _tidied(source, data, layout, skipped)

    blanks = set(' \t"') - {layout.delimiter}  # a quoted cell may start with the delimiter
    is_padded = bool(marks & blanks) or not data.isascii()
    columns = [_cleaned(column, is_padded, "'" in marks) for column in table.columns]
    empty, again = _rows_of(columns, [""] * len(columns)), _repeated_headers(columns, layout)
    skipped.update(empty=len(empty), header=len(again))
    positions = np.arange(len(lines), dtype=np.int32)
    if len(empty) or len(again):
        kept = np.delete(positions, np.append(empty, again))
        columns, lines = [column.take(from_numpy(kept)) for column in columns], lines[kept]
        positions = kept - np.searchsorted(again, kept)
    return Rows(columns, lines, positions, +skipped)


def _line_count(body: Array) -> int:
    blocks = (body[start : start + BLOCK] for start in range(0, len(body), BLOCK))
    return 1 + sum(int(np.count_nonzero(block == ord("\n"))) for block in blocks)


def _marks(data: bytes, start: int) -> set[str]:
    """Those of MARKS that the rows hold. Each step that one calls for is skipped without it."""
    absent = set(MARKS)
    for block in range(start, len(data), BLOCK):
        absent = {mark for mark in absent if data.find(ord(mark), block, block + BLOCK) < 0}
    return set(MARKS) - absent


def _regular(text: Any, marks: set[str], layout: Layout, expected: Mapping[int, Any]) -> Any:
    """The table, or None if Arrow cannot take the text as it is. In most files it can."""
    is_spaced = layout.delimiter == " "
    if marks & set("#%") or (is_spaced and "\t" in marks):
        return None
    if '"' in marks and not is_plainly_quoted(text, str(layout.delimiter)):
        return None
    if pa.int64() in expected.values() and (marks & set("+-xX") or _has_leading_zero(text)):
        expected = {}  # as numbers, 007, +7 and 0x7 would all become 7
    try:
        table = _arrow(text, layout, layout.width, expected)
    except pa.ArrowInvalid:
        return None
    if is_spaced and any(len(_rows_of([column], [""])) for column in table.columns):
        return None  # Arrow sees an empty cell between two spaces
    return table


def _has_leading_zero(text: Any) -> bool:
    body = np.frombuffer(text, np.uint8)
    if len(body) > 1 and body[0] == ord("0") and chr(body[1]).isdigit():
        return True
    for start in range(0, len(body), BLOCK):
        block = body[start : start + BLOCK + 2]  # so that no three bytes fall between two blocks
        is_digit = (block >= ord("0")) & (block <= ord("9"))
        if (~is_digit[:-2] & (block[1:-1] == ord("0")) & is_digit[2:]).any():
            return True
    return False


def _tidied(
    source: Source, data: bytes, layout: Layout, skipped: Counter[str]
) -> tuple[Any, Array]:
    """The table and its lines, after leaving out what Arrow would stumble on."""
    delimiter = str(layout.delimiter)
    records, lines, malformed = all_records(data, layout.start, delimiter)
    lines += len(layout.above)
    blank, comments = matches(records, "^ *$"), find_comments(source, records, lines, layout)
    skipped.update(empty=int(blank.sum()), comment=int(comments.sum()))
    if (malformed := malformed & ~comments).any():
        raise source.error("a quotation mark is out of place.", int(lines[malformed.argmax()]))
    kept = np.flatnonzero(~(blank | comments))
    records, lines = records.take(from_numpy(kept)), lines[kept]
    if not len(lines):
        return pa.table([records.cast(pa.string())] * layout.width, [""] * layout.width), lines

    records = unpadded(records, data, delimiter)
    longest = pc.max(pc.binary_length(records)).as_py() + layout.width
    with suppress(pa.ArrowInvalid):
        return _arrow(_joined(records), layout, layout.width, {}, longest), lines
    records, width = evened(source, records, lines, layout)
    with source.parsing("a table"):
        return _arrow(_joined(records), layout, width, {}, longest), lines


def _joined(records: Any) -> Any:
    """One buffer, with a line feed after each record."""
    ended = pc.binary_join_element_wise(records, scalar(""), scalar("\n"))
    return ended.buffers()[2][: pc.sum(pc.binary_length(ended)).as_py()]


def _arrow(
    text: Any, layout: Layout, width: int, expected: Mapping[int, Any], longest: int = 0
) -> Any:
    """`longest` is the length of the longest record, which is known once they are tidied."""
    types = {str(j): expected.get(j, pa.string()) for j in range(width)}
    # Arrow works on each column of each block, so a wide table needs larger blocks.
    block = max(2**20, 2 * longest, min(2**13 * width, 2**25))
    is_tidied = longest > 0
    return csv.read_csv(
        pa.BufferReader(text),
        csv.ReadOptions(column_names=list(types), block_size=block),
        csv.ParseOptions(
            delimiter=layout.delimiter,
            newlines_in_values=is_tidied,
            ignore_empty_lines=not is_tidied,
        ),
        csv.ConvertOptions(column_types=types, null_values=[]),
        pa.system_memory_pool(),  # which NumPy can then reuse
    )


def _cleaned(column: Any, is_padded: bool, is_escaped: bool) -> Any:
    """Without the spaces around cells, and the apostrophes that guard formulas."""
    if column.type != pa.string():
        return column
    if is_padded:
        column = pc.utf8_trim_whitespace(column)
    return unescaped(column) if is_escaped else column


def _rows_of(columns: list[Any], cells: list[str]) -> Array:
    """The rows that consist of these cells."""
    same = np.ones(len(columns[0]), bool)
    for column, cell in zip(columns, cells, strict=True):
        if column.type != pa.string() or not same.any():
            return np.zeros(0, int)
        same &= to_numpy(pc.equal(column, scalar(cell).cast(pa.string())))
    return np.flatnonzero(same)


def _repeated_headers(columns: list[Any], layout: Layout) -> Array:
    """As files that were joined have. Where the header's words are names too, it is a row."""
    if not layout.names or is_number(layout.names[-1]):
        return np.zeros(0, int)
    rows = _rows_of(columns, layout.names)

    def is_name(word: str) -> bool:
        return sum(len(_rows_of([end], [word])) for end in columns[:2]) > len(rows)

    return rows[:0] if len(rows) and all(map(is_name, layout.names[:2])) else rows
