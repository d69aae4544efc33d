"""Which way each walk leans at a node, and how far."""

import numpy as np

from graphssl import Array
from graphssl_plugins.propagation.auto.evidence.labels import Labels
from graphssl_plugins.propagation.auto.evidence.roles import Roles
from graphssl_plugins.propagation.auto.evidence.walks import LEAST, LONG, ONE_STEP, TWO_STEPS

INPUTS = 3  # for each pair, from each walk
NOISE = 3e-3  # a walk that leans by less than this is not magnified, as that could be rounding


class Leans:
    """Measures each walk against what a usual node gets, from its walks x c sums over the nodes.

    Attributes:
        shares: walks x c x 1, each class's share of each walk.
    """

    def __init__(self, sums: Array, labels: Labels, roles: Roles) -> None:
        self._roles = roles
        usual = (sums + 0.01 * labels.counts) / labels.reached_count
        self._coverage = usual[ONE_STEP].sum()
        self.shares = (usual / usual.sum(axis=1, keepdims=True))[:, :, None]
        # The long walk has made the classes equal already.
        self.shares[LONG] = labels.shares[:, None]
        usual[LONG] = 1
        # A class whose every label is doubted is heard as if from farther away.
        self._units = (labels.surest / labels.surest.max() / usual)[:, :, None]

    def __call__(self, walked: Array, possible: Array, rows: slice | Array) -> tuple[Array, Array]:
        """From walks x c x t, three inputs for each pair and two for each node from each walk."""
        classes = np.maximum(possible.sum(axis=0), 1)
        amounts = walked * self._units
        levels = amounts.sum(axis=1, keepdims=True) / classes

        # A walk of one or two steps meets few labels. It starts from half a label's worth of doubt.
        doubt = np.zeros_like(levels) + LEAST
        doubt[ONE_STEP, 0] = 0.5 / self._roles.neighbours[rows] / self._coverage
        doubt[TWO_STEPS, 0] = doubt[ONE_STEP, 0] * (self._roles.returns[rows] + 1e-6)

        # The first two inputs take the classes as equal, however many labels each has.
        excess = (amounts - levels * possible) / (levels + doubt)
        spreads = np.sqrt((excess * excess).sum(axis=1, keepdims=True) / classes + NOISE**2)
        direction = excess / spreads
        log_ratio = np.log(excess + 1.05)

        amounts *= self.shares
        totals = amounts.sum(axis=1, keepdims=True)
        as_labelled = (amounts - totals * self.shares) * (3 / (totals + doubt))

        pairs = np.stack([direction, log_ratio, as_labelled], axis=1)
        nodes = np.concatenate([np.log(levels[:, 0] + 1e-6) / 4, np.log(spreads[:, 0]) / 2 + 1])
        return pairs.reshape(INPUTS * len(walked), *walked.shape[1:]), nodes
