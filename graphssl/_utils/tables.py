"""Columns from the tables of any library, by way of Arrow.

Importing this imports pyarrow. Numbers cross by their buffers, since pyarrow's own conversions
would import pandas too.
"""

from collections.abc import Hashable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from graphssl._utils.arrays import Array, on_host
from graphssl._utils.errors import InputError, listing
from graphssl._utils.scalars import check_eager, is_table, python_values

# An Arrow ChunkedArray, or a list where Arrow has no one type for the values.
type Column = Any


class Frame:
    """A pandas, polars or Arrow table, or a mapping of columns. Only what is used is converted."""

    def __init__(self, table: Any) -> None:
        if not is_table(table) and hasattr(table, "__arrow_c_stream__"):
            table = pa.table(table)
        check_eager(table)
        self.table = table
        if hasattr(type(table), "column_names"):
            self.names: list[Hashable] = table.column_names
        else:
            self.names = list(table if isinstance(table, Mapping) else table.columns)

    def find(self, name: Hashable) -> Hashable | None:
        """The column of this name, or else the only one that differs from it just in case."""
        if name in self.names:
            return name
        alike = [other for other in self.names if str(other).casefold() == str(name).casefold()]
        return alike[0] if len(alike) == 1 else None

    def __getitem__(self, name: Hashable) -> Column:
        found = self.find(name)
        if found is None:
            raise InputError(f"There is no column {name!r}. The columns: {listing(self.names)}.")
        if self.names.count(found) > 1:
            raise InputError(f"More than one column is called {found!r}.")
        return column_of(self.table[found])

    def holds_objects(self, name: Hashable) -> bool:
        """Whether a column holds texts, lists or other Python objects."""
        kind = plain_type(self[name])
        return bool(is_text(kind) or kind == pa.null() or pa.types.is_nested(kind))

    def rows(self, positions: Array, names: list[Hashable]) -> Any:
        """Some of the rows and columns, as a table of the same library."""
        table = self.table if names == self.names else self.table.select(names)
        if np.array_equal(positions, np.arange(len(table))):
            return table
        return table.take(positions) if hasattr(type(table), "take") else table[positions]


def column_of(values: Any) -> Column:
    """From a Series, an array, a tensor or a list. NaN stays NaN, except in a pandas Series."""
    if isinstance(values, pa.ChunkedArray | pa.Array):
        return pa.chunked_array([values]) if isinstance(values, pa.Array) else values
    values = on_host(values)
    if hasattr(values, "__dlpack__") and not np.ma.isMA(values):
        values = np.asarray(values)
    if getattr(values, "ndim", 1) != 1 or isinstance(values, str) or not hasattr(values, "__len__"):
        raise InputError(f"A column must hold one value a row, and this is {values!r:.80}.")
    if type(values) is np.ndarray and values.dtype.kind in "iuf":
        native = values.astype(values.dtype.newbyteorder("="), copy=False)
        return pa.chunked_array([from_numpy(native)])
    with suppress(pa.ArrowException, OverflowError, TypeError):
        streams = hasattr(values, "__arrow_c_stream__")
        column = pa.chunked_array(values) if streams else column_of(pa.array(values))
        # Arrow would make lists of tuples, and bytes of any texts that are among bytes.
        kind = plain_type(column)
        if not (pa.types.is_nested(kind) or pa.types.is_binary(kind) or _is_opaque(kind)):
            return column
    return python_values(values)


def _is_opaque(kind: Any) -> bool:
    return isinstance(kind, pa.BaseExtensionType) or pa.types.is_fixed_size_binary(kind)


def plain_type(column: Column) -> Any:
    """The Arrow type of the values, however they are stored. A list has the null type."""
    if isinstance(column, list):
        return pa.null()
    return column.type.value_type if pa.types.is_dictionary(column.type) else column.type


def is_text(kind: Any) -> bool:
    return bool(kind in (pa.string(), pa.large_string(), pa.string_view()))


def from_numpy(values: Array) -> Any:
    """Of numbers."""
    buffers = [None, pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def to_numpy(values: Any) -> Array:
    """Of numbers or booleans, with no nulls."""
    if isinstance(values, pa.ChunkedArray):
        chunks = values.chunks or [pa.nulls(0, values.type)]
        values = chunks[0] if len(chunks) == 1 else pa.concat_arrays(chunks)
    if pa.types.is_boolean(values.type):
        return to_numpy(values.cast(pa.uint8())).view(bool)
    return np.from_dlpack(values)


def to_floats(column: Any) -> Array:
    """Of Arrow's numbers or booleans, with NaN for a null."""
    floats = column.cast(pa.float64(), safe=False)
    if floats.null_count:
        floats = floats.fill_null(from_numpy(np.array([np.nan]))[0])
    return to_numpy(floats)


def is_numeric(kind: Any) -> bool:
    tests = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean
    return any(test(kind) for test in tests)
