"""A column's cells as numbers or as texts, whichever type they are stored in.

New points need not have the types of the fitted ones: a column with a gap may hold floats for
integers, and one that is all gaps has no type at all.
"""

from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from graphssl._utils.arrays import Array
from graphssl._utils.scalars import MISSING, is_blank, python_values
from graphssl._utils.tables import Column, is_numeric, plain_type, to_floats

MICROSECONDS_A_DAY = 86_400e6


def as_numbers(column: Column) -> Array | None:
    """With NaN for a gap, or None if some cell is no number."""
    if is_numeric(plain_type(column)):
        return to_floats(column.cast(plain_type(column)))
    with suppress(ValueError):
        texts = _unmarked(column)
        return np.array([np.nan if text is None else float(text) for text in texts], float)
    return None


def as_days(column: Column) -> Array | None:
    """Dates, times or durations as a number of days, or None if some cell is none of them."""
    kind = plain_type(column)
    if pa.types.is_temporal(kind):
        column = column.cast(kind)
        if pa.types.is_time(kind):
            return _days(column.cast(pa.time64("us"), safe=False))
        unit = pa.duration("us") if pa.types.is_duration(kind) else pa.timestamp("us")
        return _days(column.cast(unit, safe=False))
    texts = pa.array(_unmarked(column), pa.string())
    for zone in None, "UTC":  # Arrow reads ISO 8601, and wants a zone in every cell or in none
        with suppress(pa.ArrowInvalid):
            return _days(texts.cast(pa.timestamp("us", zone)))
    return None


def as_texts(column: Column) -> list[str | None]:
    """With None for a gap. A list of words becomes one text."""
    return list(map(_as_text, python_values(column)))


def _as_text(cell: Any) -> str | None:
    if isinstance(cell, list | tuple | set | frozenset | np.ndarray):
        cell = " ".join(map(str, cell))
    if is_blank(cell):
        return None
    is_whole = isinstance(cell, float) and cell.is_integer()
    return str(int(cell)) if is_whole else str(cell).strip()


def _unmarked(column: Column) -> list[str | None]:
    """Among numbers and dates, a mark such as "NA" or "?" is a gap too."""
    return [None if text in MISSING else text for text in as_texts(column)]


def _days(microseconds: Any) -> Array:
    return to_floats(microseconds.cast(pa.int64())) / MICROSECONDS_A_DAY
