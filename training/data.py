"""A data set with every node's true class, and the ways to cut one down."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csgraph, csr_array

from graphssl import Array

Random = np.random.Generator


@dataclass(frozen=True)
class Data:
    """A graph, points, or a graph with features.

    Attributes:
        y: Each node's class, or -1 for a node that is neither labelled nor scored.
        W: The weights, which may be directed. None for points.
        X: The features, dense or sparse, or None.
        given: The nodes to label, if the classes were made to suit them.
    """

    y: Array
    W: Any = None
    X: Any = None
    given: Array | None = None

    def __len__(self) -> int:
        return len(self.y)

    @property
    def classes(self) -> int:
        return int(self.y.max(initial=-1)) + 1

    def only(self, rows: Array) -> Data:
        W = None if self.W is None else self.W[rows][:, rows]
        return Data(self.y[rows], W, None if self.X is None else self.X[rows]).renumbered()

    def renumbered(self) -> Data:
        """With the classes that are left numbered from 0."""
        numbers = np.cumsum(np.bincount(self.y + 1, minlength=1)[1:] > 0) - 1
        return replace(self, y=np.append(numbers, -1)[self.y])

    def largest_component(self) -> Data:
        components = csgraph.connected_components(self.W, directed=False)[1]
        return self.only(np.flatnonzero(components == np.bincount(components).argmax()))

    def stripped(self) -> Data:
        """Without weights or direction."""
        return replace(self, W=((self.W + self.W.T) > 0).astype(float))


def matrix(source: Array, target: Array, n: int, weights: Array | None = None) -> Any:
    """Directed weights without self-loops. Repeated edges add up."""
    kept = source != target
    values = np.ones(len(source)) if weights is None else weights.astype(float)
    ends = source[kept].astype(np.int32), target[kept].astype(np.int32)
    return csr_array((values[kept], ends), shape=(n, n))


def log_uniform(rng: Random, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def whole(rng: Random, low: int, high: int) -> int:
    """A whole number from low to high, evenly on a log scale."""
    return min(int(log_uniform(rng, low, high + 1)), high)


def class_shares(rng: Random, c: int) -> Array:
    """Equal, uneven, or with some very rare."""
    shares = np.exp(rng.choice([0, 0.3, 0.7, 1.0, 1.8]) * rng.normal(size=c))
    shares = np.maximum(shares / shares.sum(), 0.03 / c)
    return np.asarray(shares / shares.sum())


def class_count(rng: Random) -> int:
    most = int(rng.choice([2, 14, 60, 200], p=[0.25, 0.63, 0.1, 0.02]))
    return whole(rng, min(max(most // 6, 3), most), most)


def cut_by_quantiles(rng: Random, values: Array, c: int) -> Array:
    """Classes that are ranges of some quantity."""
    return np.searchsorted(np.quantile(values, np.cumsum(class_shares(rng, c))[:-1]), values)


def standardised(X: Array) -> Array:
    return np.asarray((X - X.mean(axis=0)) / (X.std(axis=0) + 1e-9))
