"""From a table's cells to numbers, with a decimal point or a decimal comma."""

import re
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphssl._utils.arrays import Array
from graphssl._utils.tables import from_numpy, to_floats, to_numpy
from graphssl.files.formulas import NUMBER
from graphssl.files.records import matches
from graphssl.files.table import Table

SPACES = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"  # which can only mark thousands


def numbers(table: Table, j: int, mark: str) -> Array:
    """A column as floats, with NaN for whatever is no number. `mark` is the decimal one."""
    cells = table.columns[j]
    if not table.is_text(j):
        with table.source.parsing(f"numbers in column {table.title(j)!r}"):
            return to_floats(cells)
    cells = table.strings(j)
    if mark == ".":
        with suppress(pa.ArrowInvalid):
            return to_numpy(cells.cast(pa.float64()))
    cells = pc.replace_substring(cells, "\N{MINUS SIGN}", "-")
    thousands = f"[{SPACES}{',.'.replace(mark, '')}]"
    grouped = pc.match_substring_regex(cells, _grouped(thousands, mark))
    cells = pc.if_else(grouped, pc.replace_substring_regex(cells, thousands, ""), cells)
    if mark == ",":
        cells = pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")
    values, valid = np.full(len(cells), np.nan), np.flatnonzero(matches(cells, f"^{NUMBER}$"))
    values[valid] = to_numpy(cells.take(from_numpy(valid)).cast(pa.float64()))
    return values


def no_number(table: Table, j: int, row: int, advice: str = "") -> Exception:
    cell = str(table.columns[j][row].as_py())
    return table.error(f"column {table.title(j)!r} has {cell!r} in place of a number.{advice}", row)


def _grouped(thousands: str, mark: str) -> str:
    return rf"^[+-]?[1-9]\d?\d?({thousands}\d\d\d)+(\{mark}\d*)?$"


def decimal_mark(table: Table, which: list[int]) -> str:
    """1,234 is a thousand in one country and about 1 in another, unless other cells settle it."""
    if table.source.dialect.decimal:
        return table.source.dialect.decimal
    usual, other = ",." if table.layout.delimiter == ";" else ".,"
    doubt: Any = None
    for cells in (table.strings(j) for j in which if table.is_text(j)):
        rows = np.flatnonzero(to_numpy(pc.match_substring(cells, other)))
        if not len(rows):
            continue
        cells = cells.take(from_numpy(rows))
        grouped = matches(cells, _grouped(re.escape(other), usual))
        if (matches(cells, rf"^\W?[\d{usual}{SPACES}]*\{other}\d+([eE]\W?\d+)?$") & ~grouped).any():
            return other
        if (grouped & matches(cells, re.escape(usual))).any():
            return usual
        if grouped.any() and not doubt:
            doubt = cells[int(grouped.argmax())].as_py(), int(rows[grouped.argmax()])
    if doubt:
        raise table.error(
            f"in {doubt[0]!r}, the {other!r} may mark decimals or thousands. Give --decimal "
            f"'{other}' for decimals, or --decimal '{usual}' for thousands.",
            doubt[1],
        )
    return usual
