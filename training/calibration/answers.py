"""What the trained network makes of a task, up to the point where it judges its own answer."""

from collections.abc import Callable
from typing import NamedTuple

import torch

from graphssl_plugins.propagation.auto.network import task as network
from graphssl_plugins.propagation.auto.network.confidence import assess
from graphssl_plugins.propagation.auto.network.task import Tensor, Weights
from graphssl_plugins.propagation.auto.network.verdict import judge
from training.examples import Example
from training.loss import best_classes, heeded, truth_of
from training.network import Parameters, Task

NOT_AT_RANDOM = 0.4  # the weight of a task whose labels cannot show how hard it is
RATE, DECAY = 0.01, 0.1


class Answer(NamedTuple):
    example: Example
    nodes: Tensor  # channels x n, which with `overall` is what `assess` is given
    overall: Tensor
    logits: Tensor  # c x n
    scored: Tensor  # the rows of the nodes that are
    right: Tensor  # n
    familiar: Tensor
    heed: Tensor

    @property
    def weight(self) -> float:
        return 1 if self.example.at_random else NOT_AT_RANDOM


def answer(parameters: Parameters, example: Example) -> Answer | None:
    """None if no node is scored."""
    truth, signs = truth_of(example), []
    if not truth.scored.any():
        return None

    def record(weights: Weights, task: network.Task, nodes: Tensor, overall: Tensor) -> Tensor:
        signs.extend([nodes.half(), overall])  # thousands of tasks are held at once
        return assess(weights, task, nodes, overall)

    with torch.no_grad():
        logits = judge(parameters, Task(example), record).logits.T
    given = best_classes(logits)
    nodes, overall = signs
    right, heed = (given * truth.right).sum(dim=0), heeded(given, truth)
    scored = truth.scored.nonzero()[:, 0]
    return Answer(example, nodes, overall, logits, scored, right, truth.familiar, heed)


def descend(parameters: Parameters, prefix: str, loss: Callable[[], Tensor], steps: int) -> None:
    """Lower a loss, which draws its own batch, by the matrices whose names start so."""
    loss()  # the network makes its matrices as it runs
    matrices = [matrix for name, matrix in parameters.matrices.items() if name.startswith(prefix)]
    optimiser = torch.optim.AdamW(matrices, RATE, weight_decay=DECAY, fused=True)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = RATE * (1 - step / steps)
        optimiser.zero_grad()
        loss().backward()
        optimiser.step()
