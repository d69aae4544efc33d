"""The rows of a delimited file, by Arrow's parser. A line is a row, or is counted as skipped."""

import re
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
from graphssl.files.formulas import unescaped
from graphssl.files.layout import Layout
from graphssl.files.records import (
    COMMENT,
    MARKED,
    QUOTED,
    all_records,
    cells_of,
    is_number,
    is_plainly_quoted,
    matches,
    patterns,
    scalar,
)
from graphssl.files.source import Source

BLOCK = 2**18  # bytes, which stay in the processor's cache


class Rows(NamedTuple):
    columns: list[Any]
    lines: Array  # where each row is in the file
    positions: Array  # each row's number from 0, where a row of empty cells has one too
    skipped: Counter[str]


def parse(source: Source, data: bytes, layout: Layout, expected: Mapping[int, Any]) -> Rows:
    """Columns of strings, or of the `expected` types where the file is regular and they all fit."""
    skipped = Counter(layout.above)
    regular = _regular(source, data, layout, expected, skipped)
    table, lines = regular or _tidied(source, data, layout, skipped)
    blanks = ' \t"'.replace(str(layout.delimiter), "")  # a quoted cell may hide the delimiter
    padded, escaped = _holds(data, layout, blanks) or not data.isascii(), _holds(data, layout, "'")
    columns = table.columns
    for j in (j for j, column in enumerate(columns) if column.type == pa.string()):
        columns[j] = pc.utf8_trim_whitespace(columns[j]) if padded else columns[j]
        columns[j] = unescaped(columns[j]) if escaped else columns[j]

    empty, again = _rows_of(columns, [""] * len(columns)), _repeated_headers(columns, layout)
    skipped.update(empty=len(empty), header=len(again))
    positions = np.arange(len(lines) - len(again), dtype=np.int32)
    if len(empty) or len(again):
        kept = np.delete(np.arange(len(lines)), np.append(empty, again))
        columns, lines = [column.take(from_numpy(kept)) for column in columns], lines[kept]
        positions = kept - np.searchsorted(again, kept)
    return Rows(columns, lines, positions, +skipped)


def _holds(data: bytes, layout: Layout, marks: str) -> bool:
    return any(data.find(mark.encode(), layout.start) >= 0 for mark in marks)


def _regular(
    source: Source, data: bytes, layout: Layout, expected: Mapping[int, Any], skipped: Counter[str]
) -> tuple[Any, Array] | None:
    """The table and its lines, if Arrow finds a row on every line. So it does in most files."""
    start, delimiter = layout.start, str(layout.delimiter)
    tail = re.split(rb"[^\r\n]", data[max(start, len(data) - 100) :])[-1]  # the last line ends
    body = np.frombuffer(data, np.uint8)[start : len(data) - len(tail)]
    blocks = [body[k : k + BLOCK + 2] for k in range(0, len(body), BLOCK)]
    count = 1 + sum(int(np.count_nonzero(block[:BLOCK] == ord("\n"))) for block in blocks)
    source.require(7 * len(data) + (40 + 16 * layout.width) * count)

    if _holds(data, layout, "#%" + "\t" * (delimiter == " ")):
        return None
    if _holds(data, layout, '"') and not is_plainly_quoted(data[start:], delimiter):
        return None
    if pa.int64() in expected.values() and (
        _holds(data, layout, "+-") or _has_leading_zero(blocks)
    ):
        expected = {}  # as a number, 007 would become 7
    try:
        table = _arrow(pa.py_buffer(data)[start:], layout, layout.width, expected)
    except pa.ArrowInvalid:
        return None
    if len(table) != count or (delimiter == " " and _has_gaps(table)):
        return None
    skipped["empty"] += max(tail.count(b"\n") - 1, 0)
    return table, np.arange(1, count + 1, dtype=np.int32) + len(layout.above)


def _arrow(
    text: Any, layout: Layout, width: int, expected: Mapping[int, Any], longest: int = 0
) -> Any:
    """`longest` is the longest record, which is known once they have been tidied."""
    types = {str(j): expected.get(j, pa.string()) for j in range(width)}
    block = max(2**20, 2 * longest, min(2**13 * width, 2**25))
    return csv.read_csv(
        pa.BufferReader(text),
        csv.ReadOptions(column_names=list(types), block_size=block),
        csv.ParseOptions(
            delimiter=layout.delimiter,
            newlines_in_values=bool(longest),
            ignore_empty_lines=not longest,
        ),
        csv.ConvertOptions(column_types=types, null_values=[]),
        pa.system_memory_pool(),  # which NumPy can then reuse
    )


def _has_leading_zero(blocks: list[Array]) -> bool:
    """Blocks overlap by two bytes."""
    for k, block in enumerate(blocks):
        zero, digit = block == ord("0"), block - np.uint8(ord("0")) < 10
        goes_on = zero[:-1] & (digit[1:] | (block[1:] | 32 == ord("x")))  # as 007 and 0x7 do
        if (goes_on[1:] & ~digit[:-2]).any() or (k == 0 and goes_on[:1].any()):
            return True
    return False


def _has_gaps(table: Any) -> bool:
    """Arrow sees an empty cell between two spaces."""
    return any(len(_rows_of([column], [""])) for column in table.columns)


def _rows_of(columns: list[Any], cells: list[str]) -> Array:
    """The rows that consist of these cells."""
    same = np.ones(len(columns[0]), bool)
    for column, cell in zip(columns, cells, strict=True):
        text = column.type == pa.string()
        same &= text and to_numpy(pc.equal(column, scalar(cell).cast(pa.string())))
        if not same.any():
            break
    return np.flatnonzero(same)


