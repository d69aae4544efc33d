"""How a result was reached."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from graphssl._utils.errors import listing
from graphssl.graph.affinity import AffinityGraph
from graphssl.inference.settings import RuleSettings
from graphssl.labels.scores import Scores
from graphssl.solvers.log import Log

NO_SOLVER = "no solver"
CONVERGENCE = {True: "", False: ", not converged", None: ", convergence unknown"}


@dataclass
class Report:
    """The rule, the solver and what they achieved.

    Attributes:
        options: The rule's options, defaults included, and what it chose where they left a choice.
        error_bound: On every entry of `scores`, or None if there is none. There is one when the
            scores are those of a single linear solve.
        converged: Whether the scores are what the rule defines. None if that is not known, as
            when a rule runs its own iteration and does not say.
        search: How the neighbours of points were found.
        notes: All that the rule noted.
        columns: If the points or the features were a table, how each column was taken.
        ignored: How many labels `unknown="ignore"` left out, as their nodes are not in the graph.
    """

    rule: str
    options: dict[str, Any]
    solver: str
    iterations: int
    error_bound: float | None
    converged: bool | None
    seconds: float = 0.0
    search: str | None = None
    notes: dict[str, Any] = field(default_factory=dict)
    ignored: int = 0
    columns: dict[Hashable, str] = field(default_factory=dict)

    def __str__(self) -> str:
        chosen = {name: value for name, value in self.options.items() if value is not None}
        options = ", ".join(f"{name}={_shown(value)}" for name, value in chosen.items())
        text = f"{self.rule}({options})"
        if self.solver != NO_SOLVER:
            text += f" by {self.solver}: {self.iterations:,} steps"
            if self.error_bound is None:
                text += ", no error bound"
            else:
                text += f", error <= {self.error_bound:.1e}"
        text += f"{CONVERGENCE[self.converged]}, {self.seconds:.3f} s"
        if self.search:
            text += f"; neighbours: {self.search}"
        if set(self.columns.values()) - {"number"}:
            text += f"; columns: {by_kind(self.columns)}"
        if self.ignored:
            text += f"; labels of unknown nodes left out: {self.ignored:,}"
        return text


def report_of(
    settings: RuleSettings, graph: AffinityGraph, scores: Scores, log: Log, exact: bool
) -> Report:
    """Of a rule that returned these scores, under a solver that is `exact` or not."""
    # A solve bounds the error of its own system. If the rule solved before, or iterated, that
    # system may have been made from numbers that were themselves inexact.
    one_solve = log.solves == 1 and not log.iterated
    bound = scores.bound if one_solve else None
    converged = log.converged
    if not exact and log.solves:
        converged = False
    elif converged is None and bound is not None:
        converged = True
    choices = {name: note for name, note in log.notes.items() if settings.options.get(name) is None}
    return Report(
        rule=settings.plugin.name,
        options=settings.options | choices,
        solver=" + ".join(log.methods) or NO_SOLVER,
        iterations=log.progress.steps,
        error_bound=bound,
        converged=converged,
        search=str(graph.fitted) if graph.fitted else None,
        notes=log.notes,
        columns=_columns(settings, graph),
    )


def _columns(settings: RuleSettings, graph: AffinityGraph) -> dict[Hashable, str]:
    encoding = graph.fitted and graph.fitted.encoding
    of_points = encoding.descriptions if encoding else {}
    return {**of_points, **getattr(settings.options.get("features"), "columns", {})}


def by_kind(columns: dict[Hashable, str]) -> str:
    names: dict[str, list[Hashable]] = {}
    for name, description in columns.items():
        names.setdefault(description, []).append(name)
    return ", ".join(f"{listing(alike)} ({description})" for description, alike in names.items())


def _shown(value: object) -> str:
    return f"{value:.6g}" if type(value) is float else repr(value)
