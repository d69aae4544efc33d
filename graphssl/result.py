"""What `classify` returns."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from graphssl import decision
from graphssl.arrays import Array, zeros
from graphssl.errors import InputError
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

    def __str__(self) -> str:
        options = ", ".join(f"{name}={value!r}" for name, value in self.options.items())
        bound = "no error bound" if self.error_bound is None else f"error <= {self.error_bound:.1e}"
        state = "" if self.converged else ", not converged"
        return (
            f"{self.rule}({options}) by {self.solver}: "
            f"{self.iterations:,} steps, {bound}{state}, {self.seconds:.3f} s"
        )


class Result:
    """A class for every node that a label reaches, with the evidence.

    Attributes:
        nodes: The order of the rows.
        classes: The order of the columns.
        columns: For each node, the position of its class in `classes`, or -1 if it is unreached.
        report: How the result was reached.
    """

    report: Report

    def __init__(
        self, nodes: Sequence[Hashable], seeds: Seeds, scores: Scores, reached: Array
    ) -> None:
        self.nodes, self.classes = nodes, seeds.classes
        self._seeds, self._scores = seeds, scores
        self._present = seeds.shares > 0
        self.columns = np.where(reached, decision.winners(scores, self._present), -1)
        self.columns[seeds.rows] = seeds.columns

    @cached_property
    def labels(self) -> dict[Hashable, Any]:
        """Each node's class, or None where no label reaches. A labelled node keeps its label."""
        names = [*self.classes, None]
        return dict(zip(self.nodes, map(names.__getitem__, self.columns.tolist()), strict=True))

    @cached_property
    def scores(self) -> Array:
        """The rule's own n x c scores. Far from every label they may underflow to 0."""
        return self._scores.values

    @cached_property
    def probabilities(self) -> Array:
        """n x c, with rows that sum to 1. An unreached node has the classes' shares."""
        reached = self.columns >= 0
        probabilities = decision.probabilities(self._scores, self._present, reached)
        probabilities[~reached] = self._seeds.overall_shares
        return probabilities

    @cached_property
    def confidence(self) -> Array:
        """The probability of each node's class, and 0 if it has none."""
        rows = np.flatnonzero(self.columns >= 0)
        confidence = zeros(rows, len(self.nodes))
        confidence[rows] = self.probabilities[rows, self.columns[rows]]
        return confidence

    @cached_property
    def unreached(self) -> list[Hashable]:
        """The nodes that have no path to a label."""
        return [self.nodes[row] for row in np.flatnonzero(self.columns < 0).tolist()]

    def annotate(self, G: Any, name: str = "predicted") -> None:
        """Write each node's class to the attribute `name`. An unreached node is left without it."""
        for node in self.nodes:
            if node not in G:
                raise InputError(f"Node {node!r} of this result is not in the graph.")
        attributes = dict(G.nodes.items())
        for node, label in self.labels.items():
            if label is None:
                attributes[node].pop(name, None)  # NetworkX's writers reject None
            else:
                attributes[node][name] = label

    def to_frame(self) -> Any:
        """A pandas DataFrame indexed by node, with the columns label and confidence."""
        import pandas as pd

        index = pd.Index(self.nodes, name="node", tupleize_cols=False)
        names = np.fromiter([*self.classes, None], object)
        labels = pd.Series(names[self.columns], index, dtype=object)
        return pd.DataFrame({"label": labels, "confidence": self.confidence})

    def __repr__(self) -> str:
        given = np.bincount(self._seeds.columns, minlength=len(self.classes)).tolist()
        unreached, *total = np.bincount(self.columns + 1, minlength=len(given) + 1).tolist()
        shown = sorted(sorted(range(len(total)), key=lambda j: -total[j])[:12])
        table = [("class", "given", "predicted")]
        table += [
            (str(self.classes[j]), f"{given[j]:,}", f"{total[j] - given[j]:,}") for j in shown
        ]
        width = max(len(row[0]) for row in table)
        lines = [
            f"Result: {len(self.nodes):,} nodes, {sum(given):,} labelled, {unreached:,} unreached",
            *(f"  {name:<{width}}  {first:>9}  {second:>11}" for name, first, second in table),
        ]
        if len(shown) < len(total):
            lines.append(f"  and {len(total) - len(shown):,} smaller classes")
        return "\n".join([*lines, f"  {self.report}"])
