"""A delimited file, a workbook or Parquet, as named columns. Every reader of tables starts here."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from graphssl._utils.errors import InputError, listing
from graphssl._utils.tables import is_text
from graphssl.files.delimited import Rows, parse
from graphssl.files.headers import Rules, counts, plain
from graphssl.files.layout import SAMPLE, Layout, NoRows, settle
from graphssl.files.matrices import MATRICES
from graphssl.files.source import Source
from graphssl.files.stored import PARQUET, WORKBOOKS, as_strings, read_parquet, read_workbook

# Read as delimited text, these would fail with a message about encodings or quotation marks.
NO_TABLES = *MATRICES, ".graphml", ".gexf", ".gml", ".json", ".jsonl", ".xls", ".ods", ".zip"


class Table:
    """The layout, by which columns are chosen, and after `load` the columns themselves.

    Args:
        content: UTF-8 text, or an Arrow table.
    """

    def __init__(self, source: Source, content: Any, layout: Layout) -> None:
        self.source, self.content, self.layout = source, content, layout
        self.names, self.width = layout.names, layout.width

    @staticmethod
    def open(source: Source, rules: Rules, tidy: Callable[[bytes], bytes] = bytes) -> Table:
        if source.suffix in NO_TABLES:
            raise source.error("a table is needed here. Save it as CSV, Parquet or .xlsx.")
        if source.suffix in PARQUET:
            return Table.of_arrow(source, read_parquet(source))
        if source.suffix in WORKBOOKS:
            source.dialect = replace(source.dialect, delimiter=",")
            data = read_workbook(source)
        else:
            data = tidy(source.utf8())
        return Table(source, data, settle(source, data, rules))

    @staticmethod
    def of_arrow(source: Source, table: Any) -> Table:
        if not len(table):
            raise NoRows(source.error("it has no rows."))
        top = (column[:SAMPLE].to_pylist() for column in table.columns)
        sample = [["" if c is None else str(c) for c in row] for row in zip(*top, strict=True)]
        return Table(source, table, Layout(None, table.column_names, sample))

    def load(self, expected: Mapping[int, Any] | None = None) -> Table:
        """Read the rows. Columns of text come in their `expected` types, if all of them fit."""
        content, self.content = self.content, None
        if self.layout.delimiter is None:
            positions = np.arange(len(content))
            rows = Rows(content.columns, positions + 1, positions, Counter())
        else:
            rows = parse(self.source, content, self.layout, expected or {})
        self.columns, self.lines, self.positions, skipped = rows
        self.width = len(self.columns)
        if not len(self.lines):
            raise NoRows(self.source.error("it has no rows."))
        account = [f"{len(self.lines):,} rows"]
        for kind, count in skipped.items():
            account.append(f"{count:,} {kind} {'line' if count == 1 else 'lines'}")
        self.source.note(", ".join(account))
        return self

    def error(self, cause: str, row: int) -> InputError:
        unit = "line" if self.layout.delimiter else "row"
        return self.source.error(cause, int(self.lines[row]), unit)

    def title(self, j: int) -> str:
        return (self.names and self.names[j]) or str(j + 1)

    def titles(self, columns: Iterable[int]) -> str:
        return listing(map(self.title, columns))

    def note_roles(self, **roles: int | None) -> None:
        used = (f"{role} in column {self.title(j)!r}" for role, j in roles.items() if j is not None)
        self.source.note(", ".join(used))

    def find(self, names: Iterable[str]) -> int | None:
        """The column with the first of these plain names that any has."""
        titles = list(map(plain, self.names or ()))
        for name in names:
            if titles.count(name) > 1:
                raise self.source.error(f"two columns are named {name!r}. Give one by its number.")
            if name in titles:
                return titles.index(name)
        return None

    def lookup(self, name: str) -> int | None:
        """The column that the user asked for, by its name or else its number from 1."""
        if self.names and self.names.count(name) == 1:
            return self.names.index(name)
        if name.isdecimal() and 1 <= int(name) <= self.width:
            return int(name) - 1
        return self.find([plain(name)])

    def named(self, name: str) -> int:
        if (found := self.lookup(name)) is None:
            raise self.source.error(
                f"there is no column {name!r}, only {self.titles(range(self.width))}."
            )
        return found

    @property
    def has_index(self) -> bool:
        """Whether the header leaves the first column unnamed, as pandas and R do."""
        return bool(self.names and not self.names[0])

    def counts_rows(self, j: int) -> bool:
        """Whether a column is only the rows' numbers, from 0 or 1."""
        cells = self.layout.column(j)
        return len(cells) > 1 and (counts(cells) or counts(cells, 1))

    def is_text(self, j: int) -> bool:
        return is_text(self.columns[j].type)

    def strings(self, j: int) -> Any:
        if self.layout.delimiter and self.is_text(j):
            return self.columns[j]
        with self.source.parsing(f"names in column {self.title(j)!r}"):
            return as_strings(self.columns[j])

    def texts(self, j: int) -> list[str]:
        if pa.types.is_nested(self.columns[j].type):  # Parquet's lists, which Arrow cannot spell
            return ["" if cell is None else str(cell) for cell in self.columns[j].to_pylist()]
        texts: list[str] = self.strings(j).to_pylist()
        return texts
