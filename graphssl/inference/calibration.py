"""Make confidence the chance of being right, by hiding labels and solving again."""

import numpy as np

from graphssl._utils.arrays import Array, on_host
from graphssl.inference.problem import Problem
from graphssl.labels.scores import Logits, softmax

FOLDS = 4
ENOUGH = 200  # hidden labels, after which no further fold is solved
DOUBT = 0.8  # how far the log of the sharpness is expected to be from 0, before any label is seen
SHARPNESS = np.exp(np.linspace(-4, 3, 141))


def sharpness(problem: Problem) -> float:
    """The factor on a rule's logits under which its confidence best foretells hidden labels."""
    loss, tested = (np.log(SHARPNESS) / DOUBT) ** 2 / 2, 0
    for hidden, answer in problem.held_out(FOLDS):
        scores, rows = answer.scores, hidden.rows[: 10 * ENOUGH * len(hidden.classes)]
        if not isinstance(scores, Logits):
            continue
        possible = np.broadcast_to(scores.possible, scores.rows.shape)[rows]
        right = hidden.targets[np.arange(len(rows), like=rows), answer.columns[rows]]
        Z, possible, right = map(on_host, (scores.rows[rows], possible, right))
        open_ = possible.sum(axis=1) > 1
        loss += [_surprise(Z[open_] * s, possible[open_], right[open_]) for s in SHARPNESS]
        if (tested := tested + open_.sum()) >= ENOUGH:
            break
    return float(SHARPNESS[loss.argmin()])


def _surprise(logits: Array, possible: Array, right: Array) -> float:
    """The log loss of the confidence. No one label counts for much, since it may be wrong."""
    confidence = 0.01 + 0.98 * softmax(logits, possible).max(axis=1)
    return float(-(right * np.log(confidence) + (1 - right) * np.log(1 - confidence)).sum())
