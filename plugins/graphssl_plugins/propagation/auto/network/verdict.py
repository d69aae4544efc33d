"""The whole pass, from the inputs to each node's probabilities."""

from functools import partial
from typing import NamedTuple

from graphssl_plugins.propagation.auto.network.beliefs import Sums, believe
from graphssl_plugins.propagation.auto.network.confidence import Assess, assess
from graphssl_plugins.propagation.auto.network.layers import (
    CONTEXT,
    Context,
    PairLayer,
    linear,
    sum_up,
)
from graphssl_plugins.propagation.auto.network.rounds import Round
from graphssl_plugins.propagation.auto.network.task import (
    SIZES,
    Outcome,
    Task,
    Tensor,
    Tile,
    Weights,
)


class Verdict(NamedTuple):
    logits: Tensor  # n x c log-probabilities, whose order weighs accuracy against rare classes
    sharpness: Tensor  # n: the factor on them under which the best is the chance of being right
    trust: Tensor  # n: a factor on that chance, which falls where a node is like no labelled class
    tallies: Tensor  # by which `level` then sets the sharpness of the task as a whole


def judge(weights: Weights, task: Task, assess: Assess = assess) -> Verdict:
    """Weigh the inputs, pass beliefs around for a few rounds, and say how sure the result is."""
    xp, summary, rounds = task.xp, task.summary, SIZES[task.kind].rounds
    described = xp.concatenate([summary.overall, summary.checks.reshape(-1, 1) / 4])
    overall = linear(weights, "task", described, CONTEXT)
    context = sum_up(weights, "inputs", task, overall, summary.classes)
    heed = _heed(weights, task, context)
    layer = PairLayer(weights, "inputs", task, context, heed.shape[1], heed)

    def start(tile: Tile, inputs: Tensor) -> Outcome:
        return believe(xp, tile, layer(inputs, tile.nodes))

    block, of_tiles = task.sweep(start)
    for number in range(1, rounds + 1):
        totals = task.total(xp.stack(of_tiles).sum(axis=0))
        sums = Sums(*(totals + 1e-3))  # so that each is safe to divide by
        this_round = Round(weights, f"round{number}", task, context, block, sums)
        context = this_round.context
        step = this_round.revise if number < rounds else partial(this_round.conclude, assess)
        block, of_tiles = task.sweep(step)
        del this_round, step  # before the next one takes as much memory again
    assessed, tallies = zip(*of_tiles, strict=True)
    sharpness, trust = xp.concatenate(assessed, axis=1)
    return Verdict(block, sharpness, trust, task.total(xp.stack(tallies).sum(axis=0)))


def _heed(weights: Weights, task: Task, context: Context) -> Tensor:
    """2 x inputs: how far to heed each input, judged by one small network for all of them."""
    checks = task.summary.checks
    behind_best = checks - task.xp.amax(checks, axis=1, keepdims=True)
    hidden = linear(weights, "check", task.xp.concatenate([checks, behind_best]), CONTEXT)
    hidden = hidden + weights("check.input", CONTEXT, checks.shape[1])
    hidden = hidden + weights("check.task", CONTEXT, CONTEXT, 0.5) @ context.overall
    return weights("check.heed", 2, CONTEXT, 0.1) @ task.relu(hidden)
