"""To and from Arrow arrays by their buffers. pyarrow's own conversions would import pandas."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from graphssl._utils.arrays import Array


def strings(texts: Sequence[str]) -> Any:
    encoded = [text.encode() for text in texts]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string(), len(texts), buffers)


def take(values: Any, rows: Array) -> Any:
    rows = np.ascontiguousarray(rows, np.int64)
    return values.take(pa.Array.from_buffers(pa.int64(), len(rows), [None, pa.py_buffer(rows)]))


def to_numpy(values: Any) -> Array:
    """Of numbers or booleans, with no nulls."""
    if pa.types.is_boolean(values.type):
        return to_numpy(values.cast(pa.uint8())).view(bool)
    return np.from_dlpack(values)
