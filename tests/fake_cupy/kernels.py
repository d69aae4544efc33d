"""What each kernel in graphssl/kernels/gpu/*.cu computes, under the same names.

Each first checks what its CUDA twin takes on trust: the sizes, the strides and enough threads.
"""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

BYTES = {"float": 4, "double": 8, "float4": 16}


# graphs.cu


def imbalance(launch, n, indptr, indices, data, sums):
    assert launch.threads >= 8 * n
    assert sums.shape == (1024,)
    i, j = _sources(n, indptr, indices).astype(np.uint64), indices.astype(np.uint64)
    ends = np.minimum(i, j) << np.uint64(32) | np.maximum(i, j)
    hashes = _mix(_mix(ends) + data.view(np.uint64))
    # An edge and its mirror image go to different sums, so only the total is 0.
    np.add.at(sums, i // 4 % 1024, np.where(i < j, hashes, -hashes) * (i != j))


def join(launch, n, indptr, indices, first, last, skip, parent):
    assert launch.threads >= n
    assert skip.shape == parent.shape == (n,)
    nodes, sources = np.arange(n), _sources(n, indptr, indices)
    place = np.arange(len(indices)) - indptr[sources]
    used = (first <= place) & (place < last) & ~skip[sources]
    ends = np.append(sources[used], nodes), np.append(indices[used], parent)
    _, tree = connected_components(coo_array((np.ones(len(ends[0])), ends), shape=(n, n)).tocsr())
    _, smallest = np.unique(tree, return_index=True)
    roots = parent == nodes
    parent[roots] = smallest[tree[roots]]


def flatten(launch, n, parent):
    assert launch.threads >= n == len(parent)
    while (parent != parent[parent]).any():
        parent[:] = parent[parent]


def _sources(n, indptr, indices):
    assert indptr.shape == (n + 1,)
    assert indices.shape == (indptr[n],)
    return np.repeat(np.arange(n), np.diff(indptr))


def _mix(bits):
    for _ in range(2):
        bits = (bits ^ bits >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
    return bits ^ bits >> np.uint64(32)


# neighbours.cu


def offer(
    launch, rows, columns, G, query_norms, norms, first_column, own_column, count, squares, found
):
    assert launch.threads >= 32 * rows
    assert G.shape == (rows, columns) == (len(query_norms), len(norms))
    assert squares.shape == found.shape == (rows, count)
    column = np.broadcast_to(np.arange(columns, dtype=np.int32), G.shape)
    offered = query_norms[:, None] + norms - 2 * G
    offered[column == own_column + np.arange(rows)[:, None]] = np.inf
    all_squares = np.hstack([squares, offered])
    all_found = np.hstack([found, first_column + column])
    best = np.argsort(all_squares, axis=1)[:, :count]
    squares[:] = np.take_along_axis(all_squares, best, 1)
    found[:] = np.take_along_axis(all_found, best, 1)


def pair_squares(launch, pairs, d, A, a, B, b, out):
    assert launch.threads >= 8 * pairs
    assert a.shape == b.shape == out.shape == (pairs,)
    assert A.shape[1] == B.shape[1] == d
    assert min(a.min(), b.min()) >= 0
    out[:] = ((A[a].astype(float) - B[b]) ** 2).sum(axis=1)


# operator.cu


def product(launch, n, indptr, indices, data, shift, inverse, mass, P, Q, test, test_stride, sums):
    width, stride = int(launch.template["WIDTH"]), int(launch.template["STRIDE"])
    assert launch.shape == (width, 256 // width)
    _check_blocks(launch, n, P, Q, test)
    _check_stride(P, stride)
    _check_stride(test, test_stride)
    _check_pieces(P, stride, BYTES[launch.template["Piece"]])
    assert shift.shape == inverse.shape == mass.shape == (n,)
    assert not np.may_share_memory(P, Q)  # other threads are still reading P
    own, sources = P.astype(float), _sources(n, indptr, indices)
    differences = own.take(sources, axis=0) - own.take(indices, axis=0)
    flows = (inverse[sources] * data)[:, None] * differences
    linked = np.flatnonzero(np.diff(indptr))
    Q[:] = (inverse * shift)[:, None] * own
    Q[linked] += np.add.reduceat(flows, indptr[linked])
    _report(launch, np.add, mass[:, None] * test * Q, sums)


def subtract(launch, n, mass, gain, R, a, Q, sums, peaks):
    _check_blocks(launch, n, R, Q)
    assert mass.shape == gain.shape == (n,)
    assert a.shape == R.shape[1:]
    R -= a * Q
    _report(launch, np.add, mass[:, None] * R * R, sums)
    _report(launch, np.fmax, np.fmax(abs(gain[:, None] * R), 0), peaks)  # fmax skips a NaN


def advance(launch, n, X, a, P, stride, b, R):
    _check_blocks(launch, n, X, P, R)
    _check_stride(P, stride)
    assert a.shape == b.shape == X.shape[1:]
    X += a * P
    P[:] = R + b * P


def dot(launch, n, mass, X, Y, sums):
    _check_blocks(launch, n, X, Y)
    assert mass.shape == (n,)
    _report(launch, np.add, mass[:, None] * X * Y, sums)


def _check_blocks(launch, n, *blocks):
    width, rows = launch.shape
    assert width * rows <= 256, "the shared memory holds 256 values"
    assert all(block.shape == (n, width) for block in blocks), "a thread takes one column"


def _check_stride(block, stride):
    n, width = block.shape
    assert n == 1 or block.strides[0] == stride * block.itemsize, "the stride is not the rows'"
    assert width == 1 or block.strides[1] == block.itemsize, "a row must be contiguous"


def _check_pieces(P, stride, piece):
    """A load of `piece` bytes must start at a multiple of that size."""
    allocation = P if P.base is None else P.base
    assert (P.ctypes.data - allocation.ctypes.data) % piece == 0, "P is misaligned"
    assert stride * P.itemsize % piece == 0, "the rows of P are misaligned"


def _report(launch, reduction, values, partials):
    """Each block of threads reduces its share of the rows."""
    assert partials.shape == (launch.blocks, values.shape[1])
    starts = np.arange(launch.blocks) * len(values) // launch.blocks
    partials[:] = reduction.reduceat(values, starts)
