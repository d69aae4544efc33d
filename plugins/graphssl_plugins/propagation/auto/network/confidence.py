"""How far to trust each node's answer. Training fits this again, alone, once the rest is done."""

from collections.abc import Callable
from typing import NamedTuple

from graphssl_plugins.propagation.auto.network.layers import CONTEXT, linear
from graphssl_plugins.propagation.auto.network.task import Task, Tensor, Weights

PREFIX = "head"  # of the names of its matrices
SHARPEST = 3.0  # the most that the log of the sharpness may be from 0


class Signs(NamedTuple):
    """What an answer is judged by."""

    nodes: Tensor  # channels x t
    overall: Tensor  # channels x 1, or x t where the nodes are of different tasks


Assess = Callable[[Weights, Task, Signs], Tensor]


def assess(weights: Weights, task: Task, signs: Signs) -> Tensor:
    """2 x t: each node's sharpness and familiarity, as `Verdict` has them."""
    xp = task.xp
    of_task = task.relu(linear(weights, f"{PREFIX}.task", signs.overall, 2 * CONTEXT))
    of_task = xp.concatenate([of_task, signs.overall])
    hidden = weights(f"{PREFIX}.nodes", CONTEXT, len(signs.nodes)) @ signs.nodes
    hidden = task.relu(hidden + linear(weights, f"{PREFIX}.both", of_task, CONTEXT))
    output = weights(f"{PREFIX}.out", 2, CONTEXT, 0.1) @ hidden
    output = output + linear(weights, f"{PREFIX}.out.task", of_task, 2, 0.1)
    return xp.stack([xp.exp(SHARPEST * xp.tanh(output[0] / SHARPEST)), output[1]])
