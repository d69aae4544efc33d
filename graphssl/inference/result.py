"""What `classify` returns."""

from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from graphssl._utils.arrays import Array
from graphssl._utils.errors import InputError
from graphssl.graph.affinity import AffinityGraph
from graphssl.inference import calibration, contradiction, explanation, prediction
from graphssl.inference.labelling import Labelling
from graphssl.inference.overview import overview
from graphssl.inference.problem import Answer, Problem
from graphssl.labels import decision


class Result(Labelling):
    """A class for every node that a label reaches, with the evidence and a `report`."""

    def __init__(self, problem: Problem, answer: Answer, min_confidence: float = 0.0) -> None:
        self._problem = problem.owned().with_options(answer.kept_options)  # the graph, and the rule
        self._answer = answer if problem.given_on_gpu else answer.on_host()  # the seeds and scores
        self._min_confidence = min_confidence
        self.nodes = problem.graph.nodes
        self.classes = answer.seeds.classes
        self.report = answer.report
        self.columns = self._answer.columns
        if min_confidence:
            sure = (self.confidence >= min_confidence) | self._answer.seeds.labelled
            self.columns = np.where(sure, self.columns, -1)

    @property
    def reached(self) -> Array:
        return self._answer.columns >= 0

    @property
    def graph(self) -> AffinityGraph:
        """The graph as the rule saw it."""
        return self._problem.graph

    @property
    def given(self) -> Array:
        """The rows of the labelled nodes."""
        return self._answer.seeds.rows

    @cached_property
    def abstained(self) -> list[Hashable]:
        """The nodes that a label reaches, but with less than `min_confidence`."""
        return self._nodes_where(self.reached & (self.columns < 0))

    @cached_property
    def scores(self) -> Array:
        """The rule's own n x c scores. Far from every label they may underflow to 0."""
        return self._answer.scores.values

    @property
    def signed_scores(self) -> Array:
        """For two classes, the papers' f: the scores for labels -1 (the first class) and +1."""
        return decision.signed(self.scores)

    @cached_property
    def probabilities(self) -> Array:
        """n x c, with rows that sum to 1. An unreached node has the classes' shares.

        `Logits` that their rule has not calibrated, and any other scores under `priors`, are
        calibrated here, which solves again with some labels hidden.
        """
        return calibration.probabilities(self._answer, self._sharpness)

    @cached_property
    def confidence(self) -> Array:  # type: ignore[override]
        """The chance that each node's class is right, and 0 if it is unreached.

        It is that class's probability. Under the default it is lower where a node is like no
        labelled class.
        """
        at_hand = vars(self).get("probabilities")
        return calibration.confidence(self._answer, self._sharpness, at_hand)

    def explain(self, node: Hashable, count: int = 5) -> explanation.Explanation:
        """The labelled nodes that this node's class rests on, with the largest share first.

        >>> import networkx as nx, graphssl
        >>> result = graphssl.classify(nx.path_graph(5), {0: "a", 4: "b"}, rule="harmonic")
        >>> [(part.node, round(part.share, 2)) for part in result.explain(1)]
        [(0, 0.75), (4, 0.25)]
        """
        return self._explainer(node, count)

    def contradicted(self) -> list[contradiction.Contradiction]:
        """The given labels that lose to another class when hidden, the least likely first."""
        return contradiction.contradictions(self._problem, self._sharpness)

    def predict(self, X: Any) -> prediction.Prediction:
        """Label new points from their neighbours among the fitted ones, without solving again."""
        return self._predicted(prediction.links_of_points(self.graph, X))

    def absorb(self, W: Any) -> prediction.Prediction:
        """Label new nodes from their edges to this graph's nodes, without solving again.

        Args:
            W: A mapping from each new node to its neighbours, as a list or as a mapping to their
                weights. Or a matrix of weights, with a row a new node and a column for each of
                `nodes`.

        >>> import networkx as nx, graphssl
        >>> result = graphssl.classify(nx.path_graph(4), {0: "red", 3: "blue"})
        >>> result.absorb({"new": [0, 1], "newer": {0: 0.5, 3: 2.0}}).labels
        {'new': 'red', 'newer': 'blue'}
        """
        return self._predicted(prediction.links_of_nodes(W, self.nodes, like=self.columns))

    def _predicted(self, links: prediction.NewLinks) -> prediction.Prediction:
        trust = calibration.trust(self._answer)
        return prediction.predict(
            links, self._answer.seeds, self._votes, trust, self._min_confidence
        )

    @cached_property
    def _votes(self) -> Array:
        return prediction.votes_of(self._answer, self.probabilities)

    @cached_property
    def _explainer(self) -> explanation.Explainer:
        return explanation.Explainer(
            self._problem, self._answer, self.probabilities, self._sharpness
        )

    @cached_property
    def _sharpness(self) -> float:
        return calibration.sharpness(self._problem, self._answer)

    def __repr__(self) -> str:
        return str(overview(self._answer, self.columns))

    def _repr_html_(self) -> str:
        return overview(self._answer, self.columns).html()

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name != "_explainer"}
        if self._problem.settings.plugin.installed:
            return state
        # Calibrating needs the rule, so it is done before the rule is left behind.
        return state | {
            "_sharpness": self._sharpness,
            "_problem": _without_rule(self._problem),
        }


def _without_rule(problem: Problem) -> Problem:
    """A rule that is no installed plugin may well not pickle, and nor may its options."""
    plugin = replace(problem.settings.plugin, function=_left_behind)
    return replace(problem, settings=replace(problem.settings, plugin=plugin, options={}))


def _left_behind(*arguments: Any) -> None:
    raise InputError("This result was pickled without its rule, which was no installed plugin.")
