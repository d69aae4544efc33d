"""Steps that the rules which pass beliefs around have in common."""

from dataclasses import replace

import numpy as np

from graphssl import Array, Seeds, softmax

TINY = 1e-9


def beliefs(logits: Array, seeds: Seeds, possible: Array) -> Array:
    """Each node's probabilities, or its label as far as that is sure. It uses `logits` up."""
    q = softmax(logits, possible, rough=True)
    doubt = 1 - seeds.weighted.sum(axis=1, keepdims=True)
    q[seeds.rows] = seeds.weighted + doubt * q[seeds.rows]
    return q


def labels_on_top(logits: Array, seeds: Seeds) -> Array:
    """So that a labelled node's own class also has its best score."""
    given = logits[seeds.rows]
    logits[seeds.rows, seeds.columns] = given.max(axis=1) + 1
    return logits


def mean(X: Array, weights: Array) -> Array:
    """Of each column, by weights that sum to 1. BLAS would wake threads that get in the way."""
    return np.asarray(np.einsum("i,ij->j", weights, X), like=X)


def contrast(X: Array) -> Array:
    """Take each row's mean from it, in place. Logits are the same after that."""
    X -= X.mean(axis=1)[:, None]
    return X


def reachable(seeds: Seeds) -> Array:
    """The classes that have a label in each node's component."""
    hard = seeds if seeds.soft is None else replace(seeds, soft=None)  # a trace of one is no label
    return hard.possible
