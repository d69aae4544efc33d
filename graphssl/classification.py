"""The main job: a graph and a few labels in, a class for every node out."""

import time
from collections.abc import Callable, Hashable
from typing import Any

from graphssl.arrays import largest
from graphssl.contracts import checked_scores
from graphssl.errors import InputError
from graphssl.graph import AffinityGraph
from graphssl.labelling import warn_unreached
from graphssl.labels import Unset, read_labels
from graphssl.matrices import view_matrix
from graphssl.memory import require_memory
from graphssl.networks import is_network, read_network
from graphssl.progress import Progress
from graphssl.registry import resolve
from graphssl.result import Report, Result
from graphssl.scores import Scores
from graphssl.seeds import Seeds
from graphssl.solvers import Solve, check_solver

BLOCKS = 5  # n x c arrays that are alive at once


def classify(
    G: Any,
    labels: Any = "label",
    *,
    rule: str | Callable[..., Any] = "auto",
    solver: str = "auto",
    weight: Hashable | None = "weight",
    self_loops: bool = False,
    unlabeled: object = Unset.UNSET,
    **options: Any,
) -> Result:
    """Give every node that a label reaches the class that the rule's exact solution gives it.

    Args:
        G: A NetworkX graph, a sparse matrix of weights or an AffinityGraph. It is not changed.
        labels: A node attribute's name, a mapping or Series from node to class, or a sequence in
            node order. None, NaN, pandas.NA, masked entries and blank strings are unlabelled.
        rule: A propagation plugin's name, or a function. See `available`.
        solver: "auto", "direct" or "iterative". They give the same classes.
        weight: The edge attribute that holds the weights, or None to count every edge as 1.
        self_loops: Keep self-loops, which are otherwise dropped.
        unlabeled: One more value that marks an unlabelled node, such as -1.
        **options: The rule's own, such as `alpha`.

    Raises:
        InputError: The graph, the labels or an option cannot be used.
        SolverError: The weights span too much for the answer to be proved in float64.

    >>> import networkx as nx
    >>> classify(nx.path_graph(4), {0: "red", 3: "blue"}).labels
    {0: 'red', 1: 'red', 2: 'blue', 3: 'blue'}
    """
    started = time.perf_counter()
    plugin = resolve("propagation", rule)
    options = plugin.options(options)
    check_solver(solver)
    graph = as_graph(G, weight, self_loops)
    classes, rows, columns = read_labels(
        labels, graph.nodes, G if is_network(G) else None, unlabeled
    )
    require_memory(
        BLOCKS * 8 * len(graph) * len(classes),
        f"Scores for {len(graph):,} nodes and {len(classes):,} classes",
        "Check that the labels are classes and not names, or merge rare classes.",
    )
    if not plugin.follows_edges:
        graph = graph.undirected
    seeds = Seeds(classes, rows, columns, graph.components)

    with Progress("solving") as progress:
        solve = Solve(graph, solver, progress)
        scores = checked_scores(plugin, plugin(graph, seeds, solve, **options), graph, seeds)
    reached = graph.reach(seeds.labelled)
    result = Result(graph, seeds, scores, reached)
    result.report = Report(
        rule=plugin.name,
        options=options | solve.notes,
        solver=" + ".join(solve.used) or "no solver",
        iterations=progress.steps,
        error_bound=_error_bound(scores),
        converged=solve.converged,
        seconds=time.perf_counter() - started,
        search=str(graph.fitted.neighbourhood) if graph.fitted else None,
    )
    warn_unreached(reached, "have no path to a label")
    return result


def as_graph(G: Any, weight: Hashable | None, self_loops: bool) -> AffinityGraph:
    if is_network(G):
        return read_network(G, weight, self_loops)
    if weight != "weight":
        raise InputError("weight= names an edge attribute, and only a NetworkX graph has those.")
    if not isinstance(G, AffinityGraph):
        return view_matrix(G, self_loops=self_loops)
    if self_loops and not G.weights.diagonal().any():
        raise InputError("self_loops=True has no effect here. Pass it where the graph is made.")
    return G


def _error_bound(scores: Scores) -> float | None:
    if scores.error is None:
        return None
    rounding = 1e-13 * largest(scores.rows)  # of the final scaling
    return float(scores.unscaled(scores.error + rounding).max())
