"""Which rows of a text file are its title, its header, its comments and its data."""

from collections import Counter
from collections.abc import Callable
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphssl._utils.errors import InputError
from graphssl.files.arrow import strings, take, to_numpy
from graphssl.files.bulk import cut, regular
from graphssl.files.cells import Cells, split
from graphssl.files.formulas import unescaped
from graphssl.files.source import Source
from graphssl.files.table import PARQUET, Table, is_number, read_parquet

TOP = 12  # rows among which a header is sought
SAMPLE = 50  # rows that show what the data is like
HEAD = 300  # lines, which show how the file is written


class NoRows(InputError):
    """Which is no fault in one part of a larger table."""


def read_table(
    source: Source,
    is_header: Callable[[list[str]], bool],
    judge: Callable[[Table], bool],
    tidy: Callable[[str], str] = str,
) -> Table:
    """`is_header` knows a header by its words. If it knows none, `judge` rules on the first row."""
    if source.suffix in PARQUET:
        return read_parquet(source)
    text = tidy(source.text())
    head, rest = cut(text, HEAD)
    cells = split(source, head)
    if rest and len(cells.lines) < SAMPLE:  # the head is nearly all comments
        cells, rest = split(source, text), ""
    if not len(cells.lines):
        raise NoRows(source.error("it has no rows."))
    names, headed, first, width = _layout(cells, is_header, source.dialect.header)
    table = _columns(source, cells, first, width, bool(headed))
    if rest and (more := regular(rest, cells.delimiter, len(table.columns))):
        pairs = zip(table.columns, more, strict=True)
        table.columns = [pa.concat_arrays([top, *below.chunks]) for top, below in pairs]
        table.lines = np.append(table.lines, HEAD + 1 + np.arange(len(more[0])))
    elif rest:
        table = _columns(source, split(source, text), first, width, bool(headed))
    if headed is None and judge(table):
        names, headed, table = table.first(), True, table.only(np.arange(1, len(table.lines)))
    if headed:
        table.names = [unescaped(name) for name in (names[0].lstrip("#% "), *names[1:])]
        table = _without(table, names)
    if not len(table.lines):
        raise NoRows(source.error("it has no rows below its header."))
    return _without_comments(table, cells.quoted)


def _layout(
    cells: Cells, is_header: Callable[[list[str]], bool], headed: bool | None
) -> tuple[list[str], bool | None, int, int]:
    """The row after any title, whether that is a header, and the data's first row and width."""
    top = [cells.row(i) for i in range(min(len(cells.lines), SAMPLE))]
    width = max(Counter(map(len, top)).most_common(), key=lambda pair: pair[::-1])[0]
    headers = [i for i, row in enumerate(top[:TOP]) if is_header(row) and _no_data(top, i)]
    if headers and headed is not False:
        first, headed = headers[0], True
        if first and len(top[first]) < width and headers[1:]:  # a title that has a header's words
            first = headers[1]
    else:
        first = _after_title(top, width)
    names, *rows = top[first:]
    if not headed:
        return names, headed, first, width
    numbered = (row[:1] == [str(k)] and len(row) == len(names) + 1 for k, row in enumerate(rows, 1))
    if rows and cells.quoted and all(numbered):
        names = ["", *names]  # R writes no name for its column of row numbers
    return names, headed, first + 1, len(names)


def words_over_numbers(table: Table) -> bool:
    """Whether some column has only numbers, below a word that it does not hold again."""
    tops = [column[:SAMPLE].to_pylist() for column in table.columns]
    return any(
        word and not is_number(word) and any(rest) and all(map(is_number, filter(None, rest)))
        for word, *rest in tops
    )


def _no_data(top: list[list[str]], count: int) -> bool:
    """Whether the first rows could be a title: none of their names comes again below."""
    below = {cell for row in top[count:] for cell in row if cell and not is_number(cell)}
    return not any(
        len(row) > 1 and (set(row) <= below or all(map(is_number, row))) for row in top[:count]
    )


