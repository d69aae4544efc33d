"""From the positives and negatives to a score for every node."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import log
from typing import Any, NamedTuple

import numpy as np

from graphssl._utils.arrays import Array
from graphssl._utils.errors import InputError
from graphssl._utils.threads import serial_blas
from graphssl.construction.features.scaled import NodeFeatures
from graphssl.graph.affinity import AffinityGraph
from graphssl.inference.problem import Problem
from graphssl.inference.report import Report
from graphssl.inference.settings import Rule, RuleSettings
from graphssl.labels.examples import Examples
from graphssl.labels.reading import Labels
from graphssl.labels.scores import Scores
from graphssl.solvers.choice import SolverChoice
from graphssl.tasks.ranking import signals
from graphssl.tasks.ranking.weighing import coefficients

WALK = "commute"  # personalised PageRank over each node's degree, which gives hubs no advantage
LEAST_NEARNESS = 0.3  # of its coefficient, so that a nearer node is never the worse for it


def plugin_name[R](rule: R) -> R | str:
    """Of the rule that walks. `rank` has a default of its own, and does not use `classify`'s."""
    return WALK if rule == "auto" else rule


class Scored(NamedTuple):
    scores: Array
    reached: Array
    report: Report


@dataclass(frozen=True)
class Ranker:
    """A graph and a rule, ready for any positives.

    Attributes:
        is_default: Whether the rule is the default's walk, to which it adds the edges' signals.
    """

    given: AffinityGraph
    settings: RuleSettings
    features: NodeFeatures | None
    is_default: bool

    @staticmethod
    def checked(G: Any, rule: Rule, solver: SolverChoice, options: dict[str, Any]) -> RuleSettings:
        return RuleSettings.checked(G, plugin_name(rule), solver, options)

    @cached_property
    def graph(self) -> AffinityGraph:
        return self.given.undirected.on_host

    def sources(self, rows: Array, weights: Array) -> Array:
        """How much of the walk starts at each of these nodes.

        Were all to start as much, a node with one edge would decide its neighbour's rank alone.
        """
        if not self.is_default:
            return weights
        degrees = self.graph.degrees
        return np.asarray(weights * np.sqrt(degrees[rows] / degrees.max()))

    def __call__(self, positives: Examples, negatives: Examples) -> Scored:
        # A rule that divides each node between the classes needs both. Under any other, each walk
        # is solved alone, as it would lose its digits where the other is far stronger.
        divides = "row_stochastic" in self.settings.plugin.declared("claims", ())
        if divides and not len(negatives.rows):
            raise self._unusable("gives every node the same score, unless there are negatives")
        log_walk, report = self._walk(positives, negatives) if divides else self._walk(positives)
        reached = np.isfinite(log_walk)
        avoided = self._walk(negatives)[0] if len(negatives.rows) and not divides else None
        with serial_blas():
            found = [signals.nearness(self.graph, log_walk, positives)]
            if self.is_default:
                found += signals.of_edges(self.graph, positives)
            if avoided is not None:
                found.append(signals.avoidance(avoided, positives))
            of_features = self._of_features(positives)
            found += of_features
            of_nearness, *others = coefficients(found, positives)

        # Far from the positives, features say more than distance does. Without them it is all.
        scores = found[0].values if of_features else log_walk
        scores = scores * max(of_nearness, LEAST_NEARNESS)
        for signal, coefficient in zip(found[1:], others, strict=True):
            scores += coefficient * signal.values
        if of_features and self.features is not None:
            reached |= self.graph.reach(self.features.described)
        scores[~reached] = scores[reached].min() - 1
        return Scored(scores, reached, report)

    def _of_features(self, positives: Examples) -> list[signals.Signal]:
        if self.features is None:
            return []
        return list(signals.of_features(self.graph, self.features, positives))

    def _walk(self, *classes: Examples) -> tuple[Array, Report]:
        """The log of the rule's scores for the first of these classes, over their mean."""
        rows = np.concatenate([each.rows for each in classes])
        columns = np.repeat(range(len(classes)), [len(each.rows) for each in classes])
        weights = self.sources(rows, np.concatenate([each.weights for each in classes]))
        labels = Labels(list(range(len(classes))), rows, columns, weights=weights / weights.max())
        scores, report = Problem.posed(self.settings, self.given, self.given, labels).scores()
        scores = scores.on_host()
        if scores.rows.min() < 0 or not scores.rows[:, 0].any():
            raise self._unusable("has signed scores")
        return _logarithms(scores, self.graph.strengths > 0), report

    def _unusable(self, cause: str) -> InputError:
        return InputError(
            f"The rule {self.settings.plugin.name!r} {cause}, so it cannot rank. "
            "Use 'auto', 'pagerank', 'commute', 'consistency', 'laplacian' or 'lnp'."
        )

    def owned(self) -> Ranker:
        """Safe from any later change to the user's matrix."""
        return replace(self, given=self.given.copy())


def _logarithms(scores: Scores, joined: Array) -> Array:
    """Of the first column over its mean. They are finite for any node reached, however far.

    `joined` marks the nodes that have an edge. Any other score depends on the weights' unit,
    so it is left out of the mean, and is taken as usual.
    """
    with np.errstate(divide="ignore"):
        logs: Array = np.log(scores.rows[:, 0]) + log(2) * scores.exponent
    reached = np.isfinite(logs)
    if len(counted := logs[reached & joined]):
        highest = counted.max()
        logs -= highest + np.log(np.exp(counted - highest).mean())
    logs[reached & ~joined] = 0
    return logs
