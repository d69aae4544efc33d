"""From scores to classes and probabilities."""

from collections.abc import Hashable, Sequence

import numpy as np

from graphssl._utils.arrays import Array, first_true, row_max
from graphssl._utils.errors import SolverError
from graphssl.graph.affinity import AffinityGraph
from graphssl.labels.scores import TIE, TOLERANCE, Logits, Scores, softmax
from graphssl.labels.seeds import Seeds

# A gap counts as a tie only if it is one whatever the solver's error.
SURE = 1 - 2 * TOLERANCE / TIE
TINY = np.finfo(float).tiny
TYPICAL_SPREAD = 4.0  # of a node's logits: the geometric mean over its component


def decide(scores: Scores, seeds: Seeds, graph: AffinityGraph) -> Array:
    """Each node's column: its label's if it has one, and -1 if it is not reached."""
    if isinstance(scores, Logits):
        present, reached = scores.possible, scores.possible.any(axis=1)
    else:
        present, reached = seeds.shares > 0, graph.reach(seeds.labelled)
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


def probabilities(scores: Scores, seeds: Seeds, sharpness: float = 1.0) -> Array:
    """Nonnegative scores over their sum, and signed ones through a softmax."""
    if isinstance(scores, Logits):
        return softmax(scores.rows * sharpness, scores.possible)
    part, typical = seeds.components, None
    if scores.rows.min() < 0:
        typical = np.exp(np.bincount(part, log_spreads(scores)) / np.bincount(part))[part]
    return normalised(scores, seeds.shares > 0, typical)


def log_spreads(scores: Scores) -> Array:
    """The scale of a row is arbitrary, so its range is measured in units of its tie."""
    spreads = (row_max(scores.rows) + row_max(-scores.rows)) / np.maximum(scores.tie, TINY)
    return np.asarray(np.log(np.maximum(spreads, 1)), like=spreads)


def normalised(scores: Scores, present: Array, typical: Array | None) -> Array:
    """`typical` is each row's component's spread if the scores are signed, and otherwise None."""
    if typical is not None:
        logits = scores.rows / np.maximum(scores.tie, TINY)[:, None]
        logits *= (TYPICAL_SPREAD / typical)[:, None]
        return softmax(logits, present)
    weights = scores.rows * present
    weights += (weights.max(axis=1) == 0)[:, None] & present
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), TINY)
    return np.asarray(weights, like=weights)
