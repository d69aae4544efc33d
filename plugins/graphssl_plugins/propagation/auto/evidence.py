"""All that is known of each node and class before any beliefs are passed, as the network's inputs."""

import sys
from collections.abc import Callable
from math import log
from typing import Any

import numpy as np

from graphssl import AffinityGraph, Array, NodeFeatures, Seeds, Solve, on_host
from graphssl_plugins.propagation.auto import checks, walks
from graphssl_plugins.propagation.auto.descriptions import Descriptions
from graphssl_plugins.propagation.auto.labels import Labels
from graphssl_plugins.propagation.auto.network import SIZES, Outcome, State, Tile
from graphssl_plugins.propagation.auto.regression import Ridge, centred
from graphssl_plugins.propagation.auto.roles import Roles, curves
from graphssl_plugins.propagation.auto.tiles import Tiles

NOISE = 3e-3  # a walk that leans by less than this is not magnified, as that could be rounding
NODE_CHANNELS = 18
# The inputs that a labelled node's own label has no part in. The longer walks are not among them.
FIRST_HONEST = 6


class Evidence:
    """One classification, as the `Task` that the network runs on.

    Attributes:
        possible: n x c or 1 x c, a mask of the classes that each node may take.
    """

    def __init__(
        self, graph: AffinityGraph, seeds: Seeds, solve: Solve, features: NodeFeatures | None
    ) -> None:
        self.graph = graph
        self.labels = labels = Labels(graph, seeds)
        self.xp = sys.modules[type(labels.rows).__module__.partition(".")[0]]
        self.given, self.averaging = labels.rows, (labels.targets / labels.counts).T

        are_points = features is None and graph.points is not None
        features = graph.points if are_points else features
        self.descriptions = _descriptions(graph, features)
        self.kind = "edges" if self.descriptions is None else "features"
        self._described = self._free = np.zeros_like(labels.reached)
        if self.descriptions is not None:
            self._described = self._moved(self.descriptions.described)
            self._free = graph.reach(self._described)
        self.roles = Roles(graph, labels.reached | self._free)

        self.tiles = Tiles(labels.n, labels.c, 1 + SIZES[self.kind].memory, like=labels.rows)
        self._nodes = np.empty((NODE_CHANNELS, labels.n), np.float32, like=labels.rows)
        self._spare: Array | None = None
        self._started = False
        hops, walked = self._walk(solve)
        self._fit(walked)
        self._describe(seeds, hops, are_points)

    @property
    def possible(self) -> Array:
        return self._possible(slice(None)).T

    def _possible(self, rows: slice | Array) -> Array:
        """Features can tell any class. Without them, a class stays in its own components."""
        if self.kind == "edges":
            return self.labels.present(rows)
        free = self._free[rows]
        if free.all():
            return np.ones_like(self.labels.counts, bool)[:, None]
        return np.asarray(self.labels.present(rows) | free, like=free)

    def _moved(self, array: Array) -> Array:
        return np.asarray(array, like=self.given)

    def _walk(self, solve: Solve) -> tuple[int, Array]:
        """Store the walks, from the longest, and return their labelled rows."""
        labels = self.labels
        blocks = walks.Walks(self.graph, labels, solve, thorough=self.kind == "features")
        sums, walked = [], []
        for channel, block in zip(range(walks.COUNT - 1, -1, -1), blocks, strict=True):
            sums.insert(0, self.tiles.put(channel, block))
            walked.insert(0, block[labels.rows].T)
        del block

        # A class's usual amount of each walk. The long walk's is 1 by its making.
        reached = int(labels.reached.sum())
        usual = np.stack(sums) / reached + 0.01 * labels.counts / reached
        self._shares = (usual / usual.sum(axis=1, keepdims=True))[:, :, None]
        self._shares[0] = labels.shares[:, None]
        self._coverage = usual.sum(axis=1)
        usual[0] = 1
        self._units = 1 / usual[:, :, None]
        return blocks.hops, np.stack(walked)

    def _of_walks(self, walked: Array, rows: slice | Array) -> tuple[Array, Array]:
        """Three inputs for each pair and two for each node, from each of walks x c x t."""
        present = self._possible(rows).astype(np.float32)
        classes = np.maximum(present.sum(axis=0), 1)
        amounts = walked * self._units
        levels = amounts.sum(axis=1, keepdims=True) / classes

        # A walk of one or two steps meets few labels. It starts from half a label's worth of doubt.
        doubt = np.full_like(levels, walks.LEAST)
        doubt[3, 0] = 0.5 / self.roles.neighbours[rows] / self._coverage[3]
        doubt[2, 0] = doubt[3, 0] * (self.roles.returns[rows] + 1e-6)
        excess = (amounts - levels * present) / (levels + doubt)
        spreads = np.sqrt((excess * excess).sum(axis=1, keepdims=True) / classes + NOISE**2)

        amounts *= self._shares
        totals = amounts.sum(axis=1, keepdims=True)
        plain = (amounts - totals * self._shares) / (totals + doubt)
        pairs = np.stack([excess / spreads, np.log(excess + 1.05), 3 * plain], axis=1)
        of_nodes = [np.log(levels[:, 0] + 1e-6) / 4, np.log(spreads[:, 0]) / 2 + 1]
        return pairs.reshape(-1, *walked.shape[1:]), np.concatenate(of_nodes)

    def _bases(self, of_walks: Array, standard: Array) -> list[Array]:
        """For three regressions: on the degree, on the whole role, and on the nearby labels."""
        roles = curves(standard)
        nearby = of_walks[FIRST_HONEST + 1 :: 3].reshape(-1, roles.shape[1])
        return [roles[:: len(standard)], roles, np.concatenate([nearby, roles[: len(standard)]])]

    def _fit(self, walked: Array) -> None:
        """Fit the regressions, and check every input against the labels."""
        labels = self.labels
        targets, weights = centred(labels.targets), labels.evened()
        of_walks, _ = self._of_walks(walked, labels.rows)
        bases = self._bases(of_walks, self.roles.standard(labels.rows))
        penalties = 1.0, 8.0, 8.0 + 2 * labels.c
        self._ridges = [
            Ridge(basis, targets, weights, penalty)
            for basis, penalty in zip(bases, penalties, strict=True)
        ]
        self._left_out = 4 * np.stack([ridge.left_out for ridge in self._ridges])
        pairs = [of_walks, self._left_out]

        self._strengths = labels.counts[:0]
        if self.descriptions is not None:
            fits = self.descriptions.predictions(*map(on_host, (labels.rows, targets, weights)))
            strengths = np.sqrt(np.einsum("kcn,kcn->k", fits, fits) / fits[0].size + 1e-5)
            self._fits = self._moved(np.arcsinh(fits / (3 * strengths[:, None, None])) * 3)
            self._strengths = self._moved(np.log(strengths * labels.c**0.5) / 2 + 0.5)
            pairs.append(self._fits[:, :, labels.rows])

        inputs, weights = np.concatenate(pairs), checks.checkable(labels)
        self._blend = checks.blend(inputs[FIRST_HONEST:], labels, weights)
        self.checks, self._by_class = checks.check(self._blended(inputs), labels, weights)

    def _blended(self, inputs: Array) -> Array:
        honest = inputs[FIRST_HONEST:]
        blend = self._blend @ honest.reshape(len(honest), -1)
        return np.concatenate([inputs, blend.reshape(1, *inputs.shape[1:])])

    def _describe(self, seeds: Seeds, hops: int, are_points: bool) -> None:
        """Sum up each class and the task. Sizes are clipped to those that training has seen."""
        labels, roles = self.labels, self.roles
        m, c = float(labels.counts.sum()), labels.c
        relative = np.log(labels.shares * c).clip(-6, 6)
        known = 0 * relative if seeds.priors is None else np.log(seeds.priors * c).clip(-6, 6)
        own = [
            relative,
            np.log(labels.counts).clip(-2, 6) / 2 - 1,
            1 / (labels.counts + 0.5),
            known,
        ]
        own.append(np.log(self._shares[1, :, 0] / labels.shares).clip(-4, 4))
        of_roles = roles.standard(labels.rows)[:2] @ self.averaging.T
        by_class = self._by_class[[6, 9, 12, 14, *range(15, len(self._by_class))]]
        self.classes = np.concatenate([np.stack(own), 2 * of_roles, by_class]).astype(np.float32)

        unevenness = float(np.sqrt((relative * relative).mean()))
        overall = [
            log(min(c, 150)) - 1.5,
            log(min(max(m, 1), 2000)) / 2 - 2,
            log(min(max(m / c, 0.5), 500)) / 2 - 1,
            log(max(m / labels.n, 1e-4)) / 2 + 1.5,
            log(min(labels.n, 20_000)) / 2 - 3.5,
            min(unevenness, 3),
            min(10 * unevenness, 1),
            log(hops) - 1,
            float(hops > walks.MOST_HOPS),
            float(seeds.priors is not None),
            3 * float(1 - labels.weights.mean()),
            float(labels.reached.mean()),
            float(self._described.mean()),
            float(are_points),
        ]
        if self.descriptions is not None:
            overall.append(float(self.descriptions.text))
            overall.append(log(min(self.descriptions.X.shape[1], 5000)) / 2 - 2)
        of_graph = [roles.means[:2, 0] / 2 - 1, roles.deviations[:, 0].clip(0, 2), self._strengths]
        described = np.concatenate([self._moved(overall), *of_graph])
        self.overall = described.astype(np.float32)[:, None]

    def inputs(self, rows: slice, store: Array) -> Array:
        """inputs x c x t for a tile. On the way it describes the tile's nodes."""
        labels, roles = self.labels, self.roles
        of_walks, of_nodes = self._of_walks(store[: walks.COUNT], rows)
        standard = roles.standard(rows)
        bases = self._bases(of_walks, standard)
        fits = 4 * np.stack(
            [ridge(basis) for ridge, basis in zip(self._ridges, bases, strict=True)]
        )
        within = labels.within(rows)
        fits[:, :, labels.rows[within] - rows.start] = self._left_out[:, :, within]

        nodes = self._nodes[:, rows]
        nodes[:8], nodes[8:14] = of_nodes, 2 * standard
        nodes[14] = np.minimum(roles.measures[0, rows], 7) / 2 - 1
        nodes[15] = 2 * np.sqrt(roles.returns[rows])
        nodes[16] = self._described[rows]
        nodes[17] = 0
        nodes[17, labels.rows[within] - rows.start] = labels.weights[within]
        of_features = [] if self.descriptions is None else [self._fits[:, :, rows]]
        return self._blended(np.concatenate([of_walks, fits, *of_features]))

    def tile(self, rows: slice) -> Tile:
        labels, within = self.labels, self.labels.within(rows)
        given = np.zeros((labels.c, rows.stop - rows.start), np.float32, like=labels.rows)
        given[:, labels.rows[within] - rows.start] = labels.targets[within].T
        witnesses = np.cbrt(np.minimum(self.roles.neighbours[rows], 1000) / 8)
        possible = self._possible(rows).astype(np.float32)
        return Tile(
            rows, self._nodes[:, rows], given, possible, witnesses, self.roles.returns[rows]
        )

    def relu(self, X: Array) -> Array:
        # NumPy compares with a row of zeros four times as fast as with the number 0.
        rows = X.reshape(len(X), -1)
        return np.maximum(rows, np.zeros_like(rows[0]), out=rows).reshape(X.shape)

    def sweep(self, step: Callable[[Tile, Any], Outcome]) -> tuple[Array, list[Array]]:
        # A tile reads only its own rows of the last average, so the block can take its place.
        block = self._spare
        if block is None:
            block = np.empty((self.labels.n, self.labels.c), np.float32, like=self.given)

        def run(rows: slice, store: Array) -> Array:
            state = State(store[0], store[1:]) if self._started else self.inputs(rows, store)
            outcome = step(self.tile(rows), state)
            store[0], store[1:] = outcome.state
            block[rows] = outcome.block.T
            return np.asarray(outcome.summary, like=block)

        summaries = self.tiles.map(run)
        self._started = True
        return block, summaries

    def average(self, block: Array, spare: Array | None = None) -> Array:
        self._spare = self.graph.average(block, out=spare)
        return self._spare

    def spread(self, block: Array, hops: int) -> Array:
        for _ in range(hops):
            block = self.graph.average(block)
        return block

    def refit(self, excess: Array) -> list[Array]:
        assert self.descriptions is not None
        return [self._moved(refit(on_host(excess))) for refit in self.descriptions.refits]


def _descriptions(graph: AffinityGraph, features: NodeFeatures | None) -> Descriptions | None:
    if features is None or not features.described.any():
        return None
    return features.once("descriptions", lambda: Descriptions(graph.on_host, features))
