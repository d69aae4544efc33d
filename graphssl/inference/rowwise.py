"""Run a rule that works row by row on only some of the rows, as Dask does on each of its bands.

The rule runs twice. The first run ends at its call of `solve`, and gives its system. In the second,
`solve` returns these rows of the whole graph's solution, and the rule finishes its scores.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, NoReturn

import numpy as np

from graphssl._utils.arrays import Array
from graphssl._utils.errors import InputError
from graphssl.graph.affinity import AffinityGraph
from graphssl.labels.scores import Scores
from graphssl.plugin.contracts import checked_scores
from graphssl.plugin.wrapper import Plugin
from graphssl.solvers.solve import checked_block, checked_fixed, checked_shift


class StatedSystem(NamedTuple):
    """The arguments with which a rule calls `solve`."""

    B: Array
    shift: Array
    fixed: Array

    @classmethod
    def of_no_rows(cls, columns: int) -> StatedSystem:
        return cls(np.zeros((0, columns)), np.zeros(0), np.zeros(0, bool))


@dataclass(frozen=True)
class RowView:
    """Some nodes, as a rule sees them. It stands for both the `graph` and the `seeds`."""

    classes: list[Hashable]
    strengths: Array
    label_number: Array  # for each row, its row in `all_targets`, or -1 if it has no label
    component: Array  # for each row, its row in `component_shares`
    all_targets: Array  # the labels of the whole graph, as `Seeds.targets`
    component_shares: Array  # each class's share of the labels in each component

    walk_shift = AffinityGraph.walk_shift

    @property
    def degrees(self) -> Array:
        return np.where(self.strengths > 0, self.strengths, 1.0)

    @property
    def labelled(self) -> Array:
        return self.label_number >= 0

    @property
    def shares(self) -> Array:
        return np.asfortranarray(self.component_shares[self.component])

    @property
    def Y(self) -> Array:
        return np.asfortranarray(self.all_targets[self.label_number] * self.labelled[:, None])

    @property
    def nodes(self) -> Sequence[int]:
        return range(len(self))

    def __len__(self) -> int:
        return len(self.strengths)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        _refuse(f"uses {name!r}")

    def only(self, rows: Array | slice) -> RowView:
        return replace(
            self,
            strengths=self.strengths[rows],
            label_number=self.label_number[rows],
            component=self.component[rows],
        )


def stated_system(view: RowView, plugin: Plugin, options: dict[str, Any]) -> StatedSystem:
    """These rows of the system that the rule wants solved."""
    if not len(view):
        return StatedSystem.of_no_rows(len(view.classes))
    try:
        plugin(view, view, _RowSolve(view, solution=None), **options)
    except _SystemStated as stop:
        return StatedSystem(*stop.args)
    _refuse("solves nothing")


def finished_scores(
    view: RowView, solution: Scores, plugin: Plugin, options: dict[str, Any]
) -> Scores:
    """What the rule makes of these rows of the solution."""
    if not len(view):
        return solution
    output = plugin(view, view, _RowSolve(view, solution), **options)
    return checked_scores(plugin, output, view.nodes, len(view.classes), like=view.strengths)


class _SystemStated(Exception):
    """Ends the first run of a rule, and carries its system out."""


class _RowSolve:
    """What the rule is given in place of `Solve`."""

    def __init__(self, view: RowView, solution: Scores | None) -> None:
        self._view = view
        self._solution = solution
        self._called = False

    def __call__(self, B: Array, *, shift: Any = 0.0, fixed: Array | None = None) -> Scores:
        if self._solution is None:
            like = self._view.strengths
            B = checked_block("right side", B, like)
            raise _SystemStated(B, checked_shift(shift, like), checked_fixed(fixed, like))
        if self._called:
            _refuse("solves twice")
        self._called = True
        # The rule may write to its scores, and Dask may need the solution again.
        return Scores(*(array.copy(order="K") for array in vars(self._solution).values()))

    def note(self, **choices: Any) -> None:
        """Choices that may differ from one part of the rows to the next are not reported."""

    def __getattr__(self, name: str) -> Any:
        _refuse(f"uses solve.{name}")


def _refuse(what: str) -> NoReturn:
    raise InputError(
        f"This rule {what}, so it does not work row by row. Such a rule calls solve once, and of "
        "the graph and the seeds uses only strengths, degrees, walk_shift, Y, labelled, shares "
        "and classes."
    )
