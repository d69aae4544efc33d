"""From weights in a sparse matrix to an AffinityGraph. Every graph is checked here."""

from collections.abc import Hashable, Sequence
from copy import copy

import numpy as np
from scipy.sparse import csr_array, issparse

from graphssl._utils.arrays import Array, Sparse, on_gpu, sources, zeros
from graphssl._utils.errors import InputError
from graphssl._utils.memory import require_memory
from graphssl._utils.options import check_flag
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.nodes import listed_nodes

MOST_ENTRIES = 2**31 - 2  # SciPy's graph routines index with int32
HEAVIEST = 1e300  # leaves room to add a shift to a degree
BYTES_PER_NODE = 64  # the least that a solve needs, even for a node with no edges


def from_matrix(
    W: Sparse, nodes: Sequence[Hashable] | None = None, *, self_loops: bool = False
) -> AffinityGraph:
    """Check and copy a square sparse matrix of weights. An unsymmetric one is a directed graph.

    >>> from scipy.sparse import csr_array
    >>> from_matrix(csr_array([[0, 2], [2, 0]]), ["ann", "bo"])
    <AffinityGraph: 2 nodes, 2 stored weights, undirected>
    """
    return view_matrix(W, nodes, self_loops=self_loops).copy()


def view_matrix(
    W: Sparse, nodes: Sequence[Hashable] | None = None, *, self_loops: bool, gpu: bool = False
) -> AffinityGraph:
    """`from_matrix`, but sharing W's memory where it can, for use within one call."""
    check_flag("self_loops", self_loops)
    _check_matrix(W)
    n = W.shape[0]
    names = _node_names(nodes, n)
    if W.format != "csr":
        entries = in_native_byte_order(W).tocoo()
        W = by_rows(n, entries.row, entries.col, entries.data)
    if gpu and not on_gpu(W):  # the weights are checked faster there
        from graphssl.kernels.gpu.card import upload

        W = upload(W)
    return oriented(clean(W, names, self_loops), names)


def _check_matrix(W: Sparse) -> None:
    """Check all that can be checked without reading the entries."""
    sparse_on_gpu = on_gpu(W) and hasattr(W, "nnz")
    if not (issparse(W) or sparse_on_gpu):
        raise InputError(
            f"Expected a NetworkX graph, a sparse matrix or an AffinityGraph, not "
            f"{type(W).__name__}. Use graphssl.from_points(X) for points, "
            "scipy.sparse.csr_array(W) for a dense matrix of weights, "
            "graphssl.from_edges for a table of edges, and "
            "graphssl.files.read_graph for a file."
        )
    n = W.shape[0]
    if W.shape != (n, n):
        raise InputError(
            f"A matrix of weights must be square, and this one has shape {W.shape}. "
            "Use graphssl.from_points(X) for a matrix of features."
        )
    if W.dtype.kind not in "biuf":
        raise InputError(f"Weights must be real numbers, not {W.dtype}.")
    if max(n, W.nnz) > MOST_ENTRIES:
        raise InputError(f"A graph can have at most {MOST_ENTRIES:,} nodes and stored weights.")
    advice = "Number the nodes from 0, without gaps."
    require_memory(BYTES_PER_NODE * n, f"A graph of {n:,} nodes", advice)


def _node_names(nodes: Sequence[Hashable] | None, n: int) -> Sequence[Hashable]:
    if nodes is None:
        return range(n)
    names = listed_nodes(nodes)
    if len(names) != n:
        raise InputError(f"nodes= must hold {n:,} different names, one for each row.")
    return names


def oriented(W: Sparse, names: Sequence[Hashable]) -> AffinityGraph:
    """A clean matrix as a graph, which is directed if the matrix is unsymmetric."""
    if is_symmetric(W):
        return AffinityGraph(names, W, directed=False)
    # Rounding must not make a graph directed, since W + Wᵀ would then double its weights.
    transposed = W.T.tocsr()
    same_pattern = np.array_equal(W.indices, transposed.indices)
    if same_pattern and np.allclose(W.data, transposed.data, rtol=1e-12, atol=0):
        mean = assemble((W.data + transposed.data) / 2, W.indices, np.diff(W.indptr))
        return AffinityGraph(names, mean, directed=False)
    return AffinityGraph(names, W, directed=True)


def by_rows(n: int, rows: Array, columns: Array, data: Array) -> Sparse:
    """CSR with repeated entries kept apart, so that each is checked before they are added."""
    order = np.argsort(rows, kind="stable")
    return assemble(data[order], columns[order], np.bincount(rows, minlength=n))


