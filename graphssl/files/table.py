"""A file as named columns."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphssl._utils.arrays import Array
from graphssl._utils.errors import InputError, listing
from graphssl.files.arrow import strings, take
from graphssl.files.formulas import unescaped
from graphssl.files.source import Source

PARQUET = ".parquet", ".pq"
# What people write for a missing value.
MARKERS = "-1", "-1.0", "NA", "N/A", "#N/A", "NaN", "nan", "null", "NULL", "None", "?"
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
            if pa.types.is_floating(column.type):
                column = pc.if_else(pc.is_nan(column), None, column)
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

    def counts_rows(self, j: int) -> bool:
        """Whether a column is only the rows' numbers, from 0 or 1."""
        top = self.strings(j)[:100].to_pylist()
        return len(top) > 1 and top in (
            [str(k + first) for k in range(len(top))] for first in (0, 1)
        )

    def first(self) -> list[str]:
        return [column[0].as_py() for column in self.columns]

    def only(self, rows: Array) -> "Table":
        return replace(self, columns=[take(c, rows) for c in self.columns], lines=self.lines[rows])


def read_parquet(source: Source) -> Table:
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
