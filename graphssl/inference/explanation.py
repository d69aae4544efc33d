"""Which labels a node's class rests on."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csgraph

from graphssl._utils.arrays import Array, on_host
from graphssl._utils.options import check_count
from graphssl.construction.features.scaled import NodeFeatures
from graphssl.graph.affinity import AffinityGraph
from graphssl.inference import calibration, influence
from graphssl.inference.problem import Answer, Problem
from graphssl.labels.nodes import rows_of
from graphssl.labels.scores import Logits


class Contribution(NamedTuple):
    node: Hashable
    label: Any
    share: float  # of the explained node's probabilities, summed over the classes


class Explanation(list[Contribution]):
    """The labelled nodes that one node's class rests on, with the largest share first.

    Attributes:
        totals: Each class's share, over all its labels, the largest first.
        paths: For each listed node, the nodes on a shortest path from the explained one to it.
            None if there is no path, and only features join the two.
        features: From 0 to 1, how much of the node's probabilities would move without features.
    """

    def __init__(
        self,
        contributions: Iterable[Contribution],
        totals: dict[Hashable, float],
        paths: dict[Hashable, list[Hashable] | None],
        features: float,
    ) -> None:
        super().__init__(contributions)
        self.totals, self.paths, self.features = totals, paths, features


class Explainer:
    """Explains the nodes of one answer, and keeps what they share."""

    def __init__(self, problem: Problem, answer: Answer, P: Array, sharpness: float) -> None:
        self._problem, self._answer, self._P, self._sharpness = problem, answer, P, sharpness

    def __call__(self, node: Hashable, count: int) -> Explanation:
        check_count("count", count, 1)
        nodes, seeds = self._problem.graph.nodes, self._answer.seeds
        row = int(rows_of([node], nodes, "explained")[0])
        reliance = self._reliance_on_features(row)
        shares = self._shares(row, reliance)
        shares /= shares.sum() or 1

        rows, columns, of_labels = on_host(seeds.rows), on_host(seeds.columns), shares.sum(axis=1)
        best = [k for k in np.argsort(-of_labels, kind="stable")[:count] if of_labels[k] > 0]
        totals = shares.sum(axis=0)
        return Explanation(
            (
                Contribution(nodes[rows[k]], seeds.classes[columns[k]], float(of_labels[k]))
                for k in best
            ),
            totals={seeds.classes[j]: float(totals[j]) for j in np.argsort(-totals, kind="stable")},
            paths=_paths(self._problem, row, rows[best]),
            features=reliance,
        )

    def _shares(self, row: int, reliance: float) -> Array:
        """m x c: what each label gives the node towards each class, but for a common factor."""
        problem, seeds, system = self._problem, self._answer.seeds, self._answer.system
        targets = on_host(seeds.targets)
        if system is not None and self._scores_are_sums:
            return np.asarray(on_host(influence.sent_to(row, problem, system))[:, None] * targets)
        is_own = on_host(seeds.rows) == row
        if is_own.any() or self._answer.columns[row] < 0:
            return np.asarray(is_own[:, None] * targets)

        # The rule says how much each class counts, and nearness says which of its labels.
        weighted = on_host(seeds.weighted)
        within = (1.001 - reliance) * _by_class(influence.by_walk(row, problem), weighted)
        if reliance and self._features is not None:
            likeness = influence.by_features(row, self._features, on_host(seeds.rows))
            within += reliance * _by_class(likeness, weighted)
        return np.asarray(_by_class(1.0, within) * on_host(self._P[row]))

    @cached_property
    def _scores_are_sums(self) -> bool:
        """Of what the labels have sent. Where scores are signed, the labels cancel one another."""
        scores, system = self._answer.scores, self._answer.system
        is_grounded = system is not None and bool(system.shift.any() or system.fixed.any())
        return is_grounded and not isinstance(scores, Logits) and bool(scores.rows.min() >= 0)

    @property
    def _features(self) -> NodeFeatures | None:
        """Those that the rule may have read."""
        settings = self._problem.settings
        if settings.options.get("features") is None and settings.plugin.takes("features"):
            return self._problem.graph.points
        features: NodeFeatures | None = settings.options.get("features")
        return features

    def _reliance_on_features(self, row: int) -> float:
        """The total variation distance from the probabilities that the edges alone give."""
        if self._features is None or self._answer.columns[row] < 0:
            return 0.0
        if self._without_features is None or not self._without_features[row].any():
            return 1.0
        return float(abs(on_host(self._P[row]) - self._without_features[row]).sum() / 2)

    @cached_property
    def _without_features(self) -> Array | None:
        """The same rule's probabilities, and 0 where it does not reach. None if it needs them."""
        problem = self._problem
        if problem.settings.plugin.defaults.get("features") is not None:
            return None
        bare = replace(problem, graph=problem.graph.without_points())
        answer = bare.with_options({"features": None}).answer()
        P = calibration.probabilities(answer, self._sharpness)
        return np.asarray(on_host(P * (answer.columns >= 0)[:, None]))


def _by_class(amounts: Array | float, targets: Array) -> Array:
    """m x c: each label's part in its class, where the columns sum to 1 or are 0."""
    parts: Array = np.reshape(amounts, (-1, 1)) * targets
    return np.asarray(parts / np.maximum(parts.sum(axis=0), 1e-300))


def _paths(problem: Problem, row: int, targets: Array) -> dict[Hashable, list[Hashable] | None]:
    graph: AffinityGraph = problem.graph.on_host
    W = graph.weights.T.tocsr() if problem.settings.pushes else graph.weights
    _, before = csgraph.breadth_first_order(W, row)

    def path_to(target: int) -> list[Hashable] | None:
        path = [target]
        while before[path[-1]] >= 0:
            path.append(before[path[-1]])
        return [graph.nodes[step] for step in reversed(path)] if path[-1] == row else None

    return {graph.nodes[target]: path_to(target) for target in targets.tolist()}
