"""Sort edges into a CSR matrix, on all cores.

Writing each entry straight to its row would wait for memory every time. So the entries are first
dealt into bands of rows, which are few enough to be written as streams, and small enough to be
sorted within the cache. An entry's key is its row within the band, followed by its column.

Every step is stable. So repeats add in the order of the edges, whatever the number of threads, and
an undirected graph's two triangles are equal to the last bit.
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from graphssl._utils.arrays import Array, Sparse, frozen, parts
from graphssl._utils.jit import kernel
from graphssl._utils.threads import in_parallel, thread_count

BAND = 2**14  # entries, on average
DIGIT = 11  # the most bits of the keys that one pass sorts by


def sorted_matrix(
    n: int, i: Array, j: Array, weights: Array | None, mirror: bool, self_loops: bool
) -> Sparse:
    """With the entry (i, j) for each edge and, to `mirror` them, (j, i) too."""
    column_bits = max(n - 1, 1).bit_length()
    entries = len(i) * (1 + mirror)
    row_bits = min((n * BAND // entries).bit_length(), column_bits)
    bands = ((n - 1) >> row_bits) + 1
    pieces = parts(len(i), -(-len(i) // thread_count()))
    given = np.empty(0) if weights is None else weights
    edges = [tuple(frozen(array[piece]) for array in (i, j, given)) for piece in pieces]

    # Each piece of the edges fills a stretch of its own in each band.
    counts = np.zeros((len(pieces), bands), np.int64)
    rule = mirror, self_loops, row_bits, column_bits
    _on_threads(_count, [(*edge[:2], *rule[:3], counts[k]) for k, edge in enumerate(edges)])
    ends = np.cumsum(counts.T).reshape(bands, -1).T
    starts, limits = np.ascontiguousarray(ends - counts), np.append(0, ends[-1])
    keys, data = np.empty(limits[-1], np.uint64), np.empty(limits[-1])
    _on_threads(_deal, [(*edge, *rule, starts[k], keys, data) for k, edge in enumerate(edges)])

    columns, indptr = np.empty(len(keys), np.int32), np.zeros(n + 1, np.int32)
    kept = np.zeros(bands, np.int64)
    cuts = np.searchsorted(limits[:-1], np.linspace(0, len(keys) + 1, len(pieces) + 1))
    shared = limits, weights is not None, row_bits, column_bits, keys, data, columns, indptr, kept
    _on_threads(_sort_bands, [(cuts[k], cuts[k + 1], *shared) for k in range(len(pieces))])
    total = kernel(_close_gaps)(limits, kept, columns, data)
    np.cumsum(indptr, out=indptr)
    return csr_array((data[:total], columns[:total], indptr), shape=(n, n))


def _on_threads(function: Callable[..., None], calls: list[tuple[object, ...]]) -> None:
    compiled = kernel(function)
    in_parallel(lambda start, stop: [compiled(*call) for call in calls[start:stop]], len(calls))


def _count(
    i: Array, j: Array, mirror: bool, self_loops: bool, row_bits: int, counts: Array
) -> None:
    for edge in range(len(i)):
        is_loop = i[edge] == j[edge]
        if self_loops or not is_loop:
            counts[np.uint32(i[edge] >> row_bits)] += 1
        if mirror and not is_loop:
            counts[np.uint32(j[edge] >> row_bits)] += 1


def _deal(
    i: Array,
    j: Array,
    weights: Array,
    mirror: bool,
    self_loops: bool,
    row_bits: int,
    column_bits: int,
    next_place: Array,
    keys: Array,
    data: Array,
) -> None:
    within_band = (1 << row_bits) - 1
    for edge in range(len(i)):
        row, column = np.int64(i[edge]), np.int64(j[edge])
        for _ in range(int(self_loops) if row == column else 1 + mirror):
            band = np.uint64(row >> row_bits)
            place = np.uint64(next_place[band])
            next_place[band] += 1
            keys[place] = (row & within_band) << column_bits | column
            if len(weights):
                data[place] = weights[edge]
            row, column = column, row


def _sort_bands(
    first: int,
    last: int,
    limits: Array,
    weighted: bool,
    row_bits: int,
    column_bits: int,
    all_keys: Array,
    all_data: Array,
    columns: Array,
    indptr: Array,
    kept: Array,
) -> None:
    """Leave each band's entries at the start of its stretch, and each row's count in `indptr`."""
    largest = np.diff(limits).max()
    spare_keys, spare_data = np.empty(largest, np.uint64), np.empty(largest * weighted)
    passes = -(-(row_bits + column_bits) // DIGIT)
    digit_bits = -(-(row_bits + column_bits) // passes)
    digits, one = np.uint64((1 << digit_bits) - 1), np.uint32(1)
    places = np.empty(1 << digit_bits, np.uint32)
    for band in range(first, last):
        start, stop = limits[band], limits[band + 1]
        keys, data = all_keys[start:stop], all_data[start:stop]
        next_keys, next_data = spare_keys[: len(keys)], spare_data[: len(keys)]

        # A radix sort, from the least significant digit.
        for step in range(passes):
            shift = np.uint64(step * digit_bits)
            places[:] = 0
            for key in keys:
                places[key >> shift & digits] += one
            total = np.uint32(0)
            for digit in range(len(places)):
                places[digit], total = total, np.uint32(total + places[digit])
            for entry in range(len(keys)):
                key = keys[entry]
                place = places[key >> shift & digits]
                places[key >> shift & digits] = place + one
                next_keys[place] = key
                if weighted:
                    next_data[place] = data[entry]
            keys, next_keys, data, next_data = next_keys, keys, next_data, data

        # Equal keys are now side by side, and become one entry.
        out, previous = np.uint64(start), np.uint64(1 << 62)
        counts = indptr[(band << row_bits) + 1 :]
        for entry in range(len(keys)):
            key, weight = keys[entry], data[entry] if weighted else 1.0
            if key == previous:
                all_data[out - one] += weight
            elif weight > 0:
                all_data[out], columns[out] = weight, key & np.uint64((1 << column_bits) - 1)
                counts[key >> np.uint64(column_bits)] += 1
                out, previous = out + one, key
        kept[band] = np.int64(out) - start


def _close_gaps(limits: Array, kept: Array, columns: Array, data: Array) -> int:
    """Move the bands together, where repeats left room between them."""
    total = 0
    for band in range(len(kept)):
        if total < limits[band]:
            source, target = np.uint64(limits[band]), np.uint64(total)
            for entry in range(np.uint64(kept[band])):
                columns[target + entry] = columns[source + entry]
                data[target + entry] = data[source + entry]
        total += kept[band]
    return total
