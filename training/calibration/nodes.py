"""Fit each node's sharpness and trust, to a sample of every task's nodes."""

from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from graphssl_plugins.propagation.auto.network.confidence import PREFIX, assess
from graphssl_plugins.propagation.auto.network.task import Tensor
from training.calibration.answers import Answer, descend
from training.data import Random
from training.network import Parameters, Task

NODES = 192  # that are drawn from each task
GROUPS = 12  # that a node's logits are gathered into, whatever the number of classes
BATCH = 4096  # nodes in a step
FAMILIARITY = 3.0  # the weight of telling a class that nobody labelled


class Sample(NamedTuple):
    """With a row for each node."""

    nodes: Tensor
    overall: Tensor
    logits: Tensor  # the mean of each group, from the best class down
    log_counts: Tensor  # of the classes in each group
    right: Tensor
    familiar: Tensor
    weights: Tensor


def fit(rng: Random, parameters: Parameters, answers: list[Answer], steps: int) -> None:
    samples = (_sample(rng, answer) for answer in answers)
    everything = Sample(*map(torch.cat, zip(*samples, strict=True)))
    task = Task(answers[0].example)  # for its operations alone

    def loss() -> Tensor:
        chosen = torch.from_numpy(rng.integers(len(everything.right), size=BATCH))
        batch = Sample(*(part[chosen] for part in everything))
        sharpness, trust = assess(parameters, task, batch.nodes.T.float(), batch.overall.T)
        best = torch.softmax(batch.logits * sharpness[:, None] + batch.log_counts, dim=1)[:, 0]
        of_probability = _surprise(best, batch.right, batch.weights * batch.familiar)
        of_confidence = _surprise(best.detach() * trust, batch.right, batch.weights)
        of_trust = _surprise(trust, batch.familiar, batch.weights)
        return of_probability + of_confidence + FAMILIARITY * of_trust

    descend(parameters, PREFIX, loss, steps)


def _surprise(chances: Tensor, outcomes: Tensor, weights: Tensor) -> Tensor:
    return functional.binary_cross_entropy(chances.clamp(1e-4, 1 - 1e-4), outcomes, weights)


def _sample(rng: Random, answer: Answer) -> Sample:
    heed = answer.heed[answer.scored].double().numpy()
    rows = answer.scored[rng.choice(len(heed), NODES, p=heed / heed.sum())]
    means, log_counts = _grouped(answer.logits[:, rows])
    return Sample(
        nodes=answer.nodes[:, rows].T,
        overall=answer.overall.T.expand(NODES, -1),
        logits=means.T,
        log_counts=log_counts.T.expand(NODES, -1),
        right=answer.right[rows],
        familiar=answer.familiar[rows],
        weights=torch.full((NODES,), float(answer.weight)),
    )


def _grouped(logits: Tensor) -> tuple[Tensor, Tensor]:
    """The best classes each alone, and the others in ever larger groups."""
    ranked, c = logits.sort(dim=0, descending=True).values, len(logits)
    numbers = np.arange(GROUPS + 1)
    ends = np.minimum(np.maximum(numbers, np.round((c + 1) ** (numbers / GROUPS)) - 1), c)
    counts = torch.from_numpy(np.diff(ends)).float()[:, None]
    sums = torch.cat([0 * ranked[:1], ranked.cumsum(dim=0)])[ends.astype(int)].diff(dim=0)
    return sums / counts.clamp(min=1), counts.log()
