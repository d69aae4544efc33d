"""Run a plugin of each kind on a case. Answers are arrays, indexed by the nodes' own numbers."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from graphssl._utils.arrays import Array
from graphssl._utils.errors import InputError, PluginError
from graphssl.construction.weighting import from_networkx
from graphssl.inference.result import Result
from graphssl.plugin.contracts import checked_interpolation, checked_split
from graphssl.plugin.split import Split
from graphssl.plugin.wrapper import Plugin
from graphssl.tasks.classification import classify
from graphssl.testing.case import Case


def weights(plugin: Plugin, case: Case) -> Array:
    """n x n."""
    X = None if case.X is None else case.X[list(case.G)]
    W = from_networkx(case.G, weighting=plugin, features=X).weights
    back = np.argsort(list(case.G))
    return np.asarray(W.toarray()[back][:, back])


def forms(plugin: Plugin, case: Case) -> list[Case]:
    """A plugin that takes features is also tried without them, unless it refuses that."""
    if case.X is None:
        return [case]
    try:
        RUN[plugin.kind](plugin, bare := replace(case, X=None))
    except InputError as error:
        if not isinstance(error, PluginError):
            return [case]
    except Exception:
        pass  # for the properties to report
    return [case, bare]


def classified(plugin: Plugin, case: Case) -> Result:
    X = None if case.X is None else case.X[list(case.G)]
    return classify(case.G, case.labels, rule=plugin, features=X, self_loops=True)


def scores(plugin: Plugin, case: Case) -> Array:
    """n x c."""
    return classified(plugin, case).scores[np.argsort(list(case.G))]


def roots(plugin: Plugin, case: Case) -> Array:
    """For each node: itself if it is coarse, and else the node that it joins, or -1."""
    graph, nodes = from_networkx(case.G), np.array(list(case.G))
    keep = np.isin(nodes, list(case.labels))
    split = checked_split(plugin, plugin(graph, keep), graph, np.isin(nodes, list(case.labels)))
    joins = (
        np.where(split.coarse, nodes, -1) if split.aggregates is None else nodes[split.aggregates]
    )
    return np.asarray(joins[np.argsort(nodes)])


def interpolation(plugin: Plugin, case: Case) -> Array:
    """2 x n x n: P with a column for every node, for a split with aggregates and one without."""
    graph, nodes = from_networkx(case.G), np.array(list(case.G))
    joins: dict[int, int] = {}
    for node in sorted(case.G, key=lambda node: (node not in case.labels, node)):
        near = [other for other in sorted(case.G[node]) if joins.get(other) == other]
        joins[node] = node if node in case.labels or not near else near[0]
    back = np.argsort(nodes)
    rows = back[[joins[node] for node in nodes]]
    both = np.zeros((2, len(nodes), len(nodes)))
    for P, aggregates in zip(both, (rows, None), strict=True):
        coarse = rows == np.arange(len(nodes))
        output = plugin(
            graph, Split(coarse.copy(), None if aggregates is None else aggregates.copy())
        )
        P[np.ix_(nodes, nodes[coarse])] = checked_interpolation(
            plugin, output, graph, Split(coarse)
        ).toarray()
    return both


RUN: dict[str, Callable[[Plugin, Case], Array]] = {
    "weighting": weights,
    "propagation": scores,
    "coarsening": roots,
    "interpolation": interpolation,
}
