"""Run an unchanged rule on one band: once to learn its system, and once more with the solution.

That is sound only if the rule treats each row on its own. So it is also run on half of the band,
and must say the same of those rows.
"""

from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from graphssl._utils.arrays import Array
from graphssl._utils.errors import InputError
from graphssl.graph.affinity import AffinityGraph
from graphssl.labels.scores import Scores
from graphssl.plugin.contracts import checked_scores
from graphssl.plugin.wrapper import Plugin
from graphssl.solvers.solve import checked_system


class _Stated(Exception):
    """Carries a rule's system out of it."""


def _refuse(what: str) -> NoReturn:
    raise InputError(
        f"This rule {what}, which Dask does not offer. There a rule states one system, row by "
        "row, as centred, commute, consistency, harmonic, laplacian and poisson do."
    )


@dataclass(frozen=True)
class View:
    """What a rule sees of some rows: it stands for both the graph and the seeds."""

    classes: list[Any]
    strengths: Array
    targets_: Array  # of the labelled nodes of the whole graph
    label: Array  # which of those each row is, or -1
    part: Array
    part_shares: Array

    degrees = property(lambda self: self.strengths + (self.strengths == 0))
    labelled = property(lambda self: self.label >= 0)
    shares = property(lambda self: np.asfortranarray(self.part_shares[self.part]))
    Y = property(lambda self: np.asfortranarray(self.targets_[self.label] * self.labelled[:, None]))
    nodes = property(lambda self: range(len(self)))
    walk_shift = AffinityGraph.walk_shift

    def __len__(self) -> int:
        return len(self.label)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        _refuse(f"uses {name!r}")

    def half(self) -> "View":
        rows = slice(len(self) // 2)
        parts = self.strengths[rows], self.targets_, self.label[rows], self.part[rows]
        return View(self.classes, *parts, self.part_shares)


class _Solve:
    def __init__(self, view: View, solution: Scores | None) -> None:
        self.view, self.solution, self.calls = view, solution, 0

    def __call__(self, B: Array, *, shift: Any = 0.0, fixed: Array | None = None) -> Scores:
        if self.solution is None:
            raise _Stated(*checked_system(self.view.strengths, B, shift, fixed))
        if (calls := self.calls) > 0:
            _refuse("solves twice")
        self.calls = calls + 1
        return Scores(
            *(array[: len(self.view)].copy(order="K") for array in vars(self.solution).values())
        )

    def note(self, **choices: Any) -> None:
        """Choices that differ from band to band have no place in the report."""

    def __getattr__(self, name: str) -> Any:
        _refuse(f"uses solve.{name}")


def stated(view: View, plugin: Plugin, options: dict[str, Any]) -> tuple[Array, ...]:
    """The rule's right side, shift and fixed rows."""

    def run(view: View) -> tuple[Array, ...]:
        try:
            plugin(view, view, _Solve(view, None), **options)
        except _Stated as system:
            return system.args
        _refuse("solves nothing")

    if not len(view):
        return np.zeros((0, len(view.classes))), np.zeros(0), np.zeros(0, bool)
    system = run(view)
    if len(view) > 1:
        _check_rows(system, run(view.half()))
    return system


def finished(view: View, solution: Scores, plugin: Plugin, options: dict[str, Any]) -> Scores:
    def run(view: View) -> Scores:
        output = plugin(view, view, _Solve(view, solution), **options)
        return checked_scores(plugin, output, view.nodes, len(view.classes), like=view.strengths)

    if not len(view):
        return solution
    scores = run(view)
    if len(view) > 1:
        _check_rows([scores.values], [run(view.half()).values])
    return scores


def _check_rows(whole: Any, half: Any) -> None:
    for a, b in zip(whole, half, strict=True):
        if not np.allclose(a[: len(b)], b, rtol=1e-9, atol=0):
            _refuse("combines the rows of different nodes")
