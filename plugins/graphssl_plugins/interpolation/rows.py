"""Steps that the interpolations share."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from graphssl import Array, Split, check_count, in_parallel
from graphssl_plugins.loops import run


def membership(split: Split) -> Any:
    """n x the coarse nodes: 1 where a node is that coarse node."""
    indptr = np.append(0, np.cumsum(split.coarse)).astype(np.int32)
    count = int(indptr[-1])
    columns = np.arange(count, dtype=np.int32)
    return csr_array((np.ones(count), columns, indptr), shape=(len(split.coarse), count))


def averaged(W: Any, P: Any, split: Split, truncate: int | None) -> Any:
    """A new P, in which a fine row is the weighted mean of its neighbours' rows of this one.

    Only its `truncate` largest entries are kept. Coarse rows are the identity's.
    """
    if truncate is not None:
        check_count("truncate", truncate, 1)
    room = truncate or np.diff((W @ P).indptr)
    counts = np.where(split.coarse, 1, np.minimum(room, P.shape[1]))
    starts = np.append(0, np.cumsum(counts)).astype(np.int32)
    columns, values = np.zeros(starts[-1], np.int32), np.zeros(starts[-1])
    own = starts[:-1][split.coarse]
    columns[own], values[own] = np.arange(len(own)), 1
    old = P.indptr, P.indices, P.data, P.shape[1]

    def work(first: int, last: int) -> None:
        rows = first + np.flatnonzero(~split.coarse[first:last])
        run(_average, W, *old, rows, starts, columns, values)

    in_parallel(work, len(counts), 10 * W.nnz)
    result = csr_array((values, columns, starts), shape=P.shape)
    result.eliminate_zeros()
    return result


def _average(
    indptr: Array, indices: Array, data: Array,
    old_starts: Array, old_columns: Array, old_values: Array, width: int,
    rows: Array, starts: Array, columns: Array, values: Array,
) -> None:  # fmt: skip
    sums, met, found = np.zeros(width), np.zeros(width + 1, np.uint32), np.zeros(width)
    for i in rows:
        count = 0
        for edge in range(np.uint32(indptr[i]), np.uint32(indptr[i + 1])):
            j = np.uint32(indices[edge])
            for entry in range(np.uint32(old_starts[j]), np.uint32(old_starts[j + 1])):
                column = met[count] = np.uint32(old_columns[entry])
                term = data[edge] * old_values[entry]
                count += int(sums[column] == 0 and term > 0)
                sums[column] += term
        for k in range(count):
            found[k], sums[met[k]] = sums[met[k]], 0.0
        first, total = starts[i], 0.0
        room = min(starts[i + 1] - first, count)
        for place in range(room):
            best, largest = place, found[place]
            for k in range(count if room < count else 0):
                best, largest = (k, found[k]) if found[k] > largest else (best, largest)
            columns[first + place], values[first + place], found[best] = met[best], largest, 0.0
            total += largest
        for place in range(first, first + room):
            values[place] /= total
