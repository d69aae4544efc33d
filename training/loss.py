"""What the network is trained for: right classes, rare ones too, and an honest confidence."""

from typing import NamedTuple

import torch
from torch.nn import functional

from graphssl_plugins.propagation.auto.network.task import Tensor
from graphssl_plugins.propagation.auto.network.verdict import Verdict
from training.examples import Example

RARITY = 0.2  # in the cross-entropy, a node counts by its class's size to minus this power
HEED = 0.4  # the same in the loss of the confidence, by the class that a node is given
DECISIVE = 4.0  # the factor on the logits under which a softmax stands in for the best class

# The weights of the other terms, beside the cross-entropy.
SCORE, SHARES, CONFIDENCE, FAMILIARITY = 2.0, 0.25, 0.4, 0.07


class Truth(NamedTuple):
    """Masks of 0 and 1."""

    scored: Tensor  # n: the unlabelled nodes that can have a class
    familiar: Tensor  # n: those of them whose class is among the labels'
    right: Tensor  # c x n: the class of each of those


def truth_of(example: Example) -> Truth:
    classes, c = torch.from_numpy(example.truth).long(), len(example.tile.labels)
    scored = ((classes >= 0) & torch.from_numpy(example.tile.possible.any(axis=0))).float()
    familiar = scored * (classes < c)
    return Truth(scored, familiar, (classes == torch.arange(c)[:, None]) * familiar)


def best_classes(logits: Tensor) -> Tensor:
    """c x n: 1 for each node's best class, where a tie counts as a fair draw."""
    best = (logits == logits.amax(dim=0)).float()
    return best / best.sum(dim=0)


def loss(verdict: Verdict, example: Example) -> Tensor:
    logits, truth = verdict.logits.T, truth_of(example)
    best = best_classes(logits)
    guesses = torch.softmax(DECISIVE * logits, dim=0) * truth.familiar
    total = (
        _cross_entropy(logits, truth.right, torch.from_numpy(example.tile.possible))
        + SCORE * (1 - _score(guesses, truth.right))
        + _surprise(verdict, truth, best)
    )
    if not example.at_random:  # only a random sample of labels can show the classes' shares
        return total
    # Many faint guesses must not pass for a few firm ones. So the count is of the classes given,
    # and only its gradient is that of the guesses.
    given = best * truth.familiar + guesses - guesses.detach()
    return total + SHARES * _wrong_shares(given, truth.right)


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


def heeded(given: Tensor, truth: Truth) -> Tensor:
    """A weight for each node. The few that are given a rare class are those that users act on."""
    return (given * truth.scored).sum(dim=1).clamp(min=1) ** -HEED @ given


def _surprise(verdict: Verdict, truth: Truth, given: Tensor) -> Tensor:
    """Of the confidence. The logits do not answer for it, so it does not fight the score."""

    def of(chances: Tensor, outcomes: Tensor, nodes: Tensor) -> Tensor:
        chances = chances.clamp(1e-4, 1 - 1e-4)
        total = functional.binary_cross_entropy(chances, outcomes, nodes, reduction="sum")
        return total / nodes.sum().clamp(min=1e-3)

    was_right = (given * truth.right).sum(dim=0)
    heed = heeded(given, truth)
    best = torch.softmax(verdict.logits.T.detach() * verdict.sharpness, dim=0).amax(dim=0)
    of_probability = of(best, was_right, truth.familiar * heed)
    of_confidence = of(best.detach() * verdict.trust, was_right, truth.scored * heed)
    of_trust = of(verdict.trust, truth.familiar, truth.scored)
    return CONFIDENCE * (2 * of_probability + of_confidence) + FAMILIARITY * of_trust
