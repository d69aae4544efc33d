"""The main job: a graph and a few labels in, a class for every node out."""

import time
from collections.abc import Callable, Hashable
from dataclasses import fields, replace
from typing import Any, TypeVar

from graphssl.arrays import largest, moved, on_gpu, on_host
from graphssl.contracts import checked_scores
from graphssl.decision import check_decisive, decide
from graphssl.errors import InputError
from graphssl.inputs import as_graph
from graphssl.labelling import warn_unreached
from graphssl.labels import Unset, read_labels
from graphssl.memory import require_memory
from graphssl.multilevel.settings import Multilevel
from graphssl.names import FrozenList
from graphssl.networks import is_network
from graphssl.progress import Progress
from graphssl.registry import resolve
from graphssl.result import Report, Result
from graphssl.scores import Scores
from graphssl.seeds import Seeds
from graphssl.solvers.choice import check_solver
from graphssl.solvers.solve import Solve

Record = TypeVar("Record", Seeds, Scores)
BLOCKS = 4  # n x c arrays that are alive at once, beside an iteration's own


def classify(
    G: Any,
    labels: Any = "label",
    *,
    rule: str | Callable[..., Any] = "auto",
    solver: str | Multilevel = "auto",
    weight: Hashable | None = "weight",
    self_loops: bool = False,
    unlabeled: object = Unset.UNSET,
    **options: Any,
) -> Result:
    """Give every node that a label reaches the class that the rule's exact solution gives it.

    Args:
        G: A NetworkX graph, a SciPy or CuPy matrix of weights, or an AffinityGraph.
        labels: A node attribute's name, a mapping or Series from node to class, or a sequence in
            node order. None, NaN, pandas.NA, masked entries and blank strings are unlabelled.
        rule: A propagation plugin's name, or a function. See `available`.
        solver: "auto", "direct", "iterative", "gpu" or a `Multilevel`. They give the same classes.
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
    one_way = plugin.declared("follows_edges", False)
    if one_way and isinstance(solver, Multilevel):
        raise InputError(
            f"Multilevel needs a symmetric rule, and {plugin.name!r} follows edges one way. Use "
            "rule='consistency' on the same graph, as examples/lnp_multilevel.py does: it keeps "
            "the LNP weights, as W + Wᵀ."
        )
    gpu_input = on_gpu(getattr(G, "weights", G))
    if gpu_input and solver not in ("auto", "gpu"):
        raise InputError(f"The graph is on a GPU, and solver={solver!r} runs on the CPU.")
    solver = "gpu" if gpu_input else solver
    given = as_graph(G, weight, self_loops, gpu=solver == "gpu")
    classes, *labelled = read_labels(labels, given.nodes, G if is_network(G) else None, unlabeled)
    require_memory(
        8 * len(given) * (BLOCKS * len(classes) + 4 * min(len(classes), 16) + 16),
        f"Scores for {len(given):,} nodes and {len(classes):,} classes",
        "Check that the labels are classes and not names, or merge rare classes.",
        gpu=solver == "gpu",
    )
    graph = given.uploaded if solver == "gpu" and not on_gpu(given.weights) else given
    graph = graph if one_way else graph.undirected
    rows, columns = (moved(array, graph.components) for array in labelled)
    seeds = Seeds(FrozenList(classes), rows, columns, graph.components)

    with Progress("solving") as progress:
        solve = Solve(graph, solver, progress)
        scores = checked_scores(plugin, plugin(graph, seeds, solve, **options), graph, seeds)
    if solve.converged:
        check_decisive(scores, graph.nodes)
    columns = decide(scores, seeds, graph.reach(seeds.labelled))
    bound = _error_bound(scores)
    if not gpu_input:  # the result lives where the input does
        seeds, scores, columns = _on_host(seeds), _on_host(scores), on_host(columns)
    result = Result(given, seeds, scores, columns)
    result.report = Report(
        rule=plugin.name,
        options=options | solve.notes,
        solver=" + ".join(solve.used) or "no solver",
        iterations=progress.steps,
        error_bound=bound,
        converged=solve.converged,
        seconds=time.perf_counter() - started,
        search=str(given.fitted.neighbourhood) if given.fitted else None,
    )
    warn_unreached(columns >= 0, "are not reached by any label")
    return result


def _on_host(record: Record) -> Record:
    arrays = {field.name: on_host(getattr(record, field.name)) for field in fields(record)}
    return replace(record, **arrays)


def _error_bound(scores: Scores) -> float | None:
    if scores.error is None:
        return None
    rounding = 1e-13 * largest(scores.rows)  # of the final scaling
    return float(scores.unscaled(scores.error + rounding).max())
