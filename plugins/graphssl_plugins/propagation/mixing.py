"""Which classes are neighbours of which, and whether neighbours' features are alike."""

import numpy as np
from scipy.sparse import csr_array

from graphssl import AffinityGraph, NodeFeatures, Seeds, on_host

PLENTY = 30  # edges between labelled nodes
MOST_WORK = 2**22


class Mixing:
    """Counts of labelled pairs that are joined: by an edge or, if those are few, by three.

    Attributes:
        hops: 1 or 3. Walks of two would come back to their own class even if neighbours differ.
        pairs: About how many independent pairs were seen.
        joint: c x c, each pair of classes' share of them.
    """

    def __init__(self, graph: AffinityGraph, seeds: Seeds) -> None:
        rows, Y = on_host(seeds.rows), on_host(seeds.targets)
        out = csr_array(on_host(graph.weights[seeds.rows]))
        out.data = out.data / float(graph.degrees.max())
        self.hops, K = 1, out[:, rows]
        if K.nnz < 2 * PLENTY:
            self.hops, K = max(
                (1, K), (3, _three_hops(graph, out)), key=lambda pair: _size(pair[1])
            )
        K = K.tocoo()
        weights = K.data * (K.row != K.col)
        rarer = min(2 * (1 - (Y.mean(axis=0) ** 2).sum()), 1)  # pairs in one huge class say nothing
        self.labels, self.pairs = len(rows), _size(K) * rarer
        self.joint = Y[K.row].T @ (weights[:, None] * Y[K.col]) / (weights.sum() or 1)

    @property
    def homophily(self) -> float:
        """1 if the pairs always share a class, 0 if only by chance, and less if they avoid it."""
        chance = (self.joint.sum(axis=0) ** 2).sum()
        chance -= (1 - chance) / max(self.labels - 1, 1)  # no node is paired with itself
        return float((self.joint.trace() - chance) / (1 - chance)) if chance < 1 - 1e-9 else 1.0


def _three_hops(graph: AffinityGraph, out: csr_array) -> csr_array:
    middle = np.unique(out.indices)
    rows = np.asarray(middle, like=graph.weights.indptr)
    if int(np.diff(graph.weights.indptr)[rows].sum()) > MOST_WORK:
        return 0 * out[:, : out.shape[0]]
    unit = float(graph.degrees.max())
    steps = csr_array(out[:, middle] * (unit / on_host(graph.degrees[rows])))
    between = csr_array(on_host(graph.weights[rows]))[:, middle] / unit
    return csr_array(steps @ between @ steps.T)


def _size(K: csr_array) -> float:
    """The number of pairs, less for their unequal weights (Kish)."""
    K = K.tocoo()
    weights = K.data[K.row != K.col]
    weights = weights / (weights.max(initial=0) or 1)
    return float(weights.sum() ** 2 / ((weights**2).sum() or 1) / 2)


def alike(graph: AffinityGraph, features: NodeFeatures) -> bool:
    """Whether neighbours' features are plainly more alike than any two nodes' are."""
    W, X = graph.weights, features.unit
    entries = np.arange(0, W.nnz, max(W.nnz // 3000, 1))
    i, j = np.searchsorted(on_host(W.indptr), entries, "right") - 1, on_host(W.indices[entries])
    if not len(entries):
        return False
    A, B = X[i], X[j]
    centre = (A.sum(axis=0) + B.sum(axis=0)) / (2 * len(entries))
    products = (A * B).sum(axis=1) - A @ centre - B @ centre + centre @ centre
    # Smoothing many columns of noise still maps the graph, so then a mistake costs little.
    errors = 4 if X.shape[1] < 50 else 1
    return bool(products.mean() > errors * products.std() / np.sqrt(min(len(i), W.nnz / 2)) + 1e-9)
