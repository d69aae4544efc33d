"""A text or Parquet file as columns, without its title, header and comments."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphssl.arrays import Array
from graphssl.errors import InputError, listing
from graphssl.files.arrow import strings, take, to_numpy
from graphssl.files.cells import Cells, split
from graphssl.files.formulas import unescaped
from graphssl.files.source import Source

PARQUET = ".parquet", ".pq"
TOP = 12  # rows among which a header is sought
is_number = re.compile(r"[+-]?(\d[\d.,]*|[.,]\d+)([eE][+-]?\d+)?").fullmatch


def plain(name: str) -> str:
    """A column's name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


@dataclass
class Table:
    """Arrow columns, which from a text file are all strings.

    Attributes:
        names: The header's cells, or None if there is none.
        lines: Each row's line in the file.
        delimiter: None for Parquet.
    """

    source: Source
    columns: list[Any]
    names: list[str] | None
    lines: Array
    delimiter: str | None

    def error(self, cause: str, row: int) -> InputError:
        return self.source.error(cause, int(self.lines[row]), "line" if self.delimiter else "row")

    def title(self, j: int) -> str:
        return (self.names and self.names[j]) or str(j + 1)

    def find(self, names: Collection[str]) -> int | None:
        """The column with the first of these plain names that any has."""
        titles = list(map(plain, self.names or ()))
        for name in filter(titles.__contains__, names):
            if titles.count(name) > 1:
                raise self.source.error(f"two columns are named {name!r}.")
            return titles.index(name)
        return None

    def named(self, name: str) -> int:
        """The column that the user asked for, by its name or else its number from 1."""
        titles = [self.title(j) for j in range(len(self.columns))]
        found = titles.index(name) if name in titles else self.find([plain(name)])
        if found is None:
            raise self.source.error(f"there is no column {name!r}, only {listing(titles)}.")
        return found

    def strings(self, j: int) -> Any:
        column = self.columns[j]
        if self.delimiter:
            return column
        with self.source.parsing("a table of names"):
            return column.cast(pa.large_string()).fill_null("")

    def decoded(self, values: Any) -> list[str]:
        texts: list[str] = values.to_pylist()
        marked = self.delimiter and pc.any(pc.starts_with(values, "'")).as_py()
        return list(map(unescaped, texts)) if marked else texts

    def texts(self, j: int) -> list[str]:
        return self.decoded(self.strings(j))

    def recurs(self, text: str, columns: Collection[int]) -> int:
        """How often this text is in these columns."""
        one = strings([text])[0]
        return sum(pc.sum(pc.equal(self.columns[j], one)).as_py() or 0 for j in columns)

    def only(self, rows: Array) -> "Table":
        return replace(self, columns=[take(c, rows) for c in self.columns], lines=self.lines[rows])


def read_table(
    source: Source,
    is_header: Callable[[list[str]], bool],
    guess: Callable[[Table], bool],
    tidy: Callable[[str], str] = str,
) -> Table:
    """`is_header` knows a header by its words. If none is, `guess` judges the first row."""
    if source.suffix in PARQUET:
        return _parquet(source)
    cells = split(source, tidy(source.text()))
    if not len(cells.lines):
        raise source.error("it has no rows.")
    top = [cells.row(i) for i in range(min(len(cells.lines), 4 * TOP))]
    width = max(Counter(map(len, top)).most_common(), key=lambda pair: pair[::-1])[0]
    first = _first_row(top, width)
    headed = source.dialect.header
    if headed is not False:
        for i, row in enumerate(top[:TOP]):
            # Above a header there may be a title, but no row that looks like the data.
            if len(row) >= width and is_header(row) and i <= first + 1:
                first, headed = i, True
                break
    table = _columns(source, cells, first, len(top[first]) if headed else width, bool(headed))
    if headed is None:
        headed = _words_over_numbers(table) or guess(table)
    if headed:
        names = [unescaped(column[0].as_py()) for column in table.columns]
        table = replace(table, columns=[c[1:] for c in table.columns], lines=table.lines[1:])
        table.names = [names[0].lstrip("#% "), *names[1:]]
    if not len(table.lines):
        raise source.error("it has no rows below its header.")
    return _without_comments(table, cells.quoted)


