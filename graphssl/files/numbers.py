"""From a table's cells to numbers, with a decimal point or a decimal comma."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphssl._utils.arrays import Array
from graphssl._utils.threads import in_parallel
from graphssl.files.arrow import to_numpy
from graphssl.files.formulas import NUMBER
from graphssl.files.table import Table


def numbers(table: Table, which: list[int], empty: float | None = None) -> list[Array]:
    """Some columns, as finite numbers. An empty cell is `empty`, or else an error."""
    typed = {j for j in which if not _is_text(table.columns[j])}
    mark = _decimal_mark(table, [j for j in which if j not in typed])
    columns: list[Any] = list(which)

    def read(start: int, stop: int) -> None:
        for k, j in enumerate(which[start:stop], start):
            if j in typed:
                with table.source.parsing("a table of numbers"):
                    column = table.columns[j].cast(pa.float64(), safe=False)
                columns[k] = column.fill_null(np.nan if empty is None else empty).to_numpy()
            else:
                columns[k] = _parsed(table.strings(j), mark, empty)

    in_parallel(read, len(which), 10 * len(which) * len(table.lines))
    for j, values in zip(which, columns, strict=True):
        if not (finite := np.isfinite(values)).all():
            row = int(finite.argmin())
            cell = table.columns[j][row].as_py()
            found = "nothing" if cell in ("", None) else repr(cell)
            raise table.error(f"column {table.title(j)!r} has {found} in place of a number.", row)
    return columns


def _is_text(column: Any) -> bool:
    return bool(pa.types.is_string(column.type) or pa.types.is_large_string(column.type))


def _parsed(cells: Any, mark: str, empty: float | None) -> Array:
    """NaN for what is no number."""
    if mark == ",":
        cells = pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")
    try:
        return to_numpy(cells.cast(pa.float64()))
    except pa.ArrowInvalid:
        cells = pc.replace_substring(cells, "\N{MINUS SIGN}", "-")
        valid = pc.match_substring_regex(cells, f"^{NUMBER}$")
        values = np.where(to_numpy(pc.binary_length(cells)) > 0, np.nan, empty or np.nan)
        values[to_numpy(valid)] = to_numpy(cells.filter(valid).cast(pa.float64()))
        return values


def _decimal_mark(table: Table, which: list[int]) -> str:
    """1,234 is a thousand in one country and about 1 in another, unless other cells settle it."""
    if table.source.dialect.decimal:
        return table.source.dialect.decimal
    usual = "," if table.delimiter == ";" else "."
    other, doubt = "." if usual == "," else ",", None
    for j in which:
        cells = table.strings(j)
        if other.encode() not in bytes(cells.buffers()[2] or b""):  # all its text, at one look
            continue
        rows = np.flatnonzero(to_numpy(pc.match_substring(cells, other)))
        if not len(rows):
            continue
        grouped = rf"^[+-]?[1-9]\d?\d?(\{other}\d\d\d)+(\{usual}\d*)?$"
        if not to_numpy(pc.match_substring_regex(cells, grouped))[rows].all():
            return other
        doubt = doubt or (int(rows[0]), cells[rows[0]].as_py())
    if doubt:
        raise table.error(
            f"in {doubt[1]!r}, the {other!r} may mark decimals or thousands. Give --decimal "
            f"'{other}', or save the numbers without marks for thousands.",
            doubt[0],
        )
    return usual
