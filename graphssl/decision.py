"""From scores to classes and probabilities."""

import numpy as np

from graphssl.arrays import Array, first_true, row_max
from graphssl.scores import TIE, TOLERANCE, Scores
from graphssl.seeds import Seeds

# A gap counts as a tie only if it is one whatever the solver's error.
SURE = 1 - 2 * TOLERANCE / TIE
TYPICAL_SPREAD = 4.0  # between the median node's largest and smallest logit


def decide(scores: Scores, seeds: Seeds, reached: Array) -> Array:
    """Each node's column: its label's if it has one, and -1 if it is not reached."""
    columns = np.where(reached, winners(scores, seeds.shares > 0), -1)
    columns[seeds.rows] = seeds.columns
    return columns


def winners(scores: Scores, present: Array) -> Array:
    """The column of each row's best class among those `present`; of tied ones, the first."""
    rows = scores.rows if present.all() else np.where(present, scores.rows, -np.inf)
    return first_true(rows >= (row_max(rows) - SURE * scores.tie)[:, None])


def probabilities(scores: Scores, present: Array, reached: Array) -> Array:
    """Nonnegative scores over their sum, and signed ones through a softmax."""
    if scores.rows.min() >= 0:
        weights = scores.rows * present
        weights += (weights.max(axis=1) == 0)[:, None] & present
    else:
        # The scale of a row is arbitrary, so the logits are in units of its tie.
        weights = scores.rows / np.maximum(scores.tie, np.finfo(float).tiny)[:, None]
        spread = (weights.max(axis=1) - weights.min(axis=1))[reached]
        weights *= TYPICAL_SPREAD / max(float(np.median(spread)), 1.0)
        weights -= ~present * (np.finfo(float).max / 2)
        weights -= weights.max(axis=1, keepdims=True)
        np.exp(weights, out=weights)
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    return np.asarray(weights, like=weights)
