"""Features that count words."""

import re
from collections.abc import Collection, Sequence
from itertools import chain
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from graphssl._utils.arrays import Array, Sparse, on_gpu, scaled
from graphssl.construction.features.matrix import Features, unit_rows, values_of

FEWEST = 50  # columns in use
FULLEST = 0.15  # the share of their entries that is not 0; pictures of digits have more
HEAVIEST = 10  # times the usual entry: the most that a word's mean count is taken to be


def is_words(row: Any) -> bool:
    """Whether it is a text, or a collection of words."""
    listed = isinstance(row, list | tuple | set | frozenset)
    return isinstance(row, str) or (listed and all(isinstance(word, str) for word in row))


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def vocabulary_of(rows: Sequence[Collection[str]]) -> dict[str, int]:
    """The column of each word."""
    return {word: j for j, word in enumerate(sorted(set().union(*rows)))}


def counted(rows: Sequence[Collection[str]], vocabulary: dict[str, int]) -> Sparse:
    """How often each row has each word of the vocabulary."""
    known = [[vocabulary[word] for word in row if word in vocabulary] for row in rows]
    columns = np.fromiter(chain.from_iterable(known), np.int32)
    indptr = np.cumsum([0, *map(len, known)])
    counts = csr_array((np.ones(len(columns)), columns, indptr), (len(rows), len(vocabulary) or 1))
    counts.sum_duplicates()
    return counts


def is_text(X: Features) -> bool:
    """By what X holds, not how it is stored. Categories beside a measurement are not text."""
    values = values_of(X)
    if on_gpu(X) or X.shape[1] < FEWEST or not values.size or values.min() < 0:
        return False
    users = _users(X)
    used = np.count_nonzero(users)
    if used < FEWEST or users.sum() >= FULLEST * X.shape[0] * used:
        return False
    mass = np.asarray(X.sum(axis=0))
    everywhere = users > 0.9 * X.shape[0]
    words = (mass * _damping(X, users))[~everywhere]
    return bool(mass[everywhere].sum() < words.sum() / 3)


def _damping(X: Features, users: Array) -> Array:
    """1 for each word, or less for a column of huge amounts, which would drown the counts."""
    used, damping = users > 0, np.ones(len(users))
    mean_entry = np.asarray(X.sum(axis=0), float)[used] / users[used]
    damping[used] = np.minimum(HEAVIEST * np.median(mean_entry) / mean_entry, 1)
    return damping


def _users(X: Features) -> Array:
    counts = np.bincount(X.indices, minlength=X.shape[1]) if issparse(X) else (X > 0).sum(axis=0)
    return np.asarray(counts)


def root_counts(X: Features) -> Sparse:
    """A word's tenth use says less than its first."""
    X = csr_array(X, dtype=float)
    return csr_array(
        (np.copysign(np.sqrt(abs(X.data)), X.data), X.indices, X.indptr), shape=X.shape
    )


def rarity(X: Features) -> Array:
    """Each word's inverse document frequency, damped as the roots of its counts need."""
    users = _users(X)
    inverse_frequency = 1 + np.log((1 + X.shape[0]) / (1 + users))
    return np.asarray(inverse_frequency * np.sqrt(_damping(X, users)))


def tfidf(X: Features, rarity: Array) -> Sparse:
    return unit_rows(scaled(root_counts(X), columns=rarity))
