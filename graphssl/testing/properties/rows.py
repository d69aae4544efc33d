"""A rule that is marked `row_by_row` does the same on any part of the rows as on all of them."""

from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from graphssl._utils.arrays import Array
from graphssl._utils.errors import InputError
from graphssl.graph.affinity import AffinityGraph
from graphssl.inference.rowwise import RowView, StatedSystem, finished_scores, stated_system
from graphssl.labels.scores import Scores
from graphssl.labels.seeds import Seeds
from graphssl.plugin.wrapper import Plugin
from graphssl.testing.case import Case
from graphssl.testing.properties.assertions import require
from graphssl.testing.running import classified, intercepted

# Both sides of each comparison do the same arithmetic, so they may differ only by rounding.
RELATIVE_ROUNDING = 1e-9


def row_by_row(rule: Plugin, case: Case) -> None:
    """It states the same system and finishes the same scores, whichever rows it is given."""
    ordinary = _ordinary_run(rule, case)
    view = ordinary.view
    everything = np.arange(len(view))
    whole = _outputs(rule, view, ordinary.solution)

    # A component with no label has no class shares, and the two runs fill them in differently.
    reached = everything[view.shares.any(axis=1)]
    for name, expected in ordinary.outputs.items():
        _require_equal(whole[name][reached], expected[reached], name, "run as on Dask")

    half = len(view) // 2
    single_rows = [[row] for row in everything.tolist()]
    for part in *single_rows, sorted(case.order[:half]), sorted(case.order[half:]):
        rows = np.array(part)
        change = f"given only the rows {part}"
        try:
            outputs = _outputs(rule, view.only(rows), _only(ordinary.solution, rows))
        except InputError as error:
            raise AssertionError(f"{change}, it is refused: {error}") from None
        for name, found in outputs.items():
            _require_equal(found, whole[name][rows], name, change)


@dataclass(frozen=True)
class _OrdinaryRun:
    """What a rule was given and what it did, inside `classify`."""

    view: RowView
    solution: Scores
    outputs: dict[str, Array]


class _RecordingSolve:
    """Passes calls on to the real `solve`, and keeps copies, since the rule may write to arrays."""

    def __init__(self, solve: Any) -> None:
        self._solve = solve
        self.calls: list[tuple[StatedSystem, Scores]] = []

    def __call__(self, B: Array, **options: Any) -> Scores:
        solution: Scores = self._solve(B, **options)
        fixed = options.get("fixed")
        system = StatedSystem(
            B=np.array(B, float),
            shift=np.full(len(B), options.get("shift", 0.0), float),
            fixed=np.zeros(len(B), bool) if fixed is None else np.array(fixed),
        )
        self.calls.append((system, deepcopy(solution)))
        return solution

    def __getattr__(self, name: str) -> Any:
        return getattr(self._solve, name)


def _ordinary_run(rule: Plugin, case: Case) -> _OrdinaryRun:
    views: list[RowView] = []
    calls: list[tuple[StatedSystem, Scores]] = []

    def recorded(graph: AffinityGraph, seeds: Seeds, solve: Any, **options: Any) -> Any:
        views.append(_view(graph, seeds))
        stated_system(views[-1], rule, options)  # it names what a rule may not use, if it does
        recorder = _RecordingSolve(solve)
        output = rule.function(graph, seeds, recorder, **options)
        calls.extend(recorder.calls)
        return output

    result = classified(intercepted(rule, recorded), case)
    require(len(calls) == 1, f"it calls solve {len(calls)} times, and not once")
    system, solution = calls[0]
    return _OrdinaryRun(views[0], solution, _named(system, result.scores))


def _view(graph: AffinityGraph, seeds: Seeds) -> RowView:
    """All the rows, as Dask would present them."""
    label_number = np.full(len(graph), -1)
    label_number[seeds.rows] = np.arange(len(seeds.rows))
    counts = np.zeros((graph.components.max() + 1, len(seeds.classes)))
    np.add.at(counts, graph.components[seeds.rows], seeds.targets)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return RowView(
        seeds.classes, graph.strengths, label_number, graph.components, seeds.targets, shares
    )


def _outputs(rule: Plugin, view: RowView, solution: Scores) -> dict[str, Array]:
    """All that a rule computes from these rows."""
    system = stated_system(view, rule, {})
    scores = finished_scores(view, solution, rule, {})
    return _named(system, np.asarray(scores))


def _named(system: StatedSystem, scores: Array) -> dict[str, Array]:
    """Arrays with one row a node, under the names that a failure's message uses."""
    return {
        "right side": system.B,
        "shift": system.shift[:, None],
        "mask of fixed rows": system.fixed[:, None].astype(int),
        "scores": scores,
    }


def _only(scores: Scores, rows: Array) -> Scores:
    return replace(scores, **{name: array[rows] for name, array in vars(scores).items()})


def _require_equal(found: Array, expected: Array, name: str, change: str) -> None:
    slack = RELATIVE_ROUNDING * abs(expected).max(axis=1, keepdims=True)
    if not (abs(found - expected) <= slack).all():
        raise AssertionError(
            f"{change}, it computes the {name} {found.tolist()} in place of {expected.tolist()}"
        )