def _repeated_headers(columns: list[Any], layout: Layout) -> Array:
    """As files that were joined have. Where the header's words are names too, it is a row."""
    if not layout.names or is_number(layout.names[-1]):
        return np.zeros(0, int)
    rows = _rows_of(columns, layout.names)
    ends, words = columns[:2], layout.names[:2]
    counts = (sum(len(_rows_of([end], [word])) for end in ends) for word in words)
    return rows[:0] if len(rows) and min(counts) > len(rows) else rows


def _tidied(
    source: Source, data: bytes, layout: Layout, skipped: Counter[str]
) -> tuple[Any, Array]:
    """The table and its lines, after leaving out what Arrow would stumble on."""
    delimiter = str(layout.delimiter)
    records, lines, malformed = all_records(data, layout.start, delimiter)
    lines += len(layout.above)
    blank, comments = matches(records, "^ *$"), _comments(source, records, lines, layout)
    skipped.update(empty=int(blank.sum()), comment=int(comments.sum()))
    if (malformed := malformed & ~comments).any():
        raise source.error("a quotation mark is out of place.", int(lines[malformed.argmax()]))
    if len(kept := np.flatnonzero(~(blank | comments))) < len(lines):
        records, lines = records.take(from_numpy(kept)), lines[kept]
    if not len(lines):
        return pa.table([records.cast(pa.string())] * layout.width, [""] * layout.width), lines

    pad, cell, _ = patterns(delimiter)
    if delimiter == " " and b'"' not in data:
        records = pc.replace_substring_regex(records, r"\s#\s.*", "") if b"#" in data else records
        words = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(records))
        records = pc.binary_join(words.cast(pa.list_(pa.large_string())), scalar(" "))
    elif delimiter == " ":
        records = pc.utf8_rtrim(
            pc.replace_substring_regex(records, f"{pad}({cell}){pad}", r"\1 "), " "
        )
    elif b' "' in data or (b'\t"' in data and delimiter != "\t"):
        ended = f"{pad}({cell}(?:{re.escape(delimiter)}|$))"
        records = pc.replace_substring_regex(records, ended, r"\1")

    longest = pc.max(pc.binary_length(records)).as_py() + layout.width
    with suppress(pa.ArrowInvalid):
        return _arrow(_joined(records), layout, layout.width, {}, longest), lines
    records, width = _evened(source, records, lines, layout)
    with source.parsing("a table"):
        return _arrow(_joined(records), layout, width, {}, longest), lines


def _joined(records: Any) -> Any:
    ended = pc.binary_join_element_wise(records, scalar(""), scalar("\n"))
    return ended.buffers()[2][: pc.sum(pc.binary_length(ended)).as_py()]


def _evened(source: Source, records: Any, lines: Array, layout: Layout) -> tuple[Any, int]:
    """Short rows get empty cells, and long ones may only have empty cells to spare."""
    delimiter = str(layout.delimiter)
    alone = ~matches(records, re.escape(delimiter)) & (layout.width > 2 and delimiter != " ")
    if alone.any():  # a footer, or a row with another delimiter
        line = int(lines[alone.argmax()])
        raise source.error(f"there is one cell here, and {layout.width} in other rows.", line)
    records = pc.utf8_rtrim(records, f"{delimiter} \t")
    quoted = rf"(^|{re.escape(delimiter)}){QUOTED}"
    counts = 1 + to_numpy(
        pc.count_substring(pc.replace_substring_regex(records, quoted, r"\1"), delimiter)
    )
    width = layout.width if layout.names else max(layout.width, min(counts.max(), 3))
    if (long := counts > width).any():
        raise source.error(
            f"there are {counts[long.argmax()]} cells here, and {layout.width} in "
            f"{'the header' if layout.names else 'most rows'}. Put quotation marks around a name "
            f"or a number that holds {delimiter!r}, or give --delimiter.",
            int(lines[long.argmax()]),
        )
    padding = pc.binary_repeat(scalar(delimiter), from_numpy(width - counts))
    return pc.binary_join_element_wise(records, padding, scalar("")), int(width)


def _comments(source: Source, records: Any, lines: Array, layout: Layout) -> Array:
    """A line that starts with # or % is a comment, unless it has the cells of a row."""
    marked, delimiter = matches(records, f"^{MARKED}").copy(), str(layout.delimiter)
    if source.dialect.comments is not None:
        return marked & source.dialect.comments
    rows = np.flatnonzero(marked)
    fitting = {}
    for row, text in zip(rows.tolist(), records.take(from_numpy(rows)).to_pylist(), strict=True):
        cells, spaced = cells_of(text, delimiter), re.match(COMMENT, text)
        prose = spaced and (delimiter == " " or ", " in re.sub(QUOTED, "", text))
        if not prose and min(layout.width, 2) <= len(cells) and not any(cells[layout.width :]):
            fitting[row] = cells[0], spaced
    if not fitting:
        return marked

    parts = pc.split_pattern(records, delimiter, max_splits=2)
    firsts = pc.list_slice(parts.take(from_numpy(np.flatnonzero(~marked))), 0, 1).flatten()
    others = pa.concat_arrays([firsts, pc.list_slice(parts, 1, 2).flatten()])
    names = set(pc.utf8_trim(others, ' "').unique().to_pylist())
    mostly = 2 * len(fitting) > len(records)  # as in a list of hashtags
    for row, (name, spaced) in fitting.items():
        bare = name.lstrip("#% ")
        number = layout.numeric(0) and is_number(bare)
        commented_out = number or bare in names
        if name in names or not (spaced or commented_out or (delimiter == " " and not mostly)):
            marked[row] = False
        elif not ((spaced and commented_out) or (delimiter == " " and number)):
            raise source.error(
                f"{name!r} may start a comment or be a name. Put quotation marks around a name, "
                "or give --comments or --no-comments.",
                int(lines[row]),
            )
    return marked
