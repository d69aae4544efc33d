"""A column as its distinct values, and a code for each row."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from graphssl._utils.arrays import Array
from graphssl._utils.errors import InputError
from graphssl._utils.scalars import python_values
from graphssl._utils.tables import Column, from_numpy, is_text, plain_type, to_numpy
lazy from graphssl.kernels.compiled import hashing
lazy from graphssl.kernels.compiled.hashing import codes_of

UNCOMPILED = 300_000  # rows, below which Arrow is done before numba could be imported
EXACT = 2**53  # the whole numbers up to which a float holds every one


class Coded(NamedTuple):
    """Row i holds `values[codes[i]]`.

    Attributes:
        values: An Arrow array or a list. It may hold a null, and values that no row has.
    """

    codes: Array
    values: Any

    def listed(self, order: Array | None = None) -> list[Any]:
        """The values as Python's own: all of them, or those with these codes."""
        if isinstance(self.values, list):
            return self.values if order is None else [self.values[k] for k in order.tolist()]
        values = self.values if order is None else self.values.take(from_numpy(order))
        quick = pa.types.is_integer(values.type) and not values.null_count
        listed: list[Any] = to_numpy(values).tolist() if quick else values.to_pylist()
        return listed


def coded(column: Column) -> Coded:
    """Values that Python holds equal get one code."""
    kind = plain_type(column)
    is_number = pa.types.is_integer(kind) or kind in (pa.float32(), pa.float64())
    if not len(column) or not (is_number or is_text(kind)):
        return _by_python(python_values(column))
    if pa.types.is_dictionary(column.type):
        return _of_categories(column)
    if is_text(kind):
        column = column.cast(pa.large_string())
    if column.null_count:
        return _by_arrow(column)
    return _of_texts(column) if is_text(kind) else _of_numbers(to_numpy(column))


def joined(columns: list[Any]) -> Column:
    """One column after another. Each is an Arrow array or a list."""
    kinds = {plain_type(column) for column in columns}
    if all(map(is_text, kinds)):
        return pa.chunked_array([column.cast(pa.large_string()) for column in columns])
    if len(kinds) == 1 and pa.null() not in kinds:
        return pa.chunked_array(columns)
    return [value for column in columns for value in python_values(column)]


def _of_categories(column: Any) -> Coded:
    """A column that is coded already, though each of its chunks may be by a list of its own."""
    lists = [joined([chunk.dictionary]).chunk(0) for chunk in column.chunks]
    if column.null_count or sum(map(len, lists)) > len(column):
        chunks = zip(lists, column.chunks, strict=True)
        return coded(pa.chunked_array([values.take(chunk.indices) for values, chunk in chunks]))
    categories = coded(joined(lists))
    maps = np.split(categories.codes, np.cumsum(list(map(len, lists)))[:-1])
    codes = [own[to_numpy(chunk.indices)] for own, chunk in zip(maps, column.chunks, strict=True)]
    return Coded(np.concatenate(codes), categories.values)


def _of_texts(column: Any) -> Coded:
    if len(column) < UNCOMPILED:
        return _by_arrow(column)
    whole, texts = _padded(column.chunks)
    codes, firsts = hashing.codes_of(hashing.hashes_of(hashing.Texts.of(*texts)))
    distinct = whole.take(from_numpy(firsts))
    known = _padded([distinct])[1]
    if hashing.all_match(hashing.Texts.of(*texts), codes, hashing.Texts.of(*known)):
        return Coded(codes, distinct)
    return _by_arrow(column)


def _padded(chunks: list[Any]) -> tuple[Any, tuple[Array, Array]]:
    """Texts as one array, and its offsets and bytes, with some spare bytes after the last text."""
    spare = [None, pa.py_buffer(np.array([0, 8], np.int64)), pa.py_buffer(bytes(8))]
    whole = pa.concat_arrays([*chunks, pa.Array.from_buffers(pa.large_string(), 1, spare)])
    _, offsets, data = whole.buffers()
    return whole, (np.frombuffer(offsets, np.int64, len(whole)), np.frombuffer(data, np.uint8))


def _of_numbers(numbers: Array) -> Coded:
    lowest, highest = numbers.min().item(), numbers.max().item()
    if numbers.dtype.kind == "f":
        # pandas keeps whole numbers as floats, in a column that once held NaN.
        is_whole = lowest > -EXACT and highest < EXACT and (numbers == np.rint(numbers)).all()
    else:
        is_whole = highest < 2**63 - 1
    if not is_whole:
        return _by_python(numbers.tolist())
    numbers = numbers.astype(np.int64, copy=False)
    if highest - lowest < len(numbers) + 1000:
        # Numbers that lie close together are their own codes, which spares hashing them.
        lowest, highest = int(lowest), int(highest)
        codes = numbers - lowest if lowest else numbers
        return Coded(codes, from_numpy(np.arange(lowest, highest + 1, dtype=np.int64)))
    if len(numbers) < UNCOMPILED:
        return _by_arrow(pa.chunked_array([from_numpy(numbers)]))
    codes, firsts = codes_of(numbers)
    return Coded(codes, from_numpy(numbers[firsts]))


def _by_arrow(column: Any) -> Coded:
    chunks = column.dictionary_encode(null_encoding="encode").chunks
    codes = np.concatenate([to_numpy(chunk.indices) for chunk in chunks], dtype=np.intp)
    return Coded(codes, chunks[-1].dictionary)


def _by_python(values: list[Any]) -> Coded:
    try:
        code_of = {value: code for code, value in enumerate(dict.fromkeys(values))}
    except TypeError as error:
        raise InputError(f"A name must be hashable, like a number or a text: {error}.") from None
    return Coded(np.fromiter(map(code_of.__getitem__, values), np.intp, len(values)), list(code_of))
