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
from graphssl._utils.tables import from_numpy, is_text
from graphssl.files.records import scalar
from graphssl.files.source import SWELLING, Source

PARQUET = ".parquet", ".pq"
WORKBOOKS = ".xlsx", ".xlsm"
PER_BYTE, PER_CELL = 4, 48  # bytes of memory, at the peak


def read_parquet(source: Source, groups: range | None = None) -> Any:
    """An Arrow table of all the row groups, or some."""
    can_seek = source.path.is_file() and not source.zipped
    with source.parsing("Parquet"), source.open() if can_seek else BytesIO(source.read()) as stream:
        file = pq.ParquetFile(stream)
        parts = [file.metadata.row_group(k) for k in range(file.num_row_groups)]
        groups = range(len(parts)) if groups is None else groups
        stored = sum(parts[k].total_byte_size for k in groups)
        cells = sum(parts[k].num_rows * parts[k].num_columns for k in groups)
        source.require(PER_BYTE * stored + PER_CELL * cells)

        # A text that repeats is stored once, so its full size shows only when the codes are read.
        schema = file.schema_arrow
        texts = [field.name for field in schema if is_text(field.type)]
        table = pq.ParquetFile(stream, read_dictionary=texts).read_row_groups(groups)
        source.require(PER_BYTE * sum(map(_decoded_size, table.columns)))
        for j, field in enumerate(schema):
            if field.name in texts:
                table = table.set_column(j, field.name, table.column(j).cast(pa.large_string()))
        return _with_index(table, schema, sum(part.num_rows for part in parts[: groups.start]))


def _decoded_size(column: Any) -> int:
    if not (pa.types.is_dictionary(column.type) and is_text(column.type.value_type)):
        return 0
    lengths = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in column.chunks)
    return sum(pc.sum(chunk, min_count=0).as_py() for chunk in lengths)


def _with_index(table: Any, schema: Any, first_row: int) -> Any:
    """With any index that pandas stored as the first columns, as in its CSV."""
    for index in reversed((schema.pandas_metadata or {}).get("index_columns", [])):
        if isinstance(index, str):
            name = "" if index.startswith("__index_level") else index
            table = table.drop_columns(index).add_column(0, name, table[index])
            continue
        # A range is only described. The default one counts only where no column could name nodes.
        is_default = (index["name"], index["start"], index["step"]) == (None, 0, 1)
        if not is_default or table.num_columns < 2:
            numbers = index["start"] + index["step"] * np.arange(first_row, first_row + len(table))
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

    data, text = BytesIO(source.read()), StringIO()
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
        mark = source.dialect.decimal or "."
        rows = [[_cell(value, mark) for value in row] for row in sheets[name].values]
    margin = min(j for row in rows for j, cell in enumerate(row) if cell is not None)
    width = max(map(len, rows))
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows((row + [""] * width)[margin:width] for row in rows)
    source.note(f"the sheet {name!r}")
    return text.getvalue().encode()


def _cell(value: Any, decimal_mark: str) -> Any:
    """A number is spelt as the sheet's texts will be read."""
    if not isinstance(value, float):
        return value
    return int(value) if value.is_integer() else str(value).replace(".", decimal_mark)
