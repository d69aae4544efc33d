"""Fit the confidence again, alone and on many tasks at a time, once the rest is trained.

Whether an answer is trusted too much shows only over hundreds of tasks, and a step of the whole
network sees four.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from graphssl_plugins.propagation.auto.network import task as network
from graphssl_plugins.propagation.auto.network.confidence import PREFIX, Signs, assess
from graphssl_plugins.propagation.auto.network.task import Tensor, Weights
from graphssl_plugins.propagation.auto.network.verdict import judge
from training.examples import Example
from training.loss import FAMILIARITY, truth_of, was_right
from training.network import Parameters, Task

NODES = 96  # that are drawn from each task
GROUPS = 12  # that a node's logits are gathered into, whatever the number of classes
BATCH = 96  # tasks in a step
RATE, DECAY = 5e-3, 0.05
NOT_AT_RANDOM = 0.4  # the weight of a task whose labels cannot show how hard it is
BIAS = 1.0  # the weight of a task's mean confidence less its accuracy


class Sample(NamedTuple):
    """Of some of a task's nodes, which are the last axis. A batch has the tasks before that."""

    nodes: Tensor
    overall: Tensor
    logits: Tensor  # the mean of each group, from the best class down
    log_counts: Tensor  # of the classes in each group
    right: Tensor
    familiar: Tensor
    weights: Tensor


def calibrate(parameters: Parameters, pool: Sequence[Example], steps: int, seed: int) -> None:
    rng = np.random.default_rng(seed)
    samples = [_sample(rng, parameters, example) for example in pool]
    everything = [torch.stack(parts, dim=-2) for parts in zip(*filter(None, samples), strict=True)]
    matrices = [matrix for name, matrix in parameters.matrices.items() if name.startswith(PREFIX)]
    optimiser = torch.optim.AdamW(matrices, RATE, weight_decay=DECAY, fused=True)
    task = Task(pool[0])  # for its operations alone
    for step in range(steps):
        chosen = torch.from_numpy(rng.integers(everything[0].shape[-2], size=BATCH))
        batch = Sample(*(part.index_select(-2, chosen) for part in everything))
        optimiser.param_groups[0]["lr"] = RATE * (1 - step / steps)
        optimiser.zero_grad()
        _loss(parameters, task, batch).backward()
        optimiser.step()


def _loss(parameters: Parameters, task: Task, batch: Sample) -> Tensor:
    signs = Signs(batch.nodes.flatten(1), batch.overall.expand(-1, -1, NODES).flatten(1))
    sharpness, familiarity = assess(parameters, task, signs).reshape(2, BATCH, NODES)
    confidence = torch.softmax(batch.logits * sharpness + batch.log_counts, dim=0)[0]
    confidence = confidence.clamp(1e-4, 1 - 1e-4)
    weights = batch.weights * batch.familiar
    surprise = functional.binary_cross_entropy(confidence, batch.right, weights)
    bias = ((confidence - batch.right) * weights).mean(dim=1).abs().mean()
    strangeness = functional.binary_cross_entropy_with_logits(familiarity, batch.familiar)
    return surprise + BIAS * bias + FAMILIARITY * strangeness


def _sample(rng: np.random.Generator, parameters: Parameters, example: Example) -> Sample | None:
    seen = []

    def record(weights: Weights, task: network.Task, signs: Signs) -> Tensor:
        seen.append(signs)
        return assess(weights, task, signs)

    with torch.no_grad():
        logits = judge(parameters, Task(example), record).logits.T
    truth = truth_of(example)
    scored = np.flatnonzero(truth.scored.numpy())
    if not len(scored):
        return None
    nodes = torch.from_numpy(np.resize(rng.permutation(scored), NODES))
    means, log_counts = _grouped(logits[:, nodes])
    return Sample(
        nodes=seen[0].nodes[:, nodes],
        overall=seen[0].overall,
        logits=means,
        log_counts=log_counts,
        right=was_right(logits, truth)[nodes],
        familiar=truth.familiar[nodes],
        weights=torch.tensor([1 if example.at_random else NOT_AT_RANDOM]).float(),
    )


def _grouped(logits: Tensor) -> tuple[Tensor, Tensor]:
    """The best classes each alone, and the others in ever larger groups."""
    ranked, c = logits.sort(dim=0, descending=True).values, len(logits)
    numbers = np.arange(GROUPS + 1)
    ends = np.minimum(np.maximum(numbers, np.round((c + 1) ** (numbers / GROUPS)) - 1), c)
    counts = torch.from_numpy(np.diff(ends)).float()[:, None]
    sums = torch.cat([0 * ranked[:1], ranked.cumsum(dim=0)])[ends.astype(int)].diff(dim=0)
    return sums / counts.clamp(min=1), counts.log()
