"""Run a plugin of each kind on a case. Answers are arrays, indexed by the nodes' own numbers."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

import numpy as np

from graphssl._utils.arrays import Array
from graphssl.construction.weighting import from_networkx
from graphssl.inference.result import Result
from graphssl.labels.reading import one_class_allowed
from graphssl.plugin.contracts import checked_interpolation, checked_split
from graphssl.plugin.split import Split
from graphssl.plugin.wrapper import Plugin
from graphssl.tasks.classification import classify
from graphssl.testing.case import Case

# What `run` returns for each kind, in the words of a failure's message.
ANSWER_NAMES = {
    "weighting": "weights",
    "propagation": "scores",
    "coarsening": "roots (the coarse node that each joins, or -1)",
    "interpolation": "P (with aggregates, and without)",
}


def run(plugin: Plugin, case: Case) -> Array:
    """The plugin's answer, after the core has checked its contract."""
    runners = {
        "weighting": _weights,
        "propagation": _scores,
        "coarsening": _roots,
        "interpolation": _interpolations,
    }
    return runners[plugin.kind](plugin, case)


def classified(rule: Plugin, case: Case) -> Result:
    with one_class_allowed():
        return classify(
            case.G, case.labels, rule=rule, features=case.features, self_loops=True, unlabeled=None
        )


def intercepted(plugin: Plugin, substitute: Callable[..., Any]) -> Plugin:
    """A plugin with the same options and declarations, which calls `substitute` instead."""

    @wraps(plugin.function)
    def function(*arguments: Any, **options: Any) -> Any:
        return substitute(*arguments, **options)

    vars(function)["func"] = plugin.function  # where `Plugin.declared` looks next
    return replace(plugin, function=function)


def _weights(plugin: Plugin, case: Case) -> Array:
    """n x n."""
    W = from_networkx(case.G, weighting=plugin, features=case.features).weights.toarray()
    return np.asarray(W[np.ix_(case.rows, case.rows)])


def _scores(plugin: Plugin, case: Case) -> Array:
    """n x c."""
    return classified(plugin, case).scores[case.rows]


def _roots(plugin: Plugin, case: Case) -> Array:
    """For each node: itself if it is coarse, and else the node that it joins, or -1."""
    graph = from_networkx(case.G)
    nodes = np.array(list(case.G))
    keep = np.isin(nodes, list(case.labels))
    split = checked_split(plugin, plugin(graph, keep.copy()), graph, keep)
    if split.aggregates is None:
        roots = np.where(split.coarse, nodes, -1)
    else:
        roots = nodes[split.aggregates]
    return np.asarray(roots[case.rows])


def _interpolations(plugin: Plugin, case: Case) -> Array:
    """2 x n x n: P with a column for every node, for a split with aggregates and one without."""
    graph = from_networkx(case.G)
    nodes = np.array(list(case.G))
    root_of = _greedy_roots(case)
    aggregates = case.rows[[root_of[node] for node in nodes]]
    coarse = aggregates == np.arange(len(nodes))

    both = np.zeros((2, len(nodes), len(nodes)))
    for k, split in enumerate([Split(coarse.copy(), aggregates), Split(coarse.copy())]):
        P = checked_interpolation(plugin, plugin(graph, split), graph, Split(coarse))
        both[k][np.ix_(nodes, nodes[coarse])] = P.toarray()
    return both


def _greedy_roots(case: Case) -> dict[int, int]:
    """A valid split that depends on the nodes' numbers, and not on their order in the graph."""
    root_of = {node: node for node in case.labels}
    for node in sorted(set(case.G) - case.labels.keys()):
        adjacent_roots = [other for other in case.G[node] if root_of.get(other) == other]
        root_of[node] = min(adjacent_roots, default=node)
    return root_of
