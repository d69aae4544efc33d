"""From scores to classes and probabilities."""

from collections.abc import Hashable, Sequence

import numpy as np

from graphssl.arrays import Array, first_true, row_max
from graphssl.errors import SolverError
from graphssl.scores import TIE, TOLERANCE, Scores
from graphssl.seeds import Seeds

# A gap counts as a tie only if it is one whatever the solver's error.
SURE = 1 - 2 * TOLERANCE / TIE
TYPICAL_SPREAD = 4.0  # of a node's logits: the geometric mean over its component


def decide(scores: Scores, seeds: Seeds, reached: Array) -> Array:
    """Each node's column: its label's if it has one, and -1 if it is not reached."""
    present = seeds.shares > 0
    if scores.error is None:  # a row of zeros is then not a tie: the rule never got there
        reached = reached & ((scores.tie > 0) | (present.sum(axis=1) == 1))
    columns = np.where(reached, winners(scores, present), -1)
    columns[seeds.rows] = seeds.columns
    return columns


def check_decisive(scores: Scores, nodes: Sequence[Hashable]) -> None:
    """`solve` is accurate enough for its own scores, but a rule may magnify the error later."""
    if scores.error is None or scores.rows.shape[1] < 2:
        return
    rows = np.flatnonzero(scores.error > scores.tie / 4)
    top = np.sort(scores.rows[rows], axis=1)
    if len(doubtful := rows[top[:, -1] - top[:, -2] < scores.error[rows]]):
        raise SolverError(
            f"The class of node {nodes[int(doubtful[0])]!r} cannot be proved, because the rule "
            "scales its columns very unequally after solving. Scale the right side instead."
        )


def winners(scores: Scores, present: Array) -> Array:
    """The column of each row's best class among those `present`; of tied ones, the first."""
    rows = scores.rows if present.all() else np.where(present, scores.rows, -np.inf)
    return first_true(rows >= (row_max(rows) - SURE * scores.tie)[:, None])


def probabilities(scores: Scores, seeds: Seeds) -> Array:
    """Nonnegative scores over their sum, and signed ones through a softmax."""
    present, part = seeds.shares > 0, seeds.components
    if scores.rows.min() >= 0:
        weights = scores.rows * present
        weights += (weights.max(axis=1) == 0)[:, None] & present
    else:
        # The scale of a row is arbitrary, so the logits are in units of its tie.
        weights = scores.rows / np.maximum(scores.tie, np.finfo(float).tiny)[:, None]
        spread = np.log(np.maximum(weights.max(axis=1) - weights.min(axis=1), 1))
        typical = np.exp(np.bincount(part, spread) / np.bincount(part))
        weights *= (TYPICAL_SPREAD / typical)[part][:, None]
        weights -= ~present * (np.finfo(float).max / 2)
        weights -= weights.max(axis=1, keepdims=True)
        np.exp(weights, out=weights)
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    return np.asarray(weights, like=weights)
