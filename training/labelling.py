"""Choose the nodes to label, in the ways that users do."""

from typing import NamedTuple

import numpy as np

from graphssl import Array
from training.data import Data, Random, log_uniform, whole


class Labelling(NamedTuple):
    """Some labels, and the truth that the answer is scored on.

    Attributes:
        truth: Each node's class; -1 if it is not scored; the number of classes if its class is one
            that nobody labelled.
        at_random: Whether the labels are a random sample, and so can show the classes' shares.
    """

    rows: Array
    columns: Array
    weights: Array | None
    priors: Array | None
    truth: Array
    at_random: bool


def label(rng: Random, data: Data) -> Labelling:
    y, c = data.y, data.classes
    if data.given is not None:
        rows, columns = data.given, y[data.given]
        priors = _priors(rng, y, columns.max() + 1)
        return Labelling(rows, columns, None, priors, _without(y, rows), at_random=False)
    if c > 2 and rng.random() < 0.09:  # a class that nobody labels, which is then the last
        y, c = np.append(rng.permutation(c), -1)[y], c - 1
    at_random = rng.random() < 0.5
    rows = _rows(rng, np.where(y < c, y, -1), c, _order(rng, data), at_random)
    columns, weights = y[rows], None
    if rng.random() < 0.07:
        weights = np.where(rng.random(len(rows)) < rng.random(), rng.uniform(0.05, 1, len(rows)), 1)
        weights[:c] = 1
        columns = np.where(
            rng.random(len(rows)) < weights, columns, rng.integers(c, size=len(rows))
        )
    return Labelling(rows, columns, weights, _priors(rng, y, c), _without(y, rows), at_random)


def _priors(rng: Random, y: Array, c: int) -> Array | None:
    sizes = np.bincount(y[y >= 0])[:c]
    return sizes / sizes.sum() if rng.random() < 0.08 else None


def _without(y: Array, rows: Array) -> Array:
    truth = y.copy()
    truth[rows] = -1
    return truth


def _order(rng: Random, data: Data) -> Array:
    """In which the nodes are labelled: at random, or now and then hubs or border nodes first."""
    keys = rng.gumbel(size=len(data))
    if data.W is not None and rng.random() < 0.06:
        edges = data.stripped().W.tocoo()
        counted = (
            np.ones(edges.nnz) if rng.random() < 0.5 else data.y[edges.row] != data.y[edges.col]
        )
        keys += np.log(np.bincount(edges.row, counted, len(data)) + 0.1)
    return np.argsort(-keys)


def _rows(rng: Random, y: Array, c: int, order: Array, at_random: bool) -> Array:
    """As many of each class, any number of each, or a random share. The first c are one of each."""
    known = order[y[order] >= 0]
    first = np.unique(y[known], return_index=True)[1]
    firsts, others = known[first], np.delete(known, first)
    if at_random:
        share = log_uniform(rng, 0.007, 0.5)
        count = min(max(int(share * len(known)), whole(rng, 2, 5) * c), len(known) // 2)
        return np.concatenate([firsts, others[: max(count - c, 0)]])
    if rng.random() < 0.5:
        counts = np.full(c, whole(rng, 1, 8) if rng.random() < 0.65 else whole(rng, 5, 40))
    else:
        most = whole(rng, 8, 40) if rng.random() < 0.87 else whole(rng, 40, 1000)
        counts = np.array([whole(rng, 1, most) for _ in range(c)])
    counts = np.minimum(counts, np.maximum(np.bincount(y[known]) // 2, 1))
    return np.concatenate([firsts, *(others[y[others] == k][: counts[k] - 1] for k in range(c))])
