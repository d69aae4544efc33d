"""From weights in a sparse matrix to an AffinityGraph. Every graph is checked here."""

from collections.abc import Hashable, Sequence
from importlib import import_module

import numpy as np
from scipy.sparse import csr_array, issparse

from graphssl._utils.arrays import Array, Sparse, on_gpu, sources, zeros
from graphssl._utils.errors import InputError
from graphssl._utils.memory import require_memory
from graphssl.graph.affinity import AffinityGraph

MOST_ENTRIES = 2**31 - 2  # SciPy's graph routines index with int32
HEAVIEST = 1e300  # leaves room to add a shift to a degree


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
    if not (issparse(W) or (on_gpu(W) and hasattr(W, "nnz"))):
        raise InputError(
            f"Expected a NetworkX graph, a sparse matrix or an AffinityGraph, not "
            f"{type(W).__name__}. Use graphssl.from_points(X) for points, "
            "scipy.sparse.csr_array(W) for a dense matrix of weights, "
            "networkx.from_pandas_edgelist for a table of edges, and "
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
    require_memory(64 * n, f"A graph of {n:,} nodes", "Number the nodes from 0, without gaps.")
    names = range(n) if nodes is None else list(nodes)
    if len(names) != n or (nodes is not None and len(set(names)) != n):
        raise InputError(f"nodes= must hold {n:,} different names, one for each row.")
    if W.format != "csr":
        W = W.tocoo()
        W = by_rows(n, W.row, W.col, W.data)
    if gpu and not on_gpu(W):  # it is checked faster there
        from graphssl.kernels.gpu.card import upload

        W = upload(W)
    return oriented(clean(W, names, self_loops), names)


def oriented(W: Sparse, names: Sequence[Hashable]) -> AffinityGraph:
    """A clean matrix as a graph, which is directed if the matrix is unsymmetric."""
    if is_symmetric(W):
        return AffinityGraph(names, W, directed=False)
    # Rounding must not make a graph directed: W + Wᵀ would double its weights.
    T = W.T.tocsr()
    if np.array_equal(W.indices, T.indices) and np.allclose(W.data, T.data, rtol=1e-12, atol=0):
        return AffinityGraph(
            names, assemble((W.data + T.data) / 2, W.indices, np.diff(W.indptr)), directed=False
        )
    return AffinityGraph(names, W, directed=True)


def by_rows(n: int, rows: Array, columns: Array, data: Array) -> Sparse:
    """CSR with repeated entries kept apart, so that each is checked before they are added."""
    order = np.argsort(rows, kind="stable")
    return assemble(data[order], columns[order], np.bincount(rows, minlength=n))


def assemble(data: Array, columns: Array, counts: Array) -> Sparse:
    """Square CSR from entries grouped by row, `counts[i]` of them in row i."""
    columns = columns.astype(np.int32, copy=False)
    kind = import_module("cupyx.scipy.sparse").csr_array if on_gpu(data) else csr_array
    return kind((data, columns, offsets(counts)), shape=(len(counts), len(counts)))


def offsets(counts: Array) -> Array:
    indptr = zeros(counts, len(counts) + 1, dtype=np.int32)
    indptr[1:] = np.cumsum(counts)
    return indptr


def clean(W: Sparse, nodes: Sequence[Hashable], self_loops: bool) -> Sparse:
    """Check a CSR matrix. Return it sorted, in float64, with repeats added and zeros dropped."""
    if not len(nodes):
        raise InputError("The graph has no nodes.")
    W = assemble(W.data.astype(float, order="C", copy=False), W.indices, np.diff(W.indptr))
    least, most = (W.data.min(), W.data.max()) if W.nnz else (1.0, 1.0)
    if not (least >= 0 and most < np.inf):
        entry = int(np.argmin((W.data >= 0) & (W.data < np.inf)))
        ends = nodes[int(sources(W)[entry])], nodes[int(W.indices[entry])]
        raise bad_weight(*ends, float(W.data[entry]))
    if least == 0 or not W.has_canonical_format or (not self_loops and W.diagonal().any()):
        W = W.copy()
        W.sum_duplicates()
        if not self_loops:
            W.data[sources(W) == W.indices] = 0
        W.eliminate_zeros()
    if (
        most > HEAVIEST / MOST_ENTRIES
        and (sums := W @ (zeros(W.data, len(nodes)) + 1)).max() > HEAVIEST
    ):
        raise InputError(
            f"The weights at node {nodes[int(sums.argmax())]!r} add up to more than {HEAVIEST:g}. "
            "Divide all weights by a constant."
        )
    return W


def bad_weight(source: Hashable, target: Hashable, weight: object) -> InputError:
    return InputError(
        f"The edge ({source!r}, {target!r}) has the weight {weight!r}. "
        "A weight must be a finite number, 0 or more."
    )


def is_symmetric(W: Sparse) -> bool:
    """Freivalds' check, W x = Wᵀ x, on the weights' bits modulo 2^64.

    It has no rounding, and needs no transposed copy.
    """
    if on_gpu(W):
        from graphssl.kernels.gpu import graphs

        return graphs.is_symmetric(W)
    bits = W.data.view(np.uint64)
    mixed = bits >> np.uint64(32)
    mixed ^= bits  # round numbers end in zeros, which would wipe out most of x
    B = csr_array((mixed, W.indices, W.indptr), shape=W.shape)
    x = np.random.default_rng(0).integers(2**64, size=W.shape[0], dtype=np.uint64)
    return np.array_equal(B @ x, B.T @ x)
