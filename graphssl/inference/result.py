"""What `classify` returns."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import coo_array

from graphssl._utils.arrays import Array, moved, on_gpu, on_host, zeros
from graphssl._utils.errors import InputError
from graphssl._utils.options import check_count
from graphssl._utils.summary import Summary
from graphssl.graph.affinity import AffinityGraph
from graphssl.inference import calibration
from graphssl.inference.explanation import (
    Contradiction,
    Contribution,
    contradictions,
    contributions,
)
from graphssl.inference.labelling import Labelling, warn_unreached
from graphssl.inference.prediction import Prediction
from graphssl.inference.problem import Problem
from graphssl.inference.report import NO_SOLVER, Report
from graphssl.labels import decision
from graphssl.labels.reading import rows_of
from graphssl.labels.scores import Logits


class Result(Labelling):
    """A class for every node that a label reaches, with the evidence and a `report`."""

    def __init__(self, G: Any, given: AffinityGraph, problem: Problem, least: float = 0) -> None:
        answer = problem.answer()
        seeds, scores, columns, solve = answer.seeds, answer.scores, answer.columns, answer.solve
        self.report = Report(
            rule=problem.method.plugin.name,
            options=problem.method.options | solve.notes,
            solver=" + ".join(solve.used) or NO_SOLVER,
            iterations=solve.progress.steps,
            error_bound=solve.bound if isinstance(scores, Logits) else scores.bound,
            converged=solve.converged,
            search=str(given.fitted) if given.fitted else None,
        )
        if not on_gpu(getattr(G, "weights", G)):  # the result lives where the input does
            columns = on_host(columns)
            seeds, scores = seeds.moved(columns), scores.on_host()
        self.nodes, self.classes, self._best = given.nodes, seeds.classes, columns
        self._seeds, self._scores, self._fitted = seeds, scores, given.fitted
        if hasattr(G, "nnz") and problem.graph is given:  # it shares the user's memory
            problem = replace(problem, graph=given.copy())
        self._problem = problem.settled(solve.notes)
        self._posed, self._least = solve.last, least
        self.columns = columns
        if least:
            self.columns = np.where((self.confidence >= least) | seeds.labelled, columns, -1)

    @property
    def reached(self) -> Array:
        return self._best >= 0

    @property
    def graph(self) -> AffinityGraph:
        """The graph as the rule saw it."""
        return self._problem.graph

    @property
    def given(self) -> Array:
        """The rows of the labelled nodes."""
        return self._seeds.rows

    @cached_property
    def abstained(self) -> list[Hashable]:
        """The nodes that a label reaches, but with less than `min_confidence`."""
        rows = np.flatnonzero(self.reached & (self.columns < 0))
        return [self.nodes[row] for row in rows.tolist()]

    @cached_property
    def scores(self) -> Array:
        """The rule's own n x c scores. Far from every label they may underflow to 0."""
        return self._scores.values

    @property
    def signed_scores(self) -> Array:
        """For two classes, the papers' f: the scores for labels -1 (the first class) and +1."""
        if len(self.classes) != 2:
            raise InputError(f"Signed scores need 2 classes, and there are {len(self.classes):,}.")
        return np.asarray(self.scores[:, 1] - self.scores[:, 0], like=self.scores)

    @cached_property
    def probabilities(self) -> Array:
        """n x c, with rows that sum to 1. An unreached node has the classes' shares.

        Under the default rule they are calibrated, which solves again with some labels hidden.
        """
        seeds = self._seeds
        probabilities = decision.probabilities(self._scores, seeds, self._sharpness)
        probabilities[~self.reached] = (
            seeds.overall_shares if seeds.priors is None else seeds.priors
        )
        if isinstance(self._scores, Logits):
            probabilities[seeds.rows] = seeds.targets
        return probabilities

    @cached_property
    def _sharpness(self) -> float:
        calibrated = isinstance(self._scores, Logits) and len(self._seeds.rows) < len(self.nodes)
        return calibration.sharpness(self._problem) if calibrated else 1.0

    @cached_property
    def confidence(self) -> Array:  # type: ignore[override]
        """The probability of each node's best class, and 0 if it is unreached."""
        rows = np.flatnonzero(self.reached)
        confidence = zeros(rows, len(self.nodes))
        confidence[rows] = self.probabilities[rows, self._best[rows]]
        return confidence

    def explain(self, node: Hashable, count: int = 5) -> list[Contribution]:
        """The labelled nodes that send the most to this node along the edges, largest first.

        >>> import networkx as nx, graphssl
        >>> result = graphssl.classify(nx.path_graph(5), {0: "a", 4: "b"}, rule="harmonic")
        >>> [(part.node, round(part.share, 2)) for part in result.explain(1)]
        [(0, 0.75), (4, 0.25)]
        """
        check_count("count", count, 1)
        row = int(rows_of([node], self.nodes, "explained")[0])
        sent = on_host(contributions(self._problem, self._posed, row))
        rows, columns = on_host(self._seeds.rows), on_host(self._seeds.columns)
        return [
            Contribution(self.nodes[rows[k]], self.classes[columns[k]], float(sent[k] / sent.sum()))
            for k in np.argsort(-sent, kind="stable")[:count]
            if sent[k] > 0
        ]

    def contradicted(self) -> list[Contradiction]:
        """The given labels that lose to another class when hidden, the least likely first."""
        return contradictions(self._problem, self._sharpness)

    def __getstate__(self) -> dict[str, Any]:
        """A rule that is no installed plugin may well not pickle, so it is left behind."""
        method = self._problem.method
        if method.plugin.provider != "the caller":
            return vars(self)
        method = replace(method, plugin=replace(method.plugin, function=_left_behind), options={})
        return vars(self) | {
            "_sharpness": self._sharpness,
            "_problem": replace(self._problem, method=method),
        }

    def predict(self, X: Any) -> Prediction:
        """Label new points from their neighbours among the fitted ones, without solving again."""
        if self._fitted is None:
            raise InputError("Only a graph made by graphssl.from_points can place new points.")
        Q, nodes = self._fitted.read(X)
        return self._joined(nodes, *self._fitted.join(Q, nodes))

    def absorb(self, W: Any) -> Prediction:
        """Label new nodes from their weights to this graph's nodes, with one row a new node."""
        W = coo_array(W)
        if W.shape[1:] != (len(self.nodes),) or not (np.isfinite(W.data) & (W.data >= 0)).all():
            raise InputError(f"W needs {len(self.nodes):,} columns of finite weights, 0 or more.")
        edges = W.row[W.data > 0], W.col[W.data > 0], W.data[W.data > 0], np.ones(W.shape[0])
        return self._joined(range(W.shape[0]), *(moved(a, self.columns) for a in edges))

    def _joined(self, nodes: Sequence[Hashable], *edges: Array) -> Prediction:
        prediction = Prediction(nodes, self._seeds, self._known, *edges)
        warn_unreached(prediction.reached, "have no neighbour that a label reaches")
        prediction.columns = np.where(prediction.confidence >= self._least, prediction.columns, -1)
        return prediction

    @cached_property
    def _known(self) -> Array:
        """What each node passes on: its given label, its probabilities, or nothing if unreached."""
        known: Array = self.probabilities * self.reached[:, None]
        known[self._seeds.rows] = self._seeds.targets
        return known

    def _summary(self) -> Summary:
        given = np.bincount(self._seeds.columns, minlength=len(self.classes)).tolist()
        without, *total = np.bincount(self.columns + 1, minlength=len(given) + 1).tolist()
        unreached = len(self.nodes) - int(self.reached.sum())
        title = (
            f"Result: {len(self.nodes):,} nodes, {sum(given):,} labelled, {unreached:,} unreached"
        )
        title += f", {without - unreached:,} too unsure" * (without > unreached)
        shown = sorted(sorted(range(len(total)), key=lambda j: -total[j])[:12])
        rows = [(str(self.classes[j]), f"{given[j]:,}", f"{total[j] - given[j]:,}") for j in shown]
        notes = [f"and {len(total) - len(shown):,} smaller classes"] * (len(shown) < len(total))
        return Summary(title, ("class", "given", "predicted"), rows, [*notes, str(self.report)])

    def __repr__(self) -> str:
        return str(self._summary())

    def _repr_html_(self) -> str:
        return self._summary().html()


def _left_behind(*arguments: Any) -> None:
    raise InputError("This result was pickled without its rule, which was no installed plugin.")
