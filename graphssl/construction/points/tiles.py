"""Candidates for the nearest neighbours, from float32 BLAS tiles on all cores."""

from functools import partial

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from graphssl._utils.arrays import Array, parts
from graphssl._utils.jit import kernel
from graphssl._utils.progress import Progress
from graphssl._utils.threads import in_parallel, serial_blas
from graphssl.construction.points.products import Products

TILE = 512


def tiled_candidates(products: Products, count: int) -> tuple[Array, Array]:
    """Each query's `count` nearest points by float32 distance, and the last one's square."""
    X, Q = products.points, products.queries
    norms, query_norms = products.norms.astype(np.float32), products.query_norms.astype(np.float32)
    squares = np.full((len(Q), count), np.inf, np.float32)
    found, worst = np.zeros(squares.shape, np.int32), squares[:, 0].copy()
    columns, rows = parts(len(X), TILE), parts(len(Q), TILE)
    nobody = np.full(TILE, -np.inf, np.float32)

    def work(pairs: list[tuple[slice, slice]], start: int, stop: int) -> None:
        buffer = np.empty(TILE * TILE, np.float32)
        for a, b in pairs[start:stop]:
            G = buffer[: (a.stop - a.start) * (b.stop - b.start)].reshape(a.stop - a.start, -1)
            np.matmul(Q[a], X[b].T, out=G)
            if products.own and a == b:
                np.fill_diagonal(G, -np.inf)
            theirs = worst[b] if products.own and a != b else nobody
            _offer(G, a.start, b.start, query_norms, norms[b], theirs, worst, squares, found)

    with serial_blas(), Progress("neighbours", len(columns)) as progress:
        for turn, column in enumerate(columns):
            pairs = _own_pairs(columns, turn) if products.own else [(row, column) for row in rows]
            in_parallel(partial(work, pairs), len(pairs))
            progress.advance()
    return found, worst.astype(float) * products.unit**2


def _own_pairs(blocks: list[slice], turn: int) -> list[tuple[slice, slice]]:
    """Each pair of blocks meets in one turn. No two tiles of a turn share a block to write to."""
    pairs = [(block, blocks[turn - i]) for i, block in enumerate(blocks)]
    return [(a, b) for a, b in pairs if a.start <= b.start]


@kernel
def _insert(
    row: int, point: int, square: float, worst: Array, squares: Array, found: Array
) -> None:
    place = squares.shape[1] - 1
    while place > 0 and squares[row, place - 1] > square:
        squares[row, place], found[row, place] = squares[row, place - 1], found[row, place - 1]
        place -= 1
    squares[row, place], found[row, place] = square, point
    worst[row] = squares[row, -1]


@kernel
def _offer(
    G: Array, first_row: int, first_column: int, row_norms: Array, norms: Array, theirs: Array,
    worst: Array, squares: Array, found: Array,
) -> None:  # fmt: skip
    """Offer a tile to its rows, and to the columns whose limit in `theirs` it beats."""
    hits = np.zeros(TILE, np.uint8)
    words = hits.view(np.uint64)
    for a in range(len(G)):
        i, g = first_row + a, G[a]
        norm, mine, count = row_norms[i], worst[i], np.uint8(0)
        for b in range(len(g)):  # no branch, so that it is vectorised
            hit = np.uint8(norm + norms[b] - (g[b] + g[b]) < max(mine, theirs[b]))
            hits[b] = hit
            count |= hit
        for word in range(len(words) if count else 0):
            bits = words[word]
            while bits:
                b = 8 * word + int(trailing_zeros(bits)) // 8
                bits &= bits - np.uint64(1)
                square = norm + norms[b] - (g[b] + g[b])
                if square < worst[i]:
                    _insert(i, first_column + b, square, worst, squares, found)
                if square < theirs[b]:
                    _insert(first_column + b, i, square, worst, squares, found)
