"""Make confidence the chance of being right, by hiding labels and solving again.

This is temperature scaling: one factor on all the logits, which is here called the sharpness.
"""

import numpy as np

from graphssl._utils.arrays import Array, on_host, row_max, zeros
from graphssl.inference.problem import Answer, Problem
from graphssl.labels import decision
from graphssl.labels.priors import with_shares
from graphssl.labels.scores import TIE, Logits, Scores, softmax

FOLDS = 4
ENOUGH = 200  # hidden labels, after which no further fold is solved
PRIOR_DEVIATION = 0.8  # of the log of the sharpness from 0, before any label is seen
CANDIDATES = np.exp(np.linspace(-4, 3, 141))
WRONG_LABELS = 0.01  # the chance allowed for, so that no one label counts for much


def probabilities(answer: Answer, sharpness: float) -> Array:
    """For every node, also those that are labelled or unreached."""
    seeds = answer.seeds
    P = decision.probabilities(answer.scores, seeds, sharpness)
    if _needs_shares_again(answer):
        P = with_shares(P, answer.columns, seeds)
    P[answer.columns < 0] = seeds.overall_shares if seeds.priors is None else seeds.priors
    if isinstance(answer.scores, Logits):
        P[seeds.rows] = seeds.targets
    return P


def confidence(answer: Answer, sharpness: float, P: Array | None = None) -> Array:
    """The chance that each node's class is right. `P` is the probabilities, if they are at hand."""
    chances = (
        _of_own_class(answer, sharpness) if P is None else decision.confidence(P, answer.columns)
    )
    return chances * trust(answer)


def trust(answer: Answer) -> Array | float:
    """The rule's factor on each node's confidence. A given label is not doubted."""
    if not isinstance(answer.scores, Logits) or answer.scores.trust is None:
        return 1.0
    return np.where(answer.seeds.labelled, 1, answer.scores.trust)


def _of_own_class(answer: Answer, sharpness: float) -> Array:
    """The probability of each node's class, without keeping those of the other classes."""
    scores, seeds = answer.scores, answer.seeds
    if not isinstance(scores, Logits) or _needs_shares_again(answer):
        return decision.confidence(probabilities(answer, sharpness), answer.columns)
    chances = zeros(answer.columns, len(answer.columns))
    for band, P in decision.softmax_bands(scores, sharpness):
        chances[band] = decision.confidence(P, answer.columns[band])
    chances[seeds.rows] = 1 if seeds.soft is None else row_max(seeds.soft)
    return chances


def _is_calibrated(scores: Scores) -> bool:
    return isinstance(scores, Logits) and scores.calibrated


def _needs_shares_again(answer: Answer) -> bool:
    """The priors were matched before the sharpness was known, and any but 1 undoes the match."""
    return answer.seeds.priors is not None and not _is_calibrated(answer.scores)


def sharpness(problem: Problem, answer: Answer) -> float:
    """The factor on the answer's logits under which confidence best foretells hidden labels."""
    all_labelled = len(answer.seeds.rows) == len(problem.graph)
    if all_labelled or not isinstance(answer.scores, Logits) or _is_calibrated(answer.scores):
        return 1.0
    loss = (np.log(CANDIDATES) / PRIOR_DEVIATION) ** 2 / 2
    tested = 0
    for hidden, fold in problem.held_out(FOLDS):
        if not isinstance(fold.scores, Logits):
            continue
        rows = hidden.rows[: 10 * ENOUGH * len(hidden.classes)]  # more would only take time
        logits = on_host(fold.scores.rows[rows])
        possible = on_host(np.broadcast_to(fold.scores.possible, fold.scores.rows.shape)[rows])
        targets = on_host(hidden.targets[: len(rows)])
        contested = possible.sum(axis=1) > 1
        logits, possible = logits[contested], possible[contested]
        right = _chance_right(logits, possible, targets[contested])
        loss += [_log_loss(logits * factor, possible, right) for factor in CANDIDATES]
        tested += len(right)
        if tested >= ENOUGH:
            break
    return float(CANDIDATES[loss.argmin()])


def _chance_right(logits: Array, possible: Array, targets: Array) -> Array:
    """A tie counts as a fair draw, so that the names of the classes do not matter."""
    logits = np.where(possible, logits, -np.inf)
    tied = logits >= logits.max(axis=1, keepdims=True) - TIE
    return np.asarray((targets * tied).sum(axis=1) / tied.sum(axis=1))


def _log_loss(logits: Array, possible: Array, right: Array) -> float:
    """Of the confidence, as a forecast that the best class is `right`."""
    confidence = softmax(logits, possible).max(axis=1)
    confidence = WRONG_LABELS + (1 - 2 * WRONG_LABELS) * confidence
    return float(-(right * np.log(confidence) + (1 - right) * np.log(1 - confidence)).sum())
