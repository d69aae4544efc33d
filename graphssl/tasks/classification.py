"""The main job: a graph and a few labels in, a class for every node out."""

import time
from collections.abc import Hashable
from typing import Any

from graphssl._utils.options import check_share
from graphssl.graph.inputs import as_graph
from graphssl.inference.labelling import warn_unreached
from graphssl.inference.problem import Problem
from graphssl.inference.result import Result
from graphssl.inference.settings import Rule, RuleSettings
from graphssl.labels.reading import read_labels, warn_if_one_class
from graphssl.labels.values import Unset, warn_if_all_labelled
from graphssl.labels.weights import read_weights
from graphssl.solvers.choice import SolverChoice


def classify(
    G: Any,
    labels: Any = "label",
    *,
    rule: Rule = "auto",
    features: Any = None,
    priors: Any = None,
    label_weights: Any = None,
    min_confidence: float = 0.0,
    solver: SolverChoice = "auto",
    weight: Hashable | None = "weight",
    self_loops: bool = False,
    unlabeled: object = Unset.UNSET,
    unknown: str = "error",
    **options: Any,
) -> Result:
    """Give every node that a label reaches the class that the rule's exact solution gives it.

    Args:
        G: A NetworkX graph, a SciPy or CuPy matrix of weights, or an AffinityGraph.
        labels: A node attribute's name, a mapping or Series from node to class, or a sequence in
            node order. None, NaN, pandas.NA, masked entries and blank strings are unlabelled.
            A soft label is a mapping from class to share.
        rule: A propagation plugin's name, or a function. See `available`.
        features: The nodes' words or profiles: a node attribute's name, a mapping or table by
            node, or an array or sparse matrix in node order. Some nodes may have none.
        priors: Each class's known share of the nodes, by class or in sorted order.
        label_weights: How sure some of the labels are, by node, such as 0.2 for a doubtful one.
            The others count 1.
        min_confidence: Leave nodes with less confidence than this without a class.
        solver: "auto", "direct", "iterative", "gpu" or a `Multilevel`. They give the same classes.
        weight: The edge attribute that holds the weights, or None to count every edge as 1.
        self_loops: Keep self-loops, which are otherwise dropped.
        unlabeled: One more value that marks an unlabelled node, such as -1.
        unknown: "error", or "ignore" to leave out the labels of nodes that are not in the graph.
        **options: The rule's own, such as `alpha`.

    Raises:
        InputError: The graph, the labels or an option cannot be used.
        SolverError: The weights span too much for the answer to be proved in float64.

    >>> import networkx as nx
    >>> classify(nx.path_graph(4), {0: "red", 3: "blue"}).labels
    {0: 'red', 1: 'red', 2: 'blue', 3: 'blue'}
    """
    started = time.perf_counter()
    settings = RuleSettings.checked(G, rule, solver, options | {"features": features})
    check_share("min_confidence", min_confidence)
    given = as_graph(G, weight, self_loops, gpu=settings.on_gpu)
    known = read_labels(labels, given.nodes, G, unlabeled, unknown)
    warn_if_all_labelled(len(known.rows), len(given), unlabeled)
    warn_if_one_class(known, len(given))
    weights = read_weights(label_weights, known.rows, given.nodes, G, unknown)
    problem = Problem.posed(settings, G, given, known._replace(weights=weights), priors)
    result = Result(problem, problem.answer(), min_confidence)
    result.report.ignored = known.ignored
    result.report.seconds = time.perf_counter() - started
    warn_unreached(result.reached, "are not reached by any label")
    return result