def assemble(data: Array, columns: Array, counts: Array) -> Sparse:
    """Square CSR from entries grouped by row, `counts[i]` of them in row i."""
    arrays = data, _packed(columns, np.int32), offsets(counts)
    shape = len(counts), len(counts)
    if on_gpu(data):
        from cupyx.scipy import sparse

        return sparse.csr_array(arrays, shape=shape)
    return csr_array(arrays, shape=shape)


def offsets(counts: Array) -> Array:
    """CSR's `indptr` for rows of these lengths."""
    indptr = zeros(counts, len(counts) + 1, dtype=np.int32)
    indptr[1:] = np.cumsum(counts)
    return indptr


def in_native_byte_order(M: Sparse) -> Sparse:
    """SciPy cannot even convert a matrix whose values have the other order, as some files do."""
    if M.dtype.isnative:
        return M
    M = copy(M)
    M.data = M.data.astype(M.dtype.newbyteorder("="))
    return M


def _packed(values: Array, dtype: type) -> Array:
    """The values as compiled code reads them: contiguous, aligned and in native byte order.

    A SciPy matrix may hold any array, such as one column of a table of edges.
    """
    misaligned = not on_gpu(values) and not values.flags.aligned
    return values.astype(dtype, order="C", copy=misaligned)


def _in_standard_layout(W: Sparse) -> Sparse:
    """A CSR matrix with float64 weights and int32 indices. It copies only what it must."""
    return assemble(_packed(W.data, float), W.indices, np.diff(W.indptr))


def clean(W: Sparse, nodes: Sequence[Hashable], self_loops: bool) -> Sparse:
    """Check a CSR matrix. Return it sorted, in float64, with repeats added and zeros dropped."""
    if not len(nodes):
        raise InputError("The graph has no nodes.")
    W = _in_standard_layout(W)
    if not W.nnz:
        return W
    # A NaN anywhere makes both of these NaN, and so fails the comparisons.
    lightest, heaviest = W.data.min(), W.data.max()
    if not (lightest >= 0 and heaviest < np.inf):
        raise _first_bad_weight(W, nodes)

    has_zeros = lightest == 0
    if has_zeros or not W.has_canonical_format or (not self_loops and W.diagonal().any()):
        W = W.copy()  # the arrays may still be the user's
        W.sum_duplicates()
        if not self_loops:
            W.data[sources(W) == W.indices] = 0
        W.eliminate_zeros()

    if heaviest > HEAVIEST / MOST_ENTRIES:  # lighter weights cannot add up to that much
        check_degrees(W, nodes)
    return W


def _first_bad_weight(W: Sparse, nodes: Sequence[Hashable]) -> InputError:
    valid = (W.data >= 0) & (W.data < np.inf)
    entry = int(np.argmin(valid))
    row, column = int(sources(W)[entry]), int(W.indices[entry])
    return bad_weight(nodes[row], nodes[column], float(W.data[entry]))


def bad_weight(source: Hashable, target: Hashable, weight: object) -> InputError:
    return InputError(
        f"The edge ({source!r}, {target!r}) has the weight {weight!r}. "
        "A weight must be a finite number, 0 or more."
    )


def check_degrees(W: Sparse, nodes: Sequence[Hashable]) -> None:
    degrees = W @ np.ones_like(W.data, shape=len(nodes))
    if degrees.max() > HEAVIEST:
        node = nodes[int(degrees.argmax())]
        raise InputError(
            f"The weights at node {node!r} add up to more than {HEAVIEST:g}. "
            "Divide all weights by a constant."
        )


def is_symmetric(W: Sparse) -> bool:
    """Freivalds' check: for a random x, W x = Wᵀ x is all but impossible unless W = Wᵀ.

    It needs no transposed copy. The weights' bits are taken as integers modulo 2^64, so that
    nothing is rounded.
    """
    if on_gpu(W):
        from graphssl.kernels.gpu import graphs

        return graphs.is_symmetric(W)
    bits = W.data.view(np.uint64)
    # A round number ends in zero bits, and a product with it would lose most of x to overflow.
    # So the high half is mixed into the low half.
    mixed = bits >> np.uint64(32)
    mixed ^= bits
    B = csr_array((mixed, W.indices, W.indptr), shape=W.shape)
    x = np.random.default_rng(0).integers(2**64, size=W.shape[0], dtype=np.uint64)
    return np.array_equal(B @ x, B.T @ x)
