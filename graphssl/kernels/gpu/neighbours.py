"""The two heavy steps of the exact neighbour search."""

import cupy
import numpy as np

from graphssl._utils.arrays import Array, parts
from graphssl._utils.progress import Progress
from graphssl.kernels.gpu.card import each, type_name

ROWS, COLUMNS = 2**14, 2**14  # of a tile: 1 GB


def pair_squares(A: Array, a: Array, B: Array, b: Array, squares: Array) -> None:
    name = f"pair_squares<{type_name(A)}, {type_name(B)}>"
    arrays = map(cupy.ascontiguousarray, (A, a, B, b))
    each("neighbours.cu", name, 8 * len(a), len(a), A.shape[1], *arrays, squares)


def candidates(
    X: Array, norms: Array, Q: Array, query_norms: Array, own: bool, count: int
) -> tuple[Array, Array]:
    """Each query's `count` nearest points by float32 distance, and the last one's square."""
    norms, query_norms = norms.astype(np.float32), query_norms.astype(np.float32)
    squares = cupy.full((len(Q), count), 1e38, np.float32)
    found, blocks = cupy.zeros(squares.shape, np.int32), parts(len(Q), ROWS)
    with Progress("neighbours", len(blocks)) as progress:
        for a in blocks:
            for b in parts(len(X), COLUMNS):
                G = cupy.ascontiguousarray(Q[a].dot(X[b].T))
                own_column = a.start - b.start if own else len(X)
                tile = *G.shape, G, query_norms[a], norms[b], b.start, own_column
                each("neighbours.cu", "offer", 32 * len(G), *tile, count, squares[a], found[a])
                del G
            cupy.cuda.get_current_stream().synchronize()  # so that Ctrl-C and progress are timely
            progress.advance()
    return found, squares[:, -1].astype(float)
