"""Spectral clustering through the hierarchy: Zhang and Wang's unsupervised case."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from scipy.linalg import qr
from scipy.sparse import csc_array

from graphssl._utils.arrays import Array
from graphssl._utils.errors import InputError
from graphssl._utils.memory import require_memory
from graphssl._utils.options import check_count
from graphssl._utils.progress import Progress
from graphssl._utils.threads import serial_blas
from graphssl.graph.inputs import undirected_on_host
from graphssl.inference.labelling import Labelling
from graphssl.multilevel.scheme import Scheme
from graphssl.plugin.registry import NameOrFunction
from graphssl.solvers.solver import Solver
from graphssl.solvers.spectrum import smoothest
from graphssl.solvers.system import System


class Clustering(Labelling):
    """Clusters, numbered from 0 in the order of their first nodes.

    Attributes:
        confidence: 1 less a node's distance to its cluster's centre over that to the next nearest.
    """

    def __init__(self, nodes: Sequence[Hashable], groups: Array, confidence: Array) -> None:
        _, first, groups = np.unique(groups, return_index=True, return_inverse=True)
        self.nodes, self.classes = nodes, list(range(len(first)))
        self.columns, self.confidence = np.argsort(np.argsort(first))[groups], confidence

    def __repr__(self) -> str:
        sizes = np.bincount(self.columns)
        span = f"{sizes.min():,} to {sizes.max():,}"
        return f"<Clustering: {len(self.nodes):,} nodes in {len(sizes):,} clusters of {span}>"


def cluster(
    G: Any,
    k: int,
    *,
    weight: Hashable | None = "weight",
    coarsening: NameOrFunction = "strong_influence",
    interpolation: NameOrFunction = "smoothed",
    coarse_weights: str = "galerkin",
    levels: int | None = None,
    **options: Any,
) -> Clustering:
    """Divide a graph into k clusters, by k-means on the smoothest eigenvectors of `L u = λ D u`.

    With k or more components, the k - 1 largest are clusters and the rest form the last. The other
    arguments are as for `coarsen`.

    >>> import networkx as nx
    >>> list(cluster(nx.barbell_graph(3, 0), 2).labels.values())
    [0, 0, 0, 1, 1, 1]
    """
    scheme = Scheme(coarsening, interpolation, coarse_weights, levels, options)
    check_count("k", k)
    graph = undirected_on_host(G, weight)
    n, sizes = len(graph), np.bincount(graph.components)
    if not 1 <= k <= n:
        raise InputError(f"k must be from 1 to the {n:,} nodes, not {k}.")
    if len(sizes) >= k:
        rank = np.argsort(np.argsort(-sizes, kind="stable"))
        return Clustering(graph.nodes, np.minimum(rank, k - 1)[graph.components], np.ones(n))
    require_memory(64 * n * (k + 8), f"{k:,} clusters of {n:,} nodes", "Ask for fewer.")
    with serial_blas(), Progress("clustering") as progress:
        system = System(graph, graph.degrees, np.ones(n, bool))  # only for its block operations
        X = smoothest(Solver(graph).operator(system, k), scheme, k, progress)
        return Clustering(graph.nodes, *k_means(X / abs(X).max(), graph.components))


def k_means(X: Array, components: Array) -> tuple[Array, Array]:
    """Lloyd's steps from the k most independent rows (Damle, Minden and Ying), with no chance."""
    n, k = X.shape
    pivots = qr(X.T, mode="r", pivoting=True, check_finite=False)[1][:k]
    left, _, right = np.linalg.svd(X[pivots].T)
    apart = components[:, None] != components[pivots]  # a cluster stays in its pivot's component
    groups = np.where(apart, -1, abs(X @ (left @ right))).argmax(axis=1)
    for _ in range(100):
        members = csc_array((np.ones(n), groups, np.arange(n + 1)), shape=(k, n))
        sizes = np.bincount(groups, minlength=k)[:, None]
        centres = np.where(sizes > 0, members @ X / np.maximum(sizes, 1), X[pivots])
        squares = X @ (-2 * centres.T)
        squares += (centres**2).sum(axis=1)
        squares[apart] = 1e30
        previous, groups = groups, squares.argmin(axis=1)
        if (previous != groups).mean() < 1e-3:
            break
    two = np.partition(squares, 1, axis=1)[:, :2] + np.einsum("ij,ij->i", X, X)[:, None]
    nearest, second = np.sqrt(np.maximum(two, 1e-300)).T
    return groups, 1 - nearest / second
