"""Approximate neighbours from faiss's HNSW index, with the recall measured and not assumed."""

from collections.abc import Callable
from typing import Any

import numpy as np

from graphssl._utils.arrays import Array, parts
from graphssl._utils.extras import needs
from graphssl._utils.progress import Progress
from graphssl.construction.features.matrix import Features

LINKS, BUILD_EFFORT = 16, 40
EFFORTS = 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512
RECALL = 0.97  # on the sample, so that the whole is above 0.95
BATCH = 2**15


class Hnsw:
    def __init__(self, X: Features) -> None:
        with needs("faiss", "search='hnsw'"):
            import faiss
        self.centre = X.mean(axis=0, dtype=float)
        self.unit = float((X.max(axis=0) - self.centre).max()) or 1.0
        self.index: Any = faiss.IndexHNSWFlat(X.shape[1], LINKS)
        self.index.hnsw.efConstruction = BUILD_EFFORT
        # In random order, since a graph that grows one class at a time is poorly linked.
        self.order = np.random.default_rng(0).permutation(len(X)).astype(np.int32)
        with Progress("indexing", len(X), " points") as progress:
            for part in parts(len(X), BATCH):
                self.index.add(self._scaled(X[self.order[part]]))
                progress.advance(part.stop - part.start)

    def _scaled(self, Q: Features) -> Array:
        return np.asarray((Q - self.centre) / self.unit, np.float32)

    def tune(self, recall: Callable[[], float]) -> float:
        """Raise the effort until `recall()` is high enough, and return its last value."""
        for effort in EFFORTS:
            self.index.hnsw.efSearch = effort
            if (reached := recall()) >= RECALL:
                break
        return reached

    def candidates(self, Q: Features, count: int) -> Array:
        """-1 where too few were found."""
        found = np.empty((len(Q), count), np.int32)
        with Progress("neighbours", len(Q), " points") as progress:
            for part in parts(len(Q), BATCH):
                places = self.index.search(self._scaled(Q[part]), count)[1]
                found[part] = np.where(places < 0, -1, self.order[places])
                progress.advance(part.stop - part.start)
        return found