def _after_title(top: list[list[str]], width: int) -> int:
    """A title is one cell, or words where all else is numbers."""
    for i, row in enumerate(top[: min(TOP, len(top) - 1)]):
        words = not any(map(is_number, row[:2]))
        numeric = [words and all(map(is_number, chain(*top[i + k :]))) for k in (1, 2)]
        alone = sum(map(bool, row)) == 1 < width and words
        misfit = len(row) != width and (row[0].startswith(("#", "%")) or numeric[0])
        over_header = numeric[1] and top[i + 2 :] and not any(map(is_number, top[i + 1]))
        if not (alone or misfit or (over_header and not set(row) & set(top[i + 1]))):
            return i
    return min(TOP, len(top) - 1)


def _columns(source: Source, cells: Cells, first: int, width: int, headed: bool) -> Table:
    """Short rows end in empty cells. Long ones are an error, unless they are comments."""
    starts, lines = cells.starts[first:-1], cells.lines[first:]
    counts, values = np.diff(cells.starts[first:]), cells.values
    kept = counts <= width
    if not kept.all():
        filled = np.append(0, np.cumsum(to_numpy(pc.binary_length(values)) > 0))
        kept = filled[starts + counts] == filled[starts + np.minimum(counts, width)]
    for i in np.flatnonzero(~kept).tolist():
        row = cells.row(first + i)
        if row[0].startswith(("#", "%")) and lines[i] not in cells.quoted:
            continue
        if row[width].startswith("#"):
            kept[i] = True
        elif not headed and len(row) <= max(3, np.median(counts)):  # most rows leave it empty
            return _columns(source, cells, first, len(row), headed)
        else:
            raise source.error(
                f"there are {len(row)} cells here, and {width} in "
                f"{'the header' if headed else 'most rows'}. Put quotation marks around a name or "
                f"a number that holds {cells.delimiter!r}, or give --delimiter.",
                int(lines[i]),
            )
    starts, counts = starts[kept], counts[kept]
    if (counts < width).any():
        values = pa.concat_arrays([values, strings([""])])
    columns = [
        take(values, np.where(j < counts, starts + j, len(values) - 1)) for j in range(width)
    ]
    return Table(source, columns, None, lines[kept], cells.delimiter)


def _without(table: Table, header: list[str]) -> Table:
    """Files that were joined repeat their header."""
    same = np.ones(len(table.lines), bool)
    for column, name in zip(table.columns, strings(header), strict=True):
        if not (same := same & to_numpy(pc.equal(column, name))).any():
            return table
    return table if any(map(is_number, header)) else table.only(np.flatnonzero(~same))


def _without_comments(table: Table, quoted: set[int]) -> Table:
    """A row that starts with # is a comment among numbers, and otherwise a name such as #python."""
    names = table.columns[0]
    marked = to_numpy(pc.or_(pc.starts_with(names, "#"), pc.starts_with(names, "%")))
    rows = [i for i in np.flatnonzero(marked).tolist() if table.lines[i] not in quoted]
    if not rows or marked.mean() > 0.5:
        return table
    others = take(names, np.flatnonzero(~marked))
    if all(map(is_number, others[: SAMPLE**2].to_pylist())):
        return table.only(np.flatnonzero(~marked))
    seconds, kept = table.columns[:2][-1].to_pylist(), np.ones(len(names), bool)
    known = Counter([*others.to_pylist(), *seconds])
    for i in rows:
        kept[i], name = bool(seconds[i]), names[i].as_py()
        prose = " " in name or (table.delimiter == " " and known[seconds[i]] < 2)
        if kept[i] and name not in known and (prose or name[1:] in known):
            raise table.error(
                f"{name!r} may start a comment or be a name. Put a space after the {name[0]} of a "
                "comment, or quotation marks around a name.",
                i,
            )
    return table.only(np.flatnonzero(kept))
