"""How far to trust each node's answer, beside those of the other nodes."""

from graphssl_plugins.propagation.auto.network.layers import CONTEXT, linear
from graphssl_plugins.propagation.auto.network.task import Task, Tensor, Weights

SHARPEST = 3.0  # the most that the log of the sharpness may be from 0
USUAL_TRUST = 4.0  # in log-odds, before training


def assess(weights: Weights, task: Task, nodes: Tensor, overall: Tensor) -> Tensor:
    """2 x t: the sharpness and the trust that `Verdict` has, from channels x t and channels x 1."""
    xp = task.xp
    of_task = task.relu(linear(weights, "head.task", overall, 2 * CONTEXT))
    of_task = xp.concatenate([of_task, overall])
    hidden = weights("head.nodes", CONTEXT, len(nodes)) @ nodes
    hidden = task.relu(hidden + linear(weights, "head.both", of_task, CONTEXT))
    output = weights("head.out", 2, CONTEXT, 0.1) @ hidden
    output = output + linear(weights, "head.out.task", of_task, 2, 0.1)
    sharpness = xp.exp(SHARPEST * xp.tanh(output[0] / SHARPEST))
    trust = 1 / (1 + xp.exp(-(USUAL_TRUST + 2 * output[1]).clip(-15, 15)))
    return xp.stack([sharpness, trust])
