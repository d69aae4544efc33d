"""Real values, spread as soft labels."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from graphssl._utils.arrays import Array, moved, on_host, row_sums
from graphssl._utils.errors import InputError
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.inputs import as_graph
from graphssl.inference.labelling import by_node, warn_unreached
from graphssl.inference.problem import Problem
from graphssl.inference.report import Report
from graphssl.inference.result import Result
from graphssl.inference.settings import Rule, RuleSettings
from graphssl.labels.forms import Entries, entries
from graphssl.labels.reading import Labels
from graphssl.labels.values import Unset, markers_of, missing, warn_if_all_labelled
from graphssl.solvers.choice import SolverChoice

ACCURACY = 1e-3  # of a mean, as a share of its values' distance from the origin


class Regression:
    """A value for every node that a known one reaches.

    Attributes:
        nodes: The order of `array`.
        array: The values, and NaN where a node is unreached.
    """

    def __init__(self, result: Result, array: Array) -> None:
        self.nodes: Sequence[Hashable] = result.nodes
        self.report: Report = result.report
        self.array, self.unreached = array, result.unreached

    @cached_property
    def values(self) -> dict[Hashable, float | None]:
        """Each node's value, or None if it is unreached. A given value is kept."""
        values = np.where(np.isnan(self.array), None, self.array)  # type: ignore[call-overload]
        return dict(zip(self.nodes, values.tolist(), strict=True))

    def to_frame(self) -> Any:
        """A pandas DataFrame indexed by node, with the column value."""
        return by_node(self.nodes, value=self.array)

    def __repr__(self) -> str:
        return f"<Regression: {len(self.nodes):,} nodes, {len(self.unreached):,} unreached>"


def regress(
    G: Any,
    values: Any,
    *,
    rule: Rule = "harmonic",
    solver: SolverChoice = "auto",
    weight: Hashable | None = "weight",
    self_loops: bool = False,
    unlabeled: object = Unset.UNSET,
    unknown: str = "error",
    **options: Any,
) -> Regression:
    """Give each node a weighted mean of the known values, of any sign.

    The weights are what the rule gives each known node, so it must be a linear one with
    nonnegative scores. `values` takes the forms of `classify`'s labels, and so does the rest.

    >>> import networkx as nx
    >>> regress(nx.path_graph(4), {0: -3.0, 3: 3.0}).array.round(6).tolist()
    [-3.0, -1.0, 1.0, 3.0]
    """
    settings = RuleSettings.checked(G, rule, solver, options)
    if not settings.plugin.declared("linear", True):
        raise _no_mean(settings, "is not linear in the labels")
    given = as_graph(G, weight, self_loops, gpu=settings.on_gpu)
    markers = markers_of(unlabeled, values)
    found = entries(values, given.nodes, G, markers, unknown)
    rows, known = _real_values(found, given.nodes, markers)
    warn_if_all_labelled(len(rows), len(given), unlabeled, "value")
    result, array = _weighted_means(settings, G, given, rows, known)
    array[rows] = known
    result.report.ignored = found.ignored
    warn_unreached(result.reached, "are not reached by any value")
    return Regression(result, array)


def _weighted_means(
    settings: RuleSettings, G: Any, given: AffinityGraph, rows: Array, known: Array
) -> tuple[Result, Array]:
    """Each value becomes a soft label, whose shares the rule then averages.

    A value is `origin + unit * (above - below)`, with an origin and a unit for each component, and
    a last share that brings the sum to 1. The origin is as near to 0 as the component's values
    come, so that neither a common offset nor one huge value costs the others their digits.
    """
    component = on_host(given.components)
    lowest, highest = _ranges(component, rows, known)
    origin = np.clip(0.0, lowest, highest)
    unit = np.maximum(highest - origin, origin - lowest)
    offsets = (known - origin[rows]) / np.where(unit > 0, unit, 1.0)[rows]
    signs = np.array([1.0, -1.0] if offsets.min() < 0 else [1.0])
    sizes = np.maximum(offsets[:, None] * signs, 0)

    soft = np.column_stack([sizes, 1 - abs(offsets)])
    labels = Labels(list(range(soft.shape[1])), rows, soft.argmax(axis=1), soft)
    problem = Problem.posed(settings, G, given, labels)
    workspace = problem.workspace()
    answer = problem.answer(workspace)
    scores = answer.scores.on_host()
    if scores.rows.min() < 0:
        raise _no_mean(settings, "has signed scores")
    total = np.maximum(row_sums(scores.rows), np.finfo(float).tiny)[:, None]
    shares = scores.rows[:, :-1] / total

    # A row's error is small beside its largest score. If that is the last share, as it is far from
    # the largest values, the other shares need a solve of their own to be accurate.
    smallest = sizes[sizes > 0].min(initial=1.0)
    allowed = ACCURACY * np.maximum(row_sums(shares), smallest) * total[:, 0]
    if sizes.any() and scores.error is not None and (scores.error > allowed).any():
        alone = replace(
            problem.seeds, soft=moved(np.column_stack([sizes, 0 * known]), problem.seeds.rows)
        )
        finer = replace(problem, seeds=alone).answer(workspace).scores.on_host()
        with np.errstate(under="ignore"):
            rescale = np.exp2(np.minimum(finer.exponent - scores.exponent, 1000))[:, None]
            shares = finer.rows[:, :-1] / total * rescale

    means = np.clip(origin + unit * (shares @ signs), lowest, highest)
    result = Result(problem, answer)
    return result, np.where(on_host(result.reached), means, np.nan)


def _ranges(component: Array, rows: Array, known: Array) -> tuple[Array, Array]:
    """For each node, the lowest and the highest value in its component, or 0 if it has none."""
    lowest, highest = np.zeros((2, component.max() + 1))
    lowest[component[rows]] = highest[component[rows]] = known
    np.minimum.at(lowest, component[rows], known)
    np.maximum.at(highest, component[rows], known)
    return lowest[component], highest[component]


def _no_mean(settings: RuleSettings, cause: str) -> InputError:
    return InputError(
        f"The rule {settings.plugin.name!r} {cause}, so it gives no weighted mean. "
        "Use 'harmonic', 'wnll', 'commute', 'consistency', 'laplacian' or 'lnp'."
    )


def _real_values(
    found: Entries, nodes: Sequence[Hashable], markers: set[Hashable]
) -> tuple[Array, Array]:
    rows, given = on_host(found.rows), on_host(found.values)
    if not isinstance(given, list):
        marked = np.isin(given, np.array([m for m in markers if isinstance(m, Real)]))
        rows, given = rows[~marked], given[~marked]
    else:
        kept = [k for k, value in enumerate(given) if not missing(value, markers)]
        rows, given = rows[kept], [given[k] for k in kept]
        for row, value in zip(rows.tolist(), given, strict=True):
            if not isinstance(value, Real | np.bool_):
                raise InputError(f"Node {nodes[row]!r} has the value {value!r}, not a real number.")
    known = np.array(given, float)
    if not len(known):
        raise InputError("No node has a value. Give at least one.")
    if not (finite := np.isfinite(known)).all():
        raise InputError(f"Node {nodes[rows[finite.argmin()]]!r} has an infinite value.")
    return rows, known
