"""From scores to classes and probabilities."""

import numpy as np

from graphssl.arrays import Array, zeros
from graphssl.scores import TIE, TOLERANCE, Scores

# A gap counts as a tie only if it is one whatever the solver's error.
SURE = 1 - 2 * TOLERANCE / TIE
TYPICAL_SPREAD = 4.0  # between the median node's largest and smallest logit


def winners(scores: Scores, present: Array) -> Array:
    """The column of each row's best class among those `present`; of tied ones, the first."""
    rows = scores.rows if present.all() else np.where(present, scores.rows, -np.inf)
    enough = rows.max(axis=1) - SURE * scores.tie
    best = zeros(rows, len(rows), dtype=np.int32)
    for column in range(rows.shape[1] - 1, -1, -1):
        best += (rows[:, column] >= enough) * (column - best)
    return best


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
        np.copyto(weights, -np.finfo(float).max / 2, where=~present)
        weights -= weights.max(axis=1, keepdims=True)
        np.exp(weights, out=weights)
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    return np.asarray(weights, like=weights)
