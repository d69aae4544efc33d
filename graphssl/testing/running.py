"""Run a plugin of each kind on a case. Answers are arrays, indexed by the nodes' own numbers."""

from collections.abc import Callable

import numpy as np

from graphssl.arrays import Array
from graphssl.classification import classify
from graphssl.contracts import checked_interpolation, checked_split
from graphssl.errors import InputError, PluginError
from graphssl.plugin import Plugin
from graphssl.points.building import from_points
from graphssl.split import Split
from graphssl.testing.case import Case
from graphssl.weighting import from_networkx


def weights(plugin: Plugin, case: Case) -> Array:
    """n x n."""
    assert case.X is not None
    W = from_networkx(case.G, weighting=plugin, features=case.X[list(case.G)]).weights
    back = np.argsort(list(case.G))
    return np.asarray(W.toarray()[back][:, back])


def other_doors(plugin: Plugin, case: Case) -> None:
    """A weighting is also given points, and networks with no features, which it may refuse."""
    from_points(case.X, k=2, weighting=plugin)
    try:
        from_networkx(case.G, weighting=plugin)
    except InputError as error:
        if isinstance(error, PluginError):
            raise


def scores(plugin: Plugin, case: Case) -> Array:
    """n x c."""
    return classify(case.G, case.labels, rule=plugin).scores[np.argsort(list(case.G))]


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
