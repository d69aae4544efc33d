"""How far to trust each node's answer, beside those of the other nodes."""

from collections.abc import Callable

from graphssl_plugins.propagation.auto.network.layers import CONTEXT, linear
from graphssl_plugins.propagation.auto.network.task import Task, Tensor, Weights

PREFIX = "head"  # of the names of its matrices
SHARPEST = 3.0  # the most that the log of the sharpness may be from 0
USUAL_TRUST = 4.0  # in log-odds, before training

type Assess = Callable[[Weights, Task, Tensor, Tensor], Tensor]


def assess(weights: Weights, task: Task, nodes: Tensor, overall: Tensor) -> Tensor:
    """2 x t: the sharpness and the trust that `Verdict` has, from channels x t and channels x 1."""
    xp = task.xp
    of_task = task.relu(linear(weights, f"{PREFIX}.task", overall, 2 * CONTEXT))
    of_task = xp.concatenate([of_task, overall])
    hidden = weights(f"{PREFIX}.nodes", CONTEXT, len(nodes)) @ nodes
    hidden = task.relu(hidden + linear(weights, f"{PREFIX}.both", of_task, CONTEXT))
    output = weights(f"{PREFIX}.out", 2, CONTEXT, 0.1) @ hidden
    output = output + linear(weights, f"{PREFIX}.out.task", of_task, 2, 0.1)
    sharpness = xp.exp(SHARPEST * xp.tanh(output[0] / SHARPEST))
    trust = 1 / (1 + xp.exp(-(USUAL_TRUST + 2 * output[1]).clip(-15, 15)))
    return xp.stack([sharpness, trust])
