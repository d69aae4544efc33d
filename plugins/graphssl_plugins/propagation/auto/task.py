"""The evidence as the network's `Task`, in NumPy or CuPy, a tile at a time."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from graphssl import Array, on_host
from graphssl_plugins.propagation.auto.evidence.gathering import Evidence
from graphssl_plugins.propagation.auto.network.task import Outcome, State, Tile

# Rows that are added up in float32. A longer sum would drop its last terms' digits. A GPU adds in
# a tree, and so loses fewer.
RUN, RUN_ON_GPU = 2**11, 2**20


class TiledTask:
    """It can be run once, since the network's state takes the place of the walks."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._like = evidence.labels.rows
        self._started = False
        self._spare: Array | None = None
        self.kind, self.summary = evidence.kind, evidence.summary
        self.xp = sys.modules[type(self._like).__module__.partition(".")[0]]

    def relu(self, X: Array) -> Array:
        # NumPy compares with a row of zeros four times as fast as with the number 0.
        rows = X.reshape(len(X), -1)
        positive: Array = np.maximum(rows, np.zeros_like(rows[0]), out=rows)
        return positive.reshape(X.shape)

    def total(self, value: Any) -> Any:
        return self._evidence.graph.band.total(value)

    def sum_of_runs(self, of_run: Callable[[slice], Array]) -> Array:
        size = RUN if self.xp is np else RUN_ON_GPU
        starts = range(0, self._evidence.labels.n, size)
        sums = sum(of_run(slice(start, start + size)).astype(float) for start in starts)
        return np.asarray(self.total(sums), np.float32, like=self._like)

    def sweep(self, step: Callable[[Tile, Any], Outcome]) -> tuple[Array, list[Array]]:
        evidence = self._evidence
        # A tile reads only its own rows of the last average, so the block can take its place.
        block = self._spare
        if block is None:
            block = np.empty((evidence.labels.n, evidence.labels.c), np.float32, like=self._like)

        def run(rows: slice, store: Array) -> Any:
            state = State(store[0], store[1:]) if self._started else evidence.inputs(rows, store)
            outcome = step(evidence.tile(rows), state)
            store[0], store[1:] = outcome.state
            block[rows] = outcome.block.T
            return outcome.summary

        summaries = evidence.tiles.map(run)
        self._started = True
        return block, summaries

    def average(self, block: Array, hops: int = 1, overwrite: Array | None = None) -> Array:
        for _ in range(hops - 1):
            block = self._evidence.graph.average(block)
        self._spare = self._evidence.graph.average(block, out=overwrite)
        return self._spare

    def refit(self, excess: Array) -> list[Array]:
        assert self._evidence.descriptions is not None
        refits = self._evidence.descriptions.refits
        return [np.asarray(refit(on_host(excess)), like=self._like) for refit in refits]
