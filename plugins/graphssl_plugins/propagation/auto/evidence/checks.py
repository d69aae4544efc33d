"""How well each of the network's inputs foretells the given labels."""

import numpy as np

from graphssl import Array
from graphssl_plugins.propagation.auto.evidence.labels import Labels

PRIOR_LABELS = 20  # how many labels' worth of doubt holds the blend back


def checkable(labels: Labels) -> Array:
    """A weight for each label. A class's only label shows nothing when it is left out."""
    counts = labels.counts[labels.columns]
    return np.asarray(labels.evened() * np.maximum(1 - 1 / counts, 0), like=counts)


def blend(pairs: Array, labels: Labels, weights: Array) -> Array:
    """The weights on inputs x c x m under which their sum best fits the labels (stacking)."""
    contrasts = (pairs - pairs.mean(axis=1, keepdims=True)) * np.sqrt(weights)
    flat = contrasts.reshape(len(pairs), -1)
    gram = (flat @ flat.T).astype(float)
    gram += np.diag(np.diag(gram) * (PRIOR_LABELS / len(weights) / 4 + 1e-3) + 1e-2)
    wanted = (labels.targets.T * np.sqrt(weights)).ravel()
    return np.asarray(4 * np.linalg.solve(gram, flat @ wanted), np.float32, like=pairs)


def check(pairs: Array, labels: Labels, weights: Array) -> tuple[Array, Array]:
    """Four measures of each input, and one of each input for each class.

    All are 0 for an input that is no better than chance, and shrink when labels are few.
    """
    contrasts = pairs - pairs.mean(axis=1, keepdims=True)
    targets = labels.targets.T
    margins = (contrasts * targets).sum(axis=1)
    total = weights.sum() + 1
    # The floor keeps rounding from passing for a sign, where an input says nothing.
    sizes = np.sqrt((contrasts * contrasts).sum(axis=1) @ weights / total + 1e-3)
    cosines = margins @ weights / total / sizes

    # Nearly the best class of each label, but without any tie to break.
    guesses = np.exp((contrasts * (10 / sizes[:, None, None])).clip(-30, 30))
    hits = (guesses * targets).sum(axis=1) / guesses.sum(axis=1)
    balanced = (hits - 1 / labels.c) @ weights / total
    plain = (hits - 1 / labels.c) @ labels.weights / (labels.weights.sum() + 1)
    evidence = np.arcsinh(cosines * np.sqrt(total * labels.c)) / 2

    by_class = (
        margins @ (labels.targets * (labels.counts > 1.5) / (labels.counts + 2)) / sizes[:, None]
    )
    return np.stack([3 * cosines, 3 * balanced, 3 * plain, evidence]), np.arcsinh(2 * by_class)


def accuracy(guesses: Array, labels: Labels) -> Array:
    """How many labels the c x m guesses get right, and out of how many that could be checked."""
    # Nearly each label's best class, but with no tie to break.
    best = np.exp((30 * (guesses - guesses.max(axis=0))).clip(-60, 0))
    targets = labels.targets.T * (labels.counts > 1.5)[:, None]
    return np.stack([((best * targets).sum(axis=0) / best.sum(axis=0)).sum(), targets.sum()])
