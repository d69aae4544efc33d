"""Gather the walks and the regressions, and hand them to the network a tile at a time."""

import numpy as np

from graphssl import AffinityGraph, Array, NodeFeatures, Seeds, Solve, on_host
from graphssl_plugins.propagation.auto.evidence import checks, gaps, leans, summary
from graphssl_plugins.propagation.auto.evidence.descriptions import Descriptions, describe
from graphssl_plugins.propagation.auto.evidence.fits import fit_features
from graphssl_plugins.propagation.auto.evidence.labels import Labels, in_contest
from graphssl_plugins.propagation.auto.evidence.regression import Ridge, centred
from graphssl_plugins.propagation.auto.evidence.roles import Roles, curves
from graphssl_plugins.propagation.auto.evidence.tempering import Tempered, tempered
from graphssl_plugins.propagation.auto.evidence.walks import SHORT, TWO_STEPS, WALKS, Walks
from graphssl_plugins.propagation.auto.network.task import SIZES, Summary, Tile
from graphssl_plugins.propagation.auto.tiles import Tiles

# A pair's inputs are those of the walks from the longest, then the regressions, then their blend.
# From this one on, a labelled node's own label has no part in them.
FIRST_HONEST = leans.INPUTS * TWO_STEPS
FIRST_FIT = leans.INPUTS * WALKS
NODE_CHANNELS = 17


def gather(
    given: AffinityGraph, seeds: Seeds, solve: Solve, features: NodeFeatures | None
) -> Evidence | None:
    """The network's inputs, or None if there is nothing for it to decide."""
    followed = tempered(given)
    descriptions = describe(given, followed.graph, features)
    if descriptions is None:
        # A component with one class is settled, so its labels are to have no say in the others.
        seeds = seeds.only(in_contest(seeds))
    if not len(seeds.rows):
        return None
    # Nor is a class that is then left with no label. The network has never seen such a class.
    classes = np.flatnonzero(seeds.counts)
    return Evidence(given, followed, seeds.of_classes(classes), solve, descriptions, classes)


