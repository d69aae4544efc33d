"""Fit the level of the confidence, on many tasks at a time, once the rest is trained.

Whether a task is trusted too much shows only over hundreds of them, and a step of the whole
network sees four.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from graphssl import Array
from graphssl_plugins.propagation.auto.network import level
from graphssl_plugins.propagation.auto.network.task import Tensor
from graphssl_plugins.propagation.auto.network.verdict import judge
from training.examples import Example
from training.loss import best_classes, truth_of
from training.measures import calibration_error
from training.network import Parameters, Task

TASKS = 5000  # that it is fitted to
NODES = 1000  # that are drawn from each
SHIFTS = np.linspace(-level.MOST_SHIFT, level.MOST_SHIFT, 17, dtype=np.float32)
STEPS, BATCH = 1500, 256
RATE, DECAY = 0.01, 0.2
NOT_AT_RANDOM = 0.4  # the weight of a task whose labels cannot show how hard it is


class Sample(NamedTuple):
    signs: level.Signs
    errors: Array  # the task's calibration error under each of SHIFTS, times its weight


def calibrate(
    parameters: Parameters, pool: Sequence[Example], seed: int, steps: int = STEPS
) -> None:
    rng = np.random.default_rng(seed)
    samples = [found for example in pool[:TASKS] if (found := _sample(rng, parameters, example))]
    signs = [torch.cat(parts, dim=1) for parts in zip(*(s.signs for s in samples), strict=True)]
    errors = torch.from_numpy(np.stack([sample.errors for sample in samples]))
    task = Task(pool[0])  # for its operations alone

    level.shift(parameters, task, samples[0].signs)  # which makes its matrices
    matrices = [m for name, m in parameters.matrices.items() if name.startswith(level.PREFIX)]
    optimiser = torch.optim.AdamW(matrices, RATE, weight_decay=DECAY, fused=True)
    for step in range(steps):
        chosen = torch.from_numpy(rng.integers(len(samples), size=BATCH))
        shifts = level.shift(parameters, task, level.Signs(*(part[:, chosen] for part in signs)))
        optimiser.param_groups[0]["lr"] = RATE * (1 - step / steps)
        optimiser.zero_grad()
        _interpolated(errors[chosen], shifts).mean().backward()
        optimiser.step()


def _interpolated(errors: Tensor, shifts: Tensor) -> Tensor:
    """Each task's error at its shift, from the two nearest of SHIFTS."""
    distances = (shifts[:, None] - torch.from_numpy(SHIFTS)).abs() / (SHIFTS[1] - SHIFTS[0])
    return (errors * (1 - distances).relu()).sum(dim=1)


@torch.no_grad()  # type: ignore[untyped-decorator]
def _sample(rng: np.random.Generator, parameters: Parameters, example: Example) -> Sample | None:
    truth, task = truth_of(example), Task(example)
    nodes = rng.permutation(np.flatnonzero(truth.scored.numpy()))[:NODES]
    if not len(nodes):
        return None
    verdict = judge(parameters, task)
    logits = verdict.logits[nodes].T
    right = (best_classes(logits) * truth.right[:, nodes]).sum(dim=0).numpy()
    behind = (logits - logits.amax(dim=0)).numpy()
    assessed = verdict.sharpness[nodes].numpy(), verdict.trust[nodes].numpy()
    errors = []
    for factor in np.exp(SHIFTS):
        sharpness, trust = level.shifted(*assessed, factor)
        errors.append(calibration_error(trust / np.exp(behind * sharpness).sum(axis=0), right))
    weight = 1 if example.at_random else NOT_AT_RANDOM
    signs = level.signs(torch, task.summary, verdict.tallies)
    return Sample(signs, weight * np.array(errors, np.float32))
