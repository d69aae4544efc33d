"""What `classify` returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from graphssl import decision
from graphssl.arrays import Array, zeros
from graphssl.errors import InputError
from graphssl.graph import AffinityGraph
from graphssl.labelling import Labelling, warn_unreached
from graphssl.prediction import Prediction
from graphssl.scores import Scores
from graphssl.seeds import Seeds


@dataclass(frozen=True)
class Report:
    """How a result was reached."""

    rule: str
    options: dict[str, Any]  # the rule's options, defaults included, and what it chose itself
    solver: str
    iterations: int
    error_bound: float | None  # on every entry of `scores`; None if the rule did not keep it
    converged: bool
    seconds: float
    search: str | None = None  # how the neighbours of points were found

    def __str__(self) -> str:
        options = ", ".join(f"{name}={value!r}" for name, value in self.options.items())
        bound = "no error bound" if self.error_bound is None else f"error <= {self.error_bound:.1e}"
        state = "" if self.converged else ", not converged"
        return (
            f"{self.rule}({options}) by {self.solver}: "
            f"{self.iterations:,} steps, {bound}{state}, {self.seconds:.3f} s"
            + (f"; neighbours: {self.search}" if self.search else "")
        )


class Result(Labelling):
    """A class for every node that a label reaches, with the evidence and a `report`."""

    report: Report

    def __init__(self, graph: AffinityGraph, seeds: Seeds, scores: Scores, columns: Array) -> None:
        self.nodes, self.classes, self.columns = graph.nodes, seeds.classes, columns
        self._seeds, self._scores, self._fitted = seeds, scores, graph.fitted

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
        """n x c, with rows that sum to 1. An unreached node has the classes' shares."""
        probabilities = decision.probabilities(self._scores, self._seeds)
        probabilities[self.columns < 0] = self._seeds.overall_shares
        return probabilities

    @cached_property
    def confidence(self) -> Array:  # type: ignore[override]
        """The probability of each node's class, and 0 if it has none."""
        rows = np.flatnonzero(self.columns >= 0)
        confidence = zeros(rows, len(self.nodes))
        confidence[rows] = self.probabilities[rows, self.columns[rows]]
        return confidence

    def predict(self, X: Any) -> Prediction:
        """Label new points from their neighbours among the fitted ones, without solving again."""
        if self._fitted is None:
            raise InputError("Only a graph made by graphssl.from_points can place new points.")
        Q, nodes = self._fitted.read(X)
        prediction = Prediction(nodes, self._seeds, self._known, *self._fitted.join(Q, nodes))
        warn_unreached(prediction.columns >= 0, "have no neighbour that a label reaches")
        return prediction

    @cached_property
    def _known(self) -> Array:
        """What each node passes on: its given label, its probabilities, or nothing if unreached."""
        known: Array = self.probabilities * ((self.columns >= 0) & ~self._seeds.labelled)[:, None]
        known[self._seeds.rows, self._seeds.columns] = 1
        return known

    def __repr__(self) -> str:
        given = np.bincount(self._seeds.columns, minlength=len(self.classes)).tolist()
        unreached, *total = np.bincount(self.columns + 1, minlength=len(given) + 1).tolist()
        shown = sorted(sorted(range(len(total)), key=lambda j: -total[j])[:12])
        table = [("class", "given", "predicted")]
        for j in shown:
            table.append((str(self.classes[j]), f"{given[j]:,}", f"{total[j] - given[j]:,}"))
        width = max(len(row[0]) for row in table)
        lines = [
            f"Result: {len(self.nodes):,} nodes, {sum(given):,} labelled, {unreached:,} unreached",
            *(f"  {name:<{width}}  {first:>9}  {second:>11}" for name, first, second in table),
        ]
        if len(shown) < len(total):
            lines.append(f"  and {len(total) - len(shown):,} smaller classes")
        return "\n".join([*lines, f"  {self.report}"])
