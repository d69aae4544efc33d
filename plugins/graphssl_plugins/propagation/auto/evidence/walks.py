"""Four random walks from the labels, each as an n x c block.

In a labelled row, each leaves out what the node's own label sent. So the labels can show how good
a walk is. That is exact for the walks of one and two steps, and nearly so for the longer two.
"""

from collections.abc import Callable, Iterator
from math import log2

import numpy as np

from graphssl import AffinityGraph, Array, Scores, Solve
from graphssl_plugins.propagation.auto.evidence.labels import Labels

WALKS = 4
LONG, SHORT, TWO_STEPS, ONE_STEP = range(WALKS)
MOST_HOPS = 10  # if labels are farther than this from many nodes, the graph is like a mesh
MOST_NODES = 0.9  # the share of the nodes that the walks' lengths are set by
MESH_ALPHA = 0.9995  # the chance that a walk on a mesh goes on
SURE = 0.99  # a label of more weight than this ends every walk on a mesh
LEAST = 1e-20  # of a walk at a node, below which the node counts as not reached
ROUNDING = 1e-5  # of an echo. Less than this is left by float32, and must not pass for a signal
COLUMNS = 16  # that are solved for at a time, which bounds the memory


class Walks:
    """Iterate over it once, for each walk and its block, which the next one may overwrite.

    Args:
        thorough: Make the long walk four times as long, where other work would hide the cost.
        reweighted: Whether the graph's weights are other than those that `solve` has.

    Attributes:
        hops: How far most nodes are from a label, or MOST_HOPS + 1. The short walk finds it.
    """

    def __init__(
        self, graph: AffinityGraph, labels: Labels, solve: Solve, thorough: bool, reweighted: bool
    ) -> None:
        self._reweighted = reweighted
        self.graph, self.labels, self._solve = graph, labels, solve
        self.hops, self._thorough = 1, thorough
        self._returns = graph.returns[labels.rows].astype(np.float32)[:, None]
        self._targets, self._weights = labels.targets[labels.own], labels.weights[labels.own]
        self._ones = np.ones_like(labels.counts)

    @property
    def is_mesh(self) -> bool:
        """Then the two longer walks are solved for. That is quick where steps are slow."""
        return self.hops > MOST_HOPS

    def __iter__(self) -> Iterator[tuple[int, Array]]:
        one_step = self.graph.average(self.labels.block(self._targets))
        yield ONE_STEP, one_step
        two_steps = self.graph.average(one_step)
        yield TWO_STEPS, self._without_echo(two_steps, self._targets)
        yield SHORT, self._short(one_step, spare=two_steps)
        del one_step, two_steps
        yield LONG, self._long()

    def _without_echo(self, block: Array, sent: Array) -> Array:
        rows, echo = self.labels.rows, self._returns * sent
        rest = block[rows] - echo
        block[rows] = rest * (rest > ROUNDING * echo)
        return block

    def _totals(self, block: Array) -> Array:
        totals: Array = block @ self._ones
        return totals

    def _count(self, mask: Array) -> int:
        """How many nodes of the whole graph are marked."""
        return int(self.graph.band.total(mask.sum()))

    def _short(self, walk: Array, spare: Array) -> Array:
        """The chance of meeting each class first. A label ends a walk, so it shields others."""
        labels = self.labels
        wanted = MOST_NODES * labels.reached_count
        passing = 1 - self._weights[:, None]
        steps = 1
        while steps < self.hops + 2:
            walk[labels.rows] = self._targets + passing * walk[labels.rows]
            if steps == self.hops and self._count(self._totals(walk) > LEAST) < wanted:
                self.hops += 1
            if self.is_mesh:
                return self._heard(self._absorbed(), self._targets)
            walk, spare = self.graph.average(walk, out=spare), walk
            steps += 1
        return self._without_echo(walk, self._targets)

    def _long(self) -> Array:
        """U with (I - alpha P) U = (1 - alpha) sources: where a long walk is, over any walk.

        Each class starts the same mass in each of its components, so a usual entry is 1.
        """
        if self.is_mesh:
            alpha, walk = MESH_ALPHA, self._fed()
        else:
            steps = 8 * min(self.hops + 1, 8) if self._thorough else 2 * self.hops + 4
            alpha = 1 - 4.5 / steps**2  # the longest walk that so many steps nearly converge for
            walk = self._iterated(self._sources(), alpha, steps)
            self._extend(walk)
        return self._heard(walk, alpha * walk[self.labels.rows])

    def _heard(self, walk: Array, sent: Array) -> Array:
        """One more step. It drops a label's own part, and evens out what an iteration left."""
        return self._without_echo(self.graph.average(walk), sent)

    def _sources(self) -> Array:
        graph, labels = self.graph, self.labels
        degrees = graph.degrees / graph.component_maxima(graph.degrees)
        groups = labels.label_groups
        volumes = np.bincount(labels.groups, degrees, int(groups.max()) + 2)
        volumes = graph.band.total(volumes)[groups]
        counts = np.stack([np.bincount(groups, column) for column in labels.targets.T], axis=1)
        density = volumes / np.maximum(labels.at(degrees), 1e-9 * volumes)
        sources = labels.targets * density[:, None] / (counts[groups] + 1e-9)
        return np.asarray(sources[labels.own], np.float32, like=sources)

    def _iterated(self, sources: Array, alpha: float, steps: int) -> Array:
        """By Chebyshev's iteration, whose k steps do as much as k² plain ones."""
        rows = self.labels.rows
        sources = (1 - alpha) * sources
        earlier, walk = self.labels.block(0 * sources), self.labels.block(sources)
        later = np.empty_like(walk)
        momentum = 2.0
        for _ in range(steps):
            momentum = 1 / (1 - alpha**2 * momentum / 4)
            later = self.graph.average(walk, out=later)
            later *= momentum * alpha
            later[rows] += momentum * sources
            earlier *= 1 - momentum
            earlier += later
            earlier, walk = walk, earlier
        return np.maximum(walk, 0, out=walk)

    def _absorbed(self) -> Array:
        """The short walk on a mesh. A label of weight w ends it with the chance w."""
        labels, weights = self.labels, self._weights
        sure = weights > SURE
        # u = target + (1 - w) P u, times the degree over 1 - w, is a row of the shifted Laplacian.
        rates = self.graph.degrees[labels.rows] / np.maximum(1 - weights, 1 - SURE)
        shift = self.graph.walk_shift(MESH_ALPHA)
        shift[labels.rows] += np.where(sure, 0, rates * weights)
        fixed = labels.node_weights > SURE
        return self._solved(self._targets, np.where(sure, 1, rates), shift, fixed)

    def _fed(self) -> Array:
        """The long walk on a mesh."""
        rates = (1 - MESH_ALPHA) * self.graph.degrees[self.labels.rows]
        return self._solved(self._sources(), rates, self.graph.walk_shift(MESH_ALPHA))

    def _solved(
        self, values: Array, rates: Array, shift: Array, fixed: Array | None = None
    ) -> Array:
        """For a right side whose labelled rows are the values times their rates."""
        labels = self.labels
        weights = self.graph.weights.data if self._reweighted else None
        system = self._solve.prepare(shift=shift, fixed=fixed, weights=weights)
        # Times a huge degree, a value could overflow.
        unit = float(self.graph.band.joined(values).max())

        def solved(columns: slice) -> Scores:
            B = np.zeros((labels.n, columns.stop - columns.start), like=values)
            B[labels.rows] = values[:, columns] / unit * rates[:, None]
            return system.solve(B) * unit

        return _in_float32(solved, labels.c)

    def _extend(self, walk: Array) -> None:
        """Solve for the few nodes that the steps did not reach, from their reached neighbours."""
        graph, band = self.graph, self.graph.band
        far = self.labels.reached & (self._totals(walk) < LEAST)
        if not self._count(far):
            return
        far_rows = np.flatnonzero(far)
        region = band.rows_of(np.concatenate([far_rows, graph.weights[far_rows].indices]))
        region = np.unique(band.joined(region))
        own, rows = band.own(region)

        # The region is small, so every band solves all of it.
        shift, fixed = band.joined(graph.walk_shift(MESH_ALPHA)[rows]), band.joined(~far[rows])
        weights = graph.among(region).weights.data if self._reweighted else None
        system = self._solve.within(region).prepare(shift=shift, fixed=fixed, weights=weights)
        boundary = band.joined(walk[rows]) * fixed[:, None]
        extended = _in_float32(lambda columns: system.solve(boundary[:, columns]), self.labels.c)
        walk[far_rows] = extended[own][far[rows]]


def _in_float32(solved: Callable[[slice], Scores], c: int) -> Array:
    """All the columns. A row too faint for float32 is raised, with its proportions kept."""
    parts, exponents = [], []
    for start in range(0, c, COLUMNS):
        scores = solved(slice(start, min(start + COLUMNS, c)))
        peaks = scores.rows.max(axis=1)
        parts.append((scores.rows / np.maximum(peaks, 1e-300)[:, None]).astype(np.float32))
        exponents.append(np.where(peaks > 0, scores.exponent + np.log2(peaks + 1e-300), -1e30))
    highest = np.stack(exponents).max(axis=0)
    raised = np.maximum(highest, log2(LEAST) / 2)
    for part, exponent in zip(parts, exponents, strict=True):
        part *= np.exp2(np.maximum(exponent - highest, -40) + raised)[:, None]
    return np.ascontiguousarray(np.maximum(np.concatenate(parts, axis=1), 0), like=highest)
