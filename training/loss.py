"""What the network is trained for: right classes, rare ones too, and an honest confidence."""

import torch
from torch.nn import functional

from graphssl_plugins.propagation.auto.network.task import Tensor
from graphssl_plugins.propagation.auto.network.verdict import Verdict
from training.examples import Example

RARITY = 0.2  # in the cross-entropy, a node counts by its class's size to minus this power
DECISIVE = 4.0  # the factor on the logits under which a softmax stands in for the best class
BINS = 10  # of the calibration error

# The weights of the other terms, beside the cross-entropy.
SCORE, SHARES, CONFIDENCE, CALIBRATION, FAMILIARITY = 2.0, 0.2, 1.0, 1.0, 0.1


def loss(verdict: Verdict, example: Example) -> Tensor:
    """On the unlabelled nodes that can have a class."""
    logits = verdict.logits.T
    c = len(logits)
    classes = torch.from_numpy(example.truth).long()
    possible = torch.from_numpy(example.tile.possible)
    scored = ((classes >= 0) & (possible.sum(dim=0) > 0)).float()
    familiar = scored * (classes < c)
    right = (classes == torch.arange(c)[:, None]) * familiar
    guesses = torch.softmax(DECISIVE * logits, dim=0) * familiar
    confidence, was_right = _confidence(verdict, right)
    count = familiar.sum().clamp(min=1)

    surprise = functional.binary_cross_entropy(confidence, was_right, familiar, reduction="sum")
    strangeness = functional.binary_cross_entropy_with_logits(
        verdict.familiarity, familiar, scored, reduction="sum"
    )
    total = (
        _cross_entropy(logits, right, possible)
        + SCORE * (1 - _score(guesses, right))
        + CONFIDENCE * surprise / count
        + FAMILIARITY * strangeness / scored.sum().clamp(min=1)
    )
    if not example.at_random:
        return total
    # Only a random sample of labels can show the classes' shares, and how hard the task is.
    bins = (BINS * confidence.detach()).long()
    gaps = torch.zeros(BINS).index_add(0, bins, (confidence - was_right) * familiar)
    return total + SHARES * _wrong_shares(guesses, right) + CALIBRATION * gaps.abs().sum() / count


def _cross_entropy(logits: Tensor, right: Tensor, possible: Tensor) -> Tensor:
    """A class that cannot reach a node is no fault of the network's."""
    weights = right * possible * right.sum(dim=1, keepdim=True).clamp(min=1) ** -RARITY
    mean = -(weights * logits).sum() / weights.sum().clamp(min=1e-3)
    return mean / max(len(logits), 3) ** 0.25  # so that tasks of many classes do not rule


def _score(guesses: Tensor, right: Tensor) -> Tensor:
    """The mean of accuracy and macro-F1, made smooth."""
    hits, sizes = (guesses * right).sum(dim=1), right.sum(dim=1)
    f1 = (2 * hits / (guesses.sum(dim=1) + sizes + 1e-3)).sum() / (sizes > 0).sum().clamp(min=1)
    return (hits.sum() / sizes.sum().clamp(min=1) + f1) / 2


def _wrong_shares(guesses: Tensor, right: Tensor) -> Tensor:
    """A rare class should go to about as many nodes as have it, and not to none or to many."""
    called, sizes = (torch.log(each.sum(dim=1) + 3) for each in (guesses, right))
    return functional.huber_loss(called, sizes, delta=0.5) * 2


def _confidence(verdict: Verdict, right: Tensor) -> tuple[Tensor, Tensor]:
    """And whether the best class is right, where a tie counts as a fair draw.

    The sharpness alone answers for the confidence, so that it does not pull against the score.
    """
    logits = verdict.logits.T.detach()
    best = (logits == logits.amax(dim=0)).float()
    confidence = torch.softmax(logits * verdict.sharpness, dim=0).amax(dim=0)
    return confidence.clamp(1e-4, 1 - 1e-4), (best * right).sum(dim=0) / best.sum(dim=0)
