"""Run a step of the network on a few thousand nodes at a time, so that it works in the cache."""

from collections.abc import Callable

import numpy as np

from graphssl import Array, in_parallel

PAIRS = 2**14  # of a node and a class, in a tile
PAIRS_ON_GPU = 2**21  # a step takes up to 900 bytes for each, so this keeps it under 2 GB
FEWEST_NODES = 64
WORK = 40  # for each pair, in the numbers that `in_parallel` counts


class Tiles:
    """Runs of rows, each with room for some channels x c x t numbers.

    The walks are put there first, and the network's state then takes their place.
    """

    def __init__(self, n: int, c: int, channels: int, like: Array) -> None:
        # Once it has freed a large array, glibc keeps smaller ones instead of paging them in anew.
        np.empty(2**24, np.uint8)
        pairs = PAIRS if isinstance(like, np.ndarray) else PAIRS_ON_GPU
        count = -(-n // max(pairs // c, FEWEST_NODES))
        self.rows = [slice(n * i // count, n * (i + 1) // count) for i in range(count)]
        shapes = [(channels, c, rows.stop - rows.start) for rows in self.rows]
        self.store = [np.empty(shape, np.float32, like=like) for shape in shapes]
        self._work = WORK * n * c if isinstance(like, np.ndarray) else 0

    def map[T](self, function: Callable[[slice, Array], T]) -> list[T]:
        """Of each tile's rows and store. The tiles do not depend on the number of threads."""
        results: dict[int, T] = {}

        def work(first: int, last: int) -> None:
            for i in range(first, last):
                results[i] = function(self.rows[i], self.store[i])

        in_parallel(work, len(self.rows), self._work)
        return [results[i] for i in range(len(self.rows))]

    def put(self, channel: int, block: Array) -> Array:
        """Store an n x c block, and return its columns' sums."""

        def copy(rows: slice, store: Array) -> Array:
            store[channel] = block[rows].T
            return np.asarray(store[channel].sum(axis=1), like=block)

        sums: Array = np.stack(self.map(copy)).sum(axis=0)
        return sums