def _first_row(top: list[list[str]], width: int) -> int:
    """The first that is no title. A title is one cell, or words where the rest are numbers."""
    numeric = len(top) > 1 and all(map(is_number, top[-1]))
    for i, row in enumerate(top[: min(TOP, len(top) - 1)]):
        alone = sum(map(bool, row)) == 1 < width and not is_number(row[0])
        wordy = numeric and not is_number(row[0]) and not all(map(is_number, top[i + 1]))
        misfit = len(row) != width and (row[0][:1] in "#%" or (numeric and not is_number(row[0])))
        if not (alone or misfit or (wordy and not any(map(is_number, top[i + 1])))):
            return i
    return min(TOP, len(top) - 1)


def _columns(source: Source, cells: Cells, first: int, width: int, headed: bool) -> Table:
    """Short rows end in empty cells. Long ones are an error, unless they are comments."""
    starts, lines = cells.starts[first:-1], cells.lines[first:]
    counts, kept = np.diff(cells.starts[first:]), np.ones(len(lines), bool)
    filled = np.append(0, np.cumsum(to_numpy(pc.binary_length(cells.values)) > 0))
    for i in np.flatnonzero(filled[starts + counts] > filled[starts + np.minimum(counts, width)]):
        row = cells.row(first + i)
        rest = row[width]
        if row[0][:1] in "#%" and row[0] and lines[i] not in cells.quoted:
            kept[i] = False
        elif not rest.startswith("#"):
            if (counts >= len(row)).all() or (len(row) == 3 and not headed):  # a column with gaps
                return _columns(source, cells, first, len(row), headed)
            raise source.error(
                f"there are {len(row)} cells here, and {width} in most rows. Put quotation marks "
                f"around a name that holds {cells.delimiter!r}, or give --delimiter.",
                int(lines[i]),
            )
    starts, counts = starts[kept], counts[kept]
    values = (
        pa.concat_arrays([cells.values, strings([""])]) if counts.min() < width else cells.values
    )
    columns = [
        take(values, np.where(j < counts, starts + j, len(values) - 1)) for j in range(width)
    ]
    return Table(source, columns, None, lines[kept], cells.delimiter)


def _words_over_numbers(table: Table) -> bool:
    """Whether the first row has no number, and some column has nothing else below it."""
    tops = [column[: 4 * TOP].to_pylist() for column in table.columns]
    if any(is_number(top[0]) for top in tops) or any(
        table.recurs(t[0], {0, j}) > 1 for j, t in enumerate(tops[:2])
    ):
        return False
    return any(
        top[0] and any(top[1:]) and all(map(is_number, filter(None, top[1:]))) for top in tops
    )


def _without_comments(table: Table, quoted: set[int]) -> Table:
    """A row that starts with # is a comment among numbers, and otherwise a name such as #python."""
    names = table.columns[0]
    marked = to_numpy(pc.or_(pc.starts_with(names, "#"), pc.starts_with(names, "%")))
    rows = [i for i in np.flatnonzero(marked).tolist() if table.lines[i] not in quoted]
    if not rows or marked.mean() > 0.5:
        return table
    others = take(names, np.flatnonzero(~marked))
    if all(map(is_number, others[: 100 * TOP].to_pylist())):
        return table.only(np.flatnonzero(~marked))
    seconds, kept = table.columns[:2][-1].to_pylist(), np.ones(len(names), bool)
    known = set(others.to_pylist()) | set(seconds)
    for i in rows:
        kept[i], name = bool(seconds[i]), names[i].as_py()
        if kept[i] and name not in known and (" " in name or name[1:] in known):
            raise table.error(
                f"{name!r} may start a comment or be a name. Put a space after the {name[0]} of a "
                "comment, or quotation marks around a name.",
                i,
            )
    return table.only(np.flatnonzero(kept))


def _parquet(source: Source) -> Table:
    import pyarrow.parquet as pq

    with source.parsing("Parquet"), open(source.path, "rb") as file:
        opened = pq.ParquetFile(file)
        source.require(48 * opened.metadata.num_rows * opened.metadata.num_columns)
        data = opened.read()
    if not len(data):
        raise source.error("it has no rows.")
    names = ["" if name.startswith("__index_level") else name for name in data.column_names]
    columns = [column.combine_chunks() for column in data.columns]
    return Table(source, columns, names, np.arange(1, len(data) + 1), None)
