"""Raise or lower a whole task's confidence, by how its labelled nodes fare.

Training fits this alone, once the rest is done.
"""

from typing import Any, NamedTuple

from graphssl_plugins.propagation.auto.network.beliefs import log_odds
from graphssl_plugins.propagation.auto.network.layers import CONTEXT, linear
from graphssl_plugins.propagation.auto.network.tally import Tally
from graphssl_plugins.propagation.auto.network.task import Summary, Task, Tensor, Weights

PREFIX = "level"  # of the names of its matrices
MOST_SHIFT = 2.0  # of the log of the sharpness


class Signs(NamedTuple):
    """What the level is judged by, with a column for each task."""

    gaps: Tensor  # in log-odds, from the mean confidence to several estimates of the accuracy
    others: Tensor
    leverage: Tensor  # the shift that would raise the log-odds of the mean confidence by 1


def signs(xp: Any, summary: Summary, tallies: Tensor) -> Signs:
    """From the 2 x 5 tallies of the whole graph."""
    unlabelled, labelled = (Tally(*row) for row in tallies + 1e-3)
    sure = unlabelled.confidence / unlabelled.count
    slope = unlabelled.slope / unlabelled.count + 0.01

    # Each is so many successes in so many tries. The first two have heard an echo of the labels,
    # which their difference cancels. The last is that of always guessing the largest class.
    trials = [
        (labelled.hits, labelled.count),
        (labelled.confidence, labelled.count),
        (summary.left_out[0], summary.left_out[1]),
        (summary.counts.max() / summary.counts.sum() * labelled.count, labelled.count),
    ]
    # Few labels prove little, so each count starts from some that are as right as they are sure.
    estimates = [(hits + k * sure) / (tries + k) for hits, tries in trials for k in (10, 100)]
    others = [
        log_odds(xp, sure) / 2,
        xp.log(slope),
        log_odds(xp, unlabelled.trust / unlabelled.count) - 3,
        xp.log(labelled.count + 1).clip(0, 9) / 2 - 2,
    ]
    return Signs(
        gaps=log_odds(xp, xp.stack(estimates))[:, None] - log_odds(xp, sure),
        others=xp.stack(others)[:, None],
        leverage=((sure + 0.01) * (1.01 - sure) / slope).reshape(1, 1),
    )


def shift(weights: Weights, task: Task, signs: Signs) -> Tensor:
    """For each task, what to add to the log of every node's sharpness.

    The trust stays, as the labelled nodes cannot speak for a class that nobody labelled.
    """
    xp = task.xp
    hidden = linear(weights, PREFIX, xp.concatenate([signs.gaps, signs.others]), CONTEXT)
    output = linear(weights, f"{PREFIX}.out", task.relu(hidden), 1 + len(signs.gaps), 0.05)
    gap = output[0] + (output[1:] * signs.gaps).sum(axis=0)
    return MOST_SHIFT * xp.tanh(gap * signs.leverage[0] / MOST_SHIFT)