class Evidence:
    """The network's inputs for one classification.

    Attributes:
        graph: With the weights that walks and beliefs follow.
        classes: The columns of the user's classes that they are for.
        kind: Which of the networks they are for.
        tiles: Where the walks are stored.
        familiarity: For each node, a factor on the trust that the network puts in it.
    """

    def __init__(
        self,
        given: AffinityGraph,
        followed: Tempered,
        seeds: Seeds,
        solve: Solve,
        descriptions: Descriptions | None,
        classes: Array,
    ) -> None:
        self.classes = classes
        self.graph = graph = followed.graph
        self.descriptions = descriptions
        self.labels = labels = Labels(graph, seeds)
        self.kind = "edges" if self.descriptions is None else "features"

        # Features can tell any class. Without them a class stays in its components.
        self._described = self._any_class = np.zeros_like(labels.reached)
        if self.descriptions is not None:
            self._described = np.asarray(self.descriptions.described, like=labels.rows)
            # Points that no label reaches are a cluster apart, and may well be a class apart.
            apart = self.descriptions.are_points
            self._any_class = labels.reached if apart else graph.reach(self._described)
        self._all_any_class = bool(self._any_class.all())
        self._roles = Roles(followed, given.out_shares, labels.reached | self._any_class)
        self._nodes = np.empty((NODE_CHANNELS, labels.n), np.float32, like=labels.rows)

        self.tiles = Tiles(labels.n, labels.c, 1 + SIZES[self.kind].memory, like=labels.rows)
        thorough, reweighted = self.kind == "features", graph is not given
        walks = Walks(self.graph, labels, solve, thorough, reweighted)
        at_labels = self._store(walks)
        roles = graph.band.joined(self._roles.standard(labels.rows), axis=-1)
        inputs, strengths = self._fit(at_labels, roles)
        self.summary = self._summary(inputs, roles, strengths, walks.hops)

    def possible(self, rows: slice | Array) -> Array:
        """c x t or c x 1: the classes that these nodes may take."""
        if self.kind == "edges":
            return self.labels.present(rows)
        if self._all_any_class:
            return np.ones_like(self.labels.counts, bool)[:, None]
        possible: Array = self.labels.present(rows) | self._any_class[rows]
        return possible

    def _store(self, walks: Walks) -> Array:
        """Put each walk in the tiles, and return the labelled rows here as walks x c x t."""
        sums, at_labels = {}, {}
        coverage, ones = np.zeros_like(self.labels.node_weights), np.ones_like(self.labels.counts)
        for number, block in walks:
            sums[number] = self.tiles.put(number, block)
            at_labels[number] = block[self.labels.rows].T
            if number >= TWO_STEPS:  # only these two are free of a label's own echo
                coverage += block @ ones
            del block  # before the next walk takes its memory
        self.familiarity = gaps.familiarity(coverage, self.labels)
        in_order = np.stack([sums[number] for number in range(WALKS)])
        self._leans = leans.Leans(self.graph.band.total(in_order), self.labels, self._roles)
        return np.stack([at_labels[number] for number in range(WALKS)])

    def _of_walks(self, walked: Array, rows: slice | Array) -> tuple[Array, Array]:
        return self._leans(walked, self.possible(rows).astype(np.float32), rows)

    @staticmethod
    def _bases(of_walks: Array, standard: Array) -> list[Array]:
        """For three regressions: on the degree, on the whole role, and on the nearby labels.

        The last is what finds classes that are neighbours of others than themselves.
        """
        roles = curves(standard)
        degree, slopes = roles[:: len(standard)], roles[: len(standard)]
        log_ratios = of_walks[FIRST_HONEST + 1 :: leans.INPUTS].reshape(-1, roles.shape[1])
        return [degree, roles, np.concatenate([log_ratios, slopes])]

    def _fit(self, at_labels: Array, roles: Array) -> tuple[Array, Array]:
        """Fit the regressions. It returns the labelled nodes' inputs, and the fits' strengths."""
        labels = self.labels
        targets, weights = centred(labels.targets), labels.evened()
        of_walks, _ = self._of_walks(at_labels, labels.rows)
        of_walks = self.graph.band.joined(of_walks, axis=-1)
        bases = self._bases(of_walks, roles)
        penalties = 1.0, 8.0, 8.0 + 2 * labels.c  # the more columns, the more labels it takes
        self._ridges = [
            Ridge(basis, 4 * targets, weights, penalty)
            for basis, penalty in zip(bases, penalties, strict=True)
        ]
        self._left_out = np.stack([ridge.left_out for ridge in self._ridges])

        fits, strengths = np.empty((0, labels.c, labels.n), np.float32), np.empty(0, np.float32)
        if self.descriptions is not None:
            on_the_host = map(on_host, (labels.rows, targets, weights))
            fits, strengths = fit_features(self.descriptions, *on_the_host)
        self._fits = np.asarray(fits, like=labels.rows)
        fits = self.graph.band.joined(self._fits[:, :, labels.rows], axis=-1)
        inputs = np.concatenate([of_walks, self._left_out, fits])
        return inputs, np.asarray(strengths, like=labels.rows)

    def _summary(self, inputs: Array, roles: Array, strengths: Array, hops: int) -> Summary:
        labels, weights = self.labels, checks.checkable(self.labels)
        self._blend = checks.blend(inputs[FIRST_HONEST:], labels, weights)
        inputs = self._blended(inputs)
        of_inputs, by_class = checks.check(inputs, labels, weights)
        # Of each short walk its direction is enough, and the degree is within the whole role.
        by_class = np.concatenate(
            [by_class[FIRST_HONEST : FIRST_FIT + 1 : leans.INPUTS], by_class[FIRST_FIT + 2 :]]
        )
        walked = self._leans.shares[SHORT, :, 0]
        return Summary(
            overall=summary.of_task(labels, self._roles, hops, self.descriptions, strengths),
            classes=summary.of_classes(labels, roles, walked, by_class),
            checks=of_inputs,
            left_out=checks.accuracy(inputs[-1], labels),
            given=labels.rows,
            averaging=labels.averaging[:, labels.own],
            counts=(labels.averaging > 0).sum(axis=1),
        )

    def _blended(self, inputs: Array) -> Array:
        """With one more input: the sum of the honest ones that best fits the labels."""
        honest = inputs[FIRST_HONEST:]
        blend = self._blend @ honest.reshape(len(honest), -1)
        return np.concatenate([inputs, blend.reshape(1, *inputs.shape[1:])])

    def inputs(self, rows: slice, store: Array) -> Array:
        """inputs x c x t, from a tile's walks. On the way it describes the tile's nodes."""
        labels, roles = self.labels, self._roles
        within, places = labels.within(rows)
        of_walks, of_nodes = self._of_walks(store[:WALKS], rows)
        standard = roles.standard(rows)
        bases = self._bases(of_walks, standard)
        fits = np.stack([ridge(basis) for ridge, basis in zip(self._ridges, bases, strict=True)])
        fits[:, :, places] = self._left_out[:, :, within]

        others = [
            np.minimum(roles.measures[0, rows], 7) / 2 - 1,  # the log of the degree, unscaled
            2 * np.sqrt(roles.returns[rows]),
            self._described[rows].astype(np.float32),
        ]
        self._nodes[:, rows] = np.concatenate([of_nodes, 2 * standard, np.stack(others)])
        return self._blended(np.concatenate([of_walks, fits, self._fits[:, :, rows]]))

    def tile(self, rows: slice) -> Tile:
        """Once `inputs` has been asked for these rows."""
        labels, roles = self.labels, self._roles
        within, places = labels.within(rows)
        given = np.zeros((labels.c, rows.stop - rows.start), np.float32, like=labels.rows)
        given[:, places] = labels.targets[within].T
        return Tile(
            rows=rows,
            nodes=self._nodes[:, rows],
            labels=given,
            label_weights=labels.node_weights[rows],
            possible=self.possible(rows).astype(np.float32),
            witnesses=roles.witnesses[rows],
            returns=roles.returns[rows],
        )
