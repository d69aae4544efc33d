"""Tables that are not stored as text: Parquet, and Excel's workbooks."""

import csv
from io import BytesIO, StringIO
from typing import Any
from zipfile import ZipFile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy import pyarrow.parquet as pq

from graphssl._utils.errors import listing
from graphssl._utils.extras import needs
from graphssl._utils.tables import from_numpy
from graphssl.files.records import scalar
from graphssl.files.source import SWELLING, Source

PARQUET = ".parquet", ".pq"
WORKBOOKS = ".xlsx", ".xlsm"


def read_parquet(source: Source, groups: range | None = None) -> Any:
    """An Arrow table of all the row groups, or some. An index comes first, as in pandas' CSV."""
    whole = source.zipped or not source.path.is_file()  # only a plain file can be read in any order
    with source.parsing("Parquet"), BytesIO(source.bytes()) if whole else source.open() as stream:
        file = pq.ParquetFile(stream)
        parts = [file.metadata.row_group(k) for k in range(file.num_row_groups)]
        groups = range(len(parts)) if groups is None else groups
        sizes = (
            4 * parts[k].total_byte_size + 48 * parts[k].num_rows * parts[k].num_columns
            for k in groups
        )
        source.require(sum(sizes))
        table = file.read_row_groups(groups)
        first = sum(part.num_rows for part in parts[: groups.start])
        for index in (table.schema.pandas_metadata or {}).get("index_columns", [])[::-1]:
            if isinstance(index, str):
                name, column = "" if index.startswith("__index_level") else index, table[index]
                table = table.drop_columns(index).add_column(0, name, column)
            elif (
                index["name"] is not None
                or index["start"]
                or index["step"] != 1
                or table.num_columns < 2
            ):
                numbers = index["start"] + index["step"] * np.arange(first, first + len(table))
                table = table.add_column(0, str(index["name"] or ""), from_numpy(numbers))
    return table


def as_strings(column: Any) -> Any:
    """A Parquet column as names. A whole number has no decimals, and what is missing is empty."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if not pa.types.is_floating(column.type):
        return column.cast(pa.string()).fill_null(scalar("").cast(pa.string()))
    column = pc.if_else(pc.is_nan(column), None, column)
    whole = pc.and_(pc.equal(column, pc.floor(column)), pc.is_finite(column))
    integers = pc.if_else(whole, column, None).cast(pa.int64())
    integers.cast(column.type)  # which raises if a float this large may have lost digits
    return pc.coalesce(integers.cast(pa.string()), column.cast(pa.string()), "")


def read_workbook(source: Source) -> bytes:
    """A sheet as CSV, so that its titles and header are found as in any other table."""
    with needs("excel", f"{source.path}: reading it"):
        from openpyxl import load_workbook

    data, text = BytesIO(source.bytes()), StringIO()
    with source.parsing("a workbook"):
        source.require(SWELLING * sum(member.file_size for member in ZipFile(data).infolist()))
        book = load_workbook(data, read_only=True, data_only=True)
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        for sheet in sheets.values():
            sheet.reset_dimensions()  # some programs record them wrongly
        filled = [name for name, sheet in sheets.items() if any(map(any, sheet.values))]
        name = source.sheet or (filled[0] if len(filled) == 1 else None)
        if name not in filled:
            raise source.error(f"name a sheet, as in {source.path.name}#NAME: {listing(filled)}.")
        rows = ([_cell(value) for value in row or [""]] for row in sheets[name].values)
        csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    source.note(f"the sheet {name!r}")
    return text.getvalue().encode()


def _cell(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value
