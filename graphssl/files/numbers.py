"""From a table's cells to numbers, as spreadsheets in any country write them."""

import re
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphssl._utils.arrays import Array
from graphssl._utils.errors import InputError
from graphssl._utils.tables import from_numpy, to_floats, to_numpy
from graphssl.files.records import CURRENCIES, NUMBER, matches
from graphssl.files.table import Table

SPACES = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"  # which can only mark thousands


def numbers(table: Table, j: int, mark: str) -> Array:
    """A column as floats, with NaN for whatever is no number. `mark` is the decimal one."""
    if not table.is_text(j):
        with table.source.parsing(f"numbers in column {table.title(j)!r}"):
            return to_floats(table.columns[j])
    cells = table.strings(j)
    if mark == ".":
        with suppress(pa.ArrowInvalid):
            return to_numpy(cells.cast(pa.float64()))
    are_percent = matches(cells, "%$")
    cells = pc.replace_substring(_without_unit(cells), "\N{MINUS SIGN}", "-")
    thousands = f"[{SPACES}{',' if mark == '.' else '.'}]"
    grouped = pc.match_substring_regex(cells, _grouped(thousands, mark))
    cells = pc.if_else(grouped, pc.replace_substring_regex(cells, thousands, ""), cells)
    valid = np.flatnonzero(matches(cells, f"^{NUMBER.replace(r'\.', re.escape(mark))}$"))
    cells = pc.replace_substring(cells.take(from_numpy(valid)), mark, ".")
    values = np.full(len(table.lines), np.nan)
    values[valid] = to_numpy(cells.cast(pa.float64()))
    values[are_percent] /= 100
    return values


def numbers_or(default: float, table: Table, j: int, mark: str) -> tuple[Array, int]:
    """A column that may hold only numbers and empty cells, and how many of those it has."""
    values = numbers(table, j, mark)
    valid = np.isfinite(values)
    if valid.all():
        return values, 0
    cells = table.columns[j]
    empty = matches(table.strings(j), "^$") if table.is_text(j) else to_numpy(cells.is_null())
    if not (valid | empty).all():
        raise no_number(table, j, int((valid | empty).argmin()))
    return np.where(empty, default, values), int(empty.sum())


def no_number(table: Table, j: int, row: int, advice: str = "") -> InputError:
    cell = str(table.columns[j][row].as_py())
    return table.error(f"column {table.title(j)!r} has {cell!r} in place of a number.{advice}", row)


def decimal_mark(table: Table, which: list[int]) -> str:
    """1,234 is a thousand in one country and about 1 in another, unless other cells settle it."""
    if table.source.dialect.decimal:
        return table.source.dialect.decimal
    usual, other = ",." if table.layout.delimiter == ";" else ".,"
    ends_in_other = rf"^\W?[\d{usual}{SPACES}]*\{other}\d+([eE]\W?\d+)?$"
    doubts = []
    for j in filter(table.is_text, which):
        rows = np.flatnonzero(to_numpy(pc.match_substring(table.strings(j), other)))
        if not len(rows):
            continue
        cells = _without_unit(table.strings(j).take(from_numpy(rows)))
        grouped = matches(cells, _grouped(re.escape(other), usual))
        if (matches(cells, ends_in_other) & ~grouped).any():
            return other
        if (grouped & matches(cells, re.escape(usual))).any():
            return usual
        if grouped.any():
            doubts.append((j, int(rows[grouped.argmax()])))
    if doubts:
        j, row = doubts[0]
        raise table.error(
            f"in {table.strings(j)[row].as_py()!r}, the {other!r} may mark decimals or thousands. "
            f"Give --decimal '{other}' for decimals, or --decimal '{usual}' for thousands.",
            row,
        )
    return usual


def _grouped(thousands: str, mark: str) -> str:
    """The pattern of a number whose digits are in groups of three."""
    return rf"^[+-]?[1-9]\d?\d?({thousands}\d\d\d)+(\{mark}\d*)?$"


def _without_unit(cells: Any) -> Any:
    """Less a percent sign, or one currency's. Amounts in a second currency are no numbers."""
    for sign in CURRENCIES:
        if pc.any(pc.match_substring(cells, sign)).as_py():
            unit = f"[{SPACES}]?[{sign}][{SPACES}]?"
            return pc.replace_substring_regex(cells, f"^(-?){unit}|{unit}$", r"\1")
    return pc.replace_substring_regex(cells, f"[{SPACES}]?%$", "")
