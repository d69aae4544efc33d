"""From scores to classes and probabilities."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from graphssl._utils.arrays import Array, first_true, row_max, zeros
from graphssl._utils.errors import InputError, SolverError
from graphssl.graph.affinity import AffinityGraph
from graphssl.labels.scores import TIE, TOLERANCE, Logits, Scores, softmax
from graphssl.labels.seeds import Seeds

# A gap counts as a tie only if it is one whatever the solver's error: under this share of a tie.
SURE_TIE = 1 - 2 * TOLERANCE / TIE
TINY = np.finfo(float).tiny
TYPICAL_SPREAD = 4.0  # that signed scores are scaled to, as the geometric mean over a component


def reached_nodes(
    scores: Scores, seeds: Seeds, graph: AffinityGraph, pushes: bool = False
) -> Array:
    """A mask of the nodes that get a class, under a rule that `pushes` along the edges or not."""
    if isinstance(scores, Logits):
        return seeds.labelled | scores.possible.any(axis=1)
    declared, opposite = graph.reach, graph.reach_forward
    if pushes:
        declared, opposite = opposite, declared
    if scores.error is not None:  # they come from `solve`, which loses no node however far it is
        return declared(seeds.labelled)

    # The rule ran an iteration of its own, so a row of zeros is not a tie: it never got there.
    scored = scores.tie > 0
    one_class = (seeds.shares > 0).sum(axis=1) == 1
    reached = declared(seeds.labelled) & (scored | one_class)
    if graph.directed:  # nothing holds such an iteration to one direction
        tells_apart = _spreads(scores) > scores.tie
        reached |= opposite(seeds.labelled) & scored & (one_class | tells_apart)
    return np.asarray(reached | seeds.labelled, like=reached)


def decide(scores: Scores, seeds: Seeds, reached: Array) -> Array:
    """Each node's column: its label's if it has one, and -1 if it is not reached."""
    if isinstance(scores, Logits):
        best = np.concatenate([winners(part, part.possible) for _, part in scores.bands()])
    else:
        best = winners(scores, possible_classes(scores, seeds))
    columns = np.where(reached, best, -1)
    columns[seeds.rows] = seeds.columns
    return columns


def possible_classes(scores: Scores, seeds: Seeds) -> Array:
    """Unless a rule says otherwise, a class can win only in the components that have it."""
    return scores.possible if isinstance(scores, Logits) else seeds.shares > 0


def winners(scores: Scores, possible: Array | None = None) -> Array:
    """The column of each row's best class among the `possible`; of tied ones, the first."""
    rows = scores.rows
    if possible is not None and not possible.all():
        rows = np.where(possible, rows, -np.inf)
    good_enough = row_max(rows) - SURE_TIE * scores.tie
    return first_true(rows >= good_enough[:, None])


def check_decisive(scores: Scores, nodes: Sequence[Hashable]) -> None:
    """`solve` is accurate enough for its own scores, but a rule may magnify the error later."""
    if scores.error is None or scores.rows.shape[1] < 2:
        return
    rows = np.flatnonzero(scores.error > scores.tie / 4)
    ranked = np.sort(scores.rows[rows], axis=1)
    lead = ranked[:, -1] - ranked[:, -2]
    doubtful = rows[lead < scores.error[rows]]
    if len(doubtful):
        raise SolverError(
            f"The class of node {nodes[int(doubtful[0])]!r} cannot be proved, because the rule "
            "scales its columns very unequally after solving. Scale the right side instead."
        )


def probabilities(scores: Scores, seeds: Seeds, sharpness: float = 1.0) -> Array:
    """Nonnegative scores over their sum, and signed ones through a softmax."""
    if isinstance(scores, Logits):
        P = zeros(scores.rows, *scores.rows.shape)
        for band, part in softmax_bands(scores, sharpness):
            P[band] = part
        return P
    possible = seeds.shares > 0
    if scores.rows.min() >= 0:
        return proportions(scores, possible)
    component = seeds.components
    mean_logs = np.bincount(component, log_spreads(scores)) / np.bincount(component)
    return softened(scores, possible, np.exp(mean_logs)[component])


def softmax_bands(logits: Logits, sharpness: float) -> Iterator[tuple[slice, Array]]:
    """The probabilities of logits, a few rows at a time."""
    for band, part in logits.bands():
        yield band, softmax(part.rows * sharpness, part.possible)


def proportions(scores: Scores, possible: Array) -> Array:
    """The probabilities of nonnegative scores. In a row of zeros the possible classes are equal."""
    weights: Array = scores.rows * possible
    all_zero = weights.max(axis=1) == 0
    weights += all_zero[:, None] & possible
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), TINY)
    return weights


def softened(scores: Scores, possible: Array, usual_spread: Array) -> Array:
    """The probabilities of signed scores, given the usual spread in each row's component."""
    logits = scores.rows / np.maximum(scores.tie, TINY)[:, None]
    logits *= (TYPICAL_SPREAD / usual_spread)[:, None]
    return softmax(logits, possible)


def log_spreads(scores: Scores) -> Array:
    """The scale of a row is arbitrary, so its spread is measured in units of its tie."""
    spreads = _spreads(scores) / np.maximum(scores.tie, TINY)
    return np.asarray(np.log(np.maximum(spreads, 1)), like=spreads)


def _spreads(scores: Scores) -> Array:
    """Each row's highest score less its lowest."""
    spreads: Array = row_max(scores.rows) + row_max(-scores.rows)
    return spreads


def confidence(probabilities: Array, columns: Array) -> Array:
    """The probability of each row's column, and 0 where that is -1."""
    rows = np.arange(len(columns), like=columns)
    return np.where(columns >= 0, probabilities[rows, columns], 0.0)


def signed(scores: Array) -> Array:
    """The second class's scores less the first's."""
    if scores.shape[1] != 2:
        raise InputError(f"Signed scores need 2 classes, and there are {scores.shape[1]:,}.")
    difference: Array = scores[:, 1] - scores[:, 0]
    return difference
