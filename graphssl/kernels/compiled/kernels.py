"""The compiled loops of `CompiledOperator`, and of the average over neighbours.

Each takes the chunks `first` to `last` of the rows, and writes one partial sum a chunk. The chunks
depend on the graph alone, so no result depends on the number of threads.
"""

import numpy as np

from graphssl._utils.arrays import Array
from graphssl._utils.jit import kernel
from graphssl.kernels.compiled.lanes import flush, load, peak, prefetch, store, store_window, zero

Width = tuple[int, ...]
Window = tuple[tuple[int, ...], ...]
AHEAD = np.uint64(24)  # edges between asking for a row and using it


@kernel
def product(
    first: int, last: int, cuts: Array, width: Width, sums: Array,
    indptr: Array, indices: Array, data: Array, shift: Array, inverse_diagonal: Array,
    mass: Array, P: Array, Q: Array, T: Array, uncached: bool,
) -> None:  # fmt: skip
    end = np.uint64(len(indices) - 1)
    for chunk in range(first, last):
        total = zero(width)
        for i in range(cuts[chunk], cuts[chunk + 1]):
            own, scale = load(P, i, width), inverse_diagonal[i]
            flow = scale * shift[i] * own
            for edge in range(indptr[i], indptr[i + np.uint64(1)]):
                if uncached:
                    prefetch(P, indices[min(edge + AHEAD, end)], width)
                flow = flow + scale * data[edge] * (own - load(P, indices[edge], width))
            store(Q, i, flow)
            total = total + mass[i] * load(T, i, width) * flow
        store(sums, chunk, total)


@kernel
def subtract(
    first: int, last: int, cuts: Array, width: Width, sums: Array,
    peaks: Array, mass: Array, peak_weights: Array, R: Array, a: Array, Q: Array,
) -> None:  # fmt: skip
    step = load(a, 0, width)
    for chunk in range(first, last):
        total, worst = zero(width), zero(width)
        for i in range(cuts[chunk], cuts[chunk + 1]):
            rest = load(R, i, width) - step * load(Q, i, width)
            store(R, i, rest)
            total = total + mass[i] * rest * rest
            worst = peak(worst, peak_weights[i] * rest)
        store(sums, chunk, total)
        store(peaks, chunk, worst)


@kernel
def advance(
    first: int, last: int, cuts: Array, width: Width,
    X: Array, a: Array, P: Array, b: Array, R: Array,
) -> None:  # fmt: skip
    step, keep = load(a, 0, width), load(b, 0, width)
    for i in range(cuts[first], cuts[last]):
        direction = load(P, i, width)
        store(X, i, load(X, i, width) + step * direction)
        store(P, i, load(R, i, width) + keep * direction)


@kernel
def dot(
    first: int, last: int, cuts: Array, width: Width, sums: Array, mass: Array, X: Array, Y: Array
) -> None:
    for chunk in range(first, last):
        total = zero(width)
        for i in range(cuts[chunk], cuts[chunk + 1]):
            total = total + mass[i] * load(X, i, width) * load(Y, i, width)
        store(sums, chunk, total)


# The rest move between blocks and ordinary columns, whose rows are in the graph's own order.


@kernel
def pack(first: int, last: int, place: Array, columns: Array, block: Array) -> None:
    for i in range(first, last):
        for j in range(len(columns)):
            block[place[i], j] = columns[j, i]


@kernel
def unpack(first: int, last: int, place: Array, columns: Array, sign: float, block: Array) -> None:
    for i in range(first, last):
        for j in range(len(columns)):
            columns[j, i] += sign * block[place[i], j]


@kernel
def row_peaks(first: int, last: int, place: Array, peaks: Array, block: Array) -> None:
    for i in range(first, last):
        best = 0.0
        for j in range(block.shape[1]):
            best = max(best, abs(block[place[i], j]))
        peaks[i] = best


@kernel
def multiply(
    first: int, last: int, cuts: Array, width: Width,
    indptr: Array, indices: Array, data: Array, diagonal: Array, X: Array, Y: Array, keep: float,
) -> None:  # fmt: skip
    for i in range(cuts[first], cuts[last]):
        total = keep * load(Y, i, width) if keep else zero(width)
        if len(diagonal):
            total = total + diagonal[i] * load(X, i, width)
        for edge in range(indptr[i], indptr[i + np.uint64(1)]):
            total = total + data[edge] * load(X, indices[edge], width)
        store(Y, i, total)


@kernel
def multiply_float32(
    first: int, last: int, cuts: Array, window: Window,
    indptr: Array, indices: Array, data: Array, X: Array, Y: Array, floor: float, uncached: bool,
) -> None:  # fmt: skip
    end = np.uint64(len(indices) - 1)
    for i in range(cuts[first], cuts[last]):
        total = zero(window)
        for edge in range(indptr[i], indptr[i + np.uint64(1)]):
            if uncached:
                prefetch(X, indices[min(edge + AHEAD, end)], window)
            total = total + data[edge] * load(X, indices[edge], window)
        store_window(Y, i, window, flush(floor, total))
