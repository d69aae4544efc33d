"""Fit the level of a whole task's confidence, to its calibration error."""

import numpy as np
import torch

from graphssl_plugins.propagation.auto.network import level
from graphssl_plugins.propagation.auto.network.confidence import assess
from graphssl_plugins.propagation.auto.network.tally import tally
from graphssl_plugins.propagation.auto.network.task import Tensor
from training.calibration.answers import Answer, descend
from training.data import Random
from training.measures import calibration_error
from training.network import Parameters, Task

NODES = 600  # that a task's error is measured on
SHIFTS = np.linspace(-level.MOST_SHIFT, level.MOST_SHIFT, 17, dtype=np.float32)
BATCH = 256  # tasks in a step


def fit(rng: Random, parameters: Parameters, answers: list[Answer], steps: int) -> None:
    with torch.no_grad():
        of_tasks, errors = zip(*(_sample(rng, parameters, each) for each in answers), strict=True)
    signs = [torch.cat(parts, dim=1) for parts in zip(*of_tasks, strict=True)]
    table, task = torch.stack(errors), Task(answers[0].example)

    def loss() -> Tensor:
        chosen = torch.from_numpy(rng.integers(len(answers), size=BATCH))
        shifts = level.shift(parameters, task, level.Signs(*(part[:, chosen] for part in signs)))
        return _interpolated(table[chosen], shifts).mean()

    descend(parameters, level.PREFIX, loss, steps)


def _interpolated(errors: Tensor, shifts: Tensor) -> Tensor:
    """Each task's error at its shift, from the two nearest of SHIFTS."""
    distances = (shifts[:, None] - torch.from_numpy(SHIFTS)).abs() / (SHIFTS[1] - SHIFTS[0])
    return (errors * (1 - distances).relu()).sum(dim=1)


def _sample(rng: Random, parameters: Parameters, answer: Answer) -> tuple[level.Signs, Tensor]:
    """The task's signs, and its weight times its calibration error under each of SHIFTS."""
    task = Task(answer.example)
    sharpness, trust = assess(parameters, task, answer.nodes.float(), answer.overall)
    tallies = tally(torch, task.tile, answer.logits, sharpness, trust)

    rows = answer.scored[rng.permutation(len(answer.scored))[:NODES]]
    logits, right = answer.logits[:, rows] * sharpness[rows], answer.right[rows].numpy()
    bests = (torch.softmax(logits * factor, dim=0).amax(dim=0) for factor in np.exp(SHIFTS))
    errors = [calibration_error((best * trust[rows]).numpy(), right) for best in bests]
    return level.signs(torch, task.summary, tallies), answer.weight * torch.tensor(errors).float()
