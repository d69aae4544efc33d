"""Choose a neighbour search, and keep its index for new points."""

from collections.abc import Iterator
from functools import cached_property
from importlib.util import find_spec
from typing import Any

import numpy as np
lazy from scipy.spatial import KDTree

from graphssl._utils.arrays import Array, parts, zeros
from graphssl._utils.errors import InputError, listing
from graphssl._utils.threads import thread_count
from graphssl.construction.features.matrix import Features, values_of
from graphssl.construction.points.ball import within
from graphssl.construction.points.exact import exact_nearest, ranked
from graphssl.construction.points.hnsw import RECALL, Hnsw

SEARCHES = "auto", "kdtree", "exact", "hnsw"
VERY_LARGE = 300_000  # points, below which the exact search is as quick
SAMPLE = 1000  # points on which recall is measured


def check_search(search: object) -> None:
    if search not in SEARCHES:
        raise InputError(f"There is no search {search!r}. The choices are: {listing(SEARCHES)}.")


class Search:
    """Neighbours among the rows of X, by Euclidean distance."""

    def __init__(self, X: Features, method: str) -> None:
        n, d = X.shape
        self.X, self.chosen = X, method == "auto"
        self.recall: float | None = None
        indexable = isinstance(X, np.ndarray)
        if not indexable and method in ("kdtree", "hnsw"):
            raise InputError(f"search={method!r} needs a dense NumPy array. Use search='exact'.")
        if self.chosen:
            method = "exact"
            if indexable and d <= max(np.log2(n) / 2, 3):  # beyond that a tree prunes little
                method = "kdtree"
            elif indexable and n >= VERY_LARGE and find_spec("faiss"):
                method = "hnsw"
        self.method = method

    def __str__(self) -> str:
        return self.method if self.recall is None else f"hnsw (recall {self.recall:.3f})"

    @cached_property
    def index(self) -> Any:
        return KDTree(self.X, balanced_tree=False) if self.method == "kdtree" else Hnsw(self.X)

    def nearest(self, Q: Features | None, k: int) -> tuple[Array, Array]:
        """As `exact_nearest`."""
        if self.method == "hnsw" and Q is None:
            self._tune(k)
        if self.method == "exact":
            return exact_nearest(self.X, Q, k)
        if Q is not None:
            return self._indexed(Q, k)
        if self.method == "hnsw":
            return _without_self(*self._indexed(self.X, k + 1))
        order = self.index.indices  # queries that follow one another are then close, for the cache
        back = np.argsort(order)
        found, distance = self._indexed(self.X[order], k + 1)
        return _without_self(found[back], distance[back])

    def _indexed(self, Q: Features, k: int) -> tuple[Array, Array]:
        if self.method == "kdtree":
            workers = thread_count() if len(Q) > 2000 else 1
            distance, found = self.index.query(Q, range(1, k + 1), workers=workers)
            return found.astype(np.int32), distance
        candidates = self.index.candidates(Q, k)
        if len(lost := np.flatnonzero((candidates < 0).any(axis=1))):
            candidates[lost] = exact_nearest(self.X, Q[lost], k)[0]
        return ranked(self.X, Q, candidates, k)

    def _tune(self, k: int) -> None:
        n = len(self.X)
        sample = self.X[np.random.default_rng(0).choice(n, min(SAMPLE, n), replace=False)]
        radius = exact_nearest(self.X, sample, k + 1)[1][:, -1:] * (1 + 1e-9)

        def recall() -> float:
            distance = self._indexed(sample, k + 1)[1]
            return float(((distance > 0) & (distance <= radius)).sum() / k / len(sample))

        self.recall = self.index.tune(recall)
        if self.recall < RECALL and self.chosen:  # these points have no structure to index
            self.method, self.recall = "exact", None
            del self.index

    def within(self, Q: Features, radius: float) -> Iterator[tuple[Array, Array, Array]]:
        """Blocks of (query, point, distance), in the order of the queries."""
        if self.method == "hnsw" and not self.chosen:
            raise InputError("search='hnsw' finds the k nearest, and cannot search a radius.")
        if self.method != "kdtree":
            self.method = "exact"
            yield from within(self.X, Q, zeros(values_of(Q), Q.shape[0]) + radius)
            return
        for part in parts(len(Q), max(2**26 // len(self.X), 2**10)):
            tree = type(self.index)(Q[part])
            pairs = tree.sparse_distance_matrix(self.index, radius, output_type="ndarray")
            pairs = pairs[np.argsort(pairs["i"], kind="stable")]
            yield pairs["i"] + part.start, pairs["j"], pairs["v"]


def _without_self(found: Array, distance: Array) -> tuple[Array, Array]:
    """Drop each point from its own list, by index. If it is not there, drop the farthest."""
    own = found == np.arange(len(found))[:, None]
    own[:, -1] |= ~own.any(axis=1)
    return found[~own].reshape(len(found), -1), distance[~own].reshape(len(found), -1)
