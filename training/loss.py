"""What the network is trained for: right classes, rare ones too, and an honest confidence."""

import torch

from graphssl import Array
from graphssl_plugins.propagation.auto.network import Tensor, Verdict

RARITY = 0.25  # a node counts by its class's size to minus this power
SCORE = 2.0  # the weight of the score, beside the cross-entropy
DECISIVE = 3.0  # the factor on the logits under which a softmax stands in for the best class
CONFIDENCE = 1.0
FAMILIARITY = 0.1


def loss(verdict: Verdict, truth: Array, possible: Tensor) -> Tensor:
    """On the unlabelled nodes. `truth` is as in `Labelling`, and `possible` is c x n or c x 1."""
    logits = verdict.logits.T
    c = len(logits)
    classes = torch.from_numpy(truth).long()
    scored = ((classes >= 0) & (possible.sum(dim=0) > 0)).float()
    familiar = scored * (classes < c)
    right = (classes == torch.arange(c)[:, None]) * familiar
    sizes = right.sum(dim=1)

    # A class that cannot reach a node is no fault of the network's.
    counted = right * possible * sizes.clamp(min=1)[:, None] ** -RARITY
    cross_entropy = -(counted * logits).sum() / counted.sum().clamp(min=1e-3)

    # The mean of accuracy and macro-F1, made smooth.
    guesses = torch.softmax(DECISIVE * logits, dim=0) * familiar
    hits = (guesses * right).sum(dim=1)
    f1 = (2 * hits / (guesses.sum(dim=1) + sizes + 1e-3)).sum() / (sizes > 0).sum().clamp(min=1)
    score = (hits.sum() / sizes.sum().clamp(min=1) + f1) / 2

    # The sharpness alone answers for the confidence, so that it does not pull against the score.
    fixed = logits.detach()
    best = (fixed == fixed.amax(dim=0)).float()
    was_right = (best * right).sum(dim=0) / best.sum(dim=0)
    confidence = torch.softmax(fixed * verdict.sharpness, dim=0).amax(dim=0).clamp(1e-4, 1 - 1e-4)
    surprise = torch.nn.functional.binary_cross_entropy(confidence, was_right, familiar)
    strangeness = torch.nn.functional.binary_cross_entropy_with_logits(
        verdict.familiarity, familiar, scored
    )
    per_node = len(truth) / scored.sum().clamp(min=1)
    return (
        cross_entropy / max(c, 3) ** 0.25
        + SCORE * (1 - score)
        + per_node * (CONFIDENCE * surprise + FAMILIARITY * strangeness)
    )
