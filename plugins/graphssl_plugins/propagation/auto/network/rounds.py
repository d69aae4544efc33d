"""One round, in which each node hears the others' beliefs and revises its own."""

from functools import partial
from typing import Any

from graphssl_plugins.propagation.auto.network.beliefs import (
    Sums,
    believe,
    marks,
    normalised,
    of_classes,
    with_labels,
)
from graphssl_plugins.propagation.auto.network.confidence import Assess
from graphssl_plugins.propagation.auto.network.layers import (
    CONTEXT,
    Context,
    PairLayer,
    linear,
    sum_up,
)
from graphssl_plugins.propagation.auto.network.tally import tally
from graphssl_plugins.propagation.auto.network.task import (
    SIZES,
    Outcome,
    State,
    Task,
    Tensor,
    Tile,
    Weights,
)

FAINT = 1e-3  # a class's variance, over its share, below which what is heard is not magnified


class Round:
    """Making it does the work on the whole graph. Its methods are then run on each tile.

    Attributes:
        context: What the round has made of the task and the classes.
    """

    def __init__(
        self,
        weights: Weights,
        name: str,
        task: Task,
        context: Context,
        beliefs: Tensor,
        sums: Sums,
    ) -> None:
        self._weights, self._task = weights, task
        xp, summary, size = task.xp, task.summary, SIZES[task.kind]
        count = sums.beliefs.sum()
        shares = sums.beliefs / count
        counted = beliefs @ xp.ones_like(shares)  # 0 for a node that has no class to believe in

        # A node hears its neighbours, their neighbours, and the nodes with features like its own.
        from_features = task.refit(beliefs - shares) if task.kind == "features" else []
        near = task.average(beliefs)
        joint = task.sum_of_runs(lambda rows: beliefs[rows].T @ near[rows])
        heard = [near, task.average(near, overwrite=beliefs), *from_features]
        if size.wide_hops:
            heard.append(task.average(heard[1], size.wide_hops))

        # That is measured from what a usual node hears, in units of how much it varies.
        means = task.sum_of_runs(partial(_sums, xp, heard)) / count
        squares = task.sum_of_runs(partial(_squares, xp, heard, means, counted))
        variances = squares / count + FAINT * shares
        units = (variances * variances.mean(axis=1, keepdims=True)) ** -0.25

        # Row a of a table is what the nodes of class a hear. It shows which classes mix.
        by_labels = xp.stack([summary.averaging @ block[summary.given] for block in heard])
        by_labels = (task.total(by_labels) - means[:, None, :]) * units[:, None, :]
        by_beliefs = (joint / sums.beliefs[:, None] - means[0]) * units[0]
        self._tables = xp.concatenate([_capped(by_labels[0]), _capped(by_beliefs)])

        popularity = xp.log((means[0] + 1e-3 * shares) / shares)
        self._of_classes = xp.stack(of_classes(xp, sums))
        described = [
            self._of_classes,
            xp.stack([popularity, xp.asinh(xp.diagonal(by_beliefs))]),
            xp.log(variances / shares) / 3 + 1,
            xp.asinh(xp.diagonal(by_labels, 0, 1, 2)),
            context.classes,
        ]
        self._marks = marks(xp, sums, summary.left_out)
        overall = (
            context.overall + weights(f"{name}.marks", CONTEXT, len(self._marks)) @ self._marks
        )
        self.context = sum_up(weights, name, task, overall, xp.concatenate(described))

        volumes = linear(weights, f"{name}.volumes", self.context.classes, len(heard), 0.1)
        echoes = linear(weights, f"{name}.echoes", self.context.overall, len(heard), 0.1)
        self._heard, self._shares, self._means = heard, shares[:, None], means[:, :, None]
        self._units = (units * xp.exp(xp.tanh(volumes)))[:, :, None]
        self._echoes = (echoes + 0.7)[:, :, None]
        self._layer = PairLayer(weights, name, task, self.context, 6 + len(heard) + size.memory)

    def revise(self, tile: Tile, state: State) -> Outcome:
        """The beliefs for the next round."""
        return believe(self._task.xp, tile, self._revised(tile, state)[0])

    def conclude(self, assess: Assess, tile: Tile, state: State) -> Outcome:
        """The last log-probabilities, with each node's sharpness and trust, and their tallies."""
        xp, summary = self._task.xp, self._task.summary
        state, nodes = self._revised(tile, state)
        log_probabilities = normalised(xp, tile, state.log_probabilities)
        q = xp.exp(log_probabilities)
        best = xp.amax(q, axis=0, keepdims=True)
        doubt = xp.log(1.003 - best)  # any nearer to 1, and the log would magnify rounding
        of_nodes = [
            nodes,
            (state.memory * q).sum(axis=1),
            self._of_classes @ q,
            2 * best,
            doubt / 2,
            xp.log(best * len(q) - 0.98) / 2,  # how far the best class is above an even share
        ]
        overall = [self.context.overall, self._marks, summary.overall, summary.checks[:, -1:]]
        assessed = assess(
            self._weights, self._task, xp.concatenate(of_nodes), xp.concatenate(overall)
        )
        tallies = tally(xp, tile, log_probabilities, *assessed)
        return Outcome(state, log_probabilities, (assessed, tallies))

    def _revised(self, tile: Tile, state: State) -> tuple[State, Tensor]:
        """And the channels that describe each node by now."""
        xp, log_q = self._task.xp, state.log_probabilities
        q = xp.exp(log_q)
        heard = xp.stack([block[tile.rows].T for block in self._heard])
        # Part of what a node hears is only its own belief, come back.
        echo = (with_labels(tile, q) - self._shares) * tile.returns
        excess = (heard - self._means - self._echoes * echo) * self._units
        votes = excess[0] * tile.witnesses
        pairs = [
            (log_q / 3)[None],
            (2 * q)[None],
            (xp.log(heard[0] + (0.02 * self._shares + 1e-6)) / 2)[None],
            votes[None],
            excess,
            (self._tables @ votes).reshape(2, *q.shape),  # how like each class's these votes are
            state.memory,
        ]
        agreement = xp.asinh((excess * q).sum(axis=1))
        nodes = xp.concatenate([tile.nodes, agreement, 2 * (q * q).sum(axis=0, keepdims=True)])
        change = self._layer(xp.concatenate(pairs), nodes)
        return State(log_q + change.log_probabilities, state.memory + change.memory), nodes


def _sums(xp: Any, blocks: list[Tensor], rows: slice) -> Tensor:
    return xp.stack([xp.einsum("ij->j", block[rows]) for block in blocks])


def _squares(xp: Any, blocks: list[Tensor], means: Tensor, counted: Tensor, rows: slice) -> Tensor:
    """Summed, of the deviations. A difference of two large sums would magnify their rounding."""
    pairs = zip(blocks, means, strict=True)
    deviations = (block[rows] - counted[rows][:, None] * mean for block, mean in pairs)
    return xp.stack([xp.einsum("ij,ij->j", run, run) for run in deviations])


def _capped(table: Tensor) -> Tensor:
    """With rows no longer than 1, so that many classes are no louder than few."""
    return table / (1 + (table * table).sum(axis=1, keepdims=True)) ** 0.5
