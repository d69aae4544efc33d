"""Find more nodes like a few known ones."""

import time
from collections.abc import Hashable
from typing import Any

from graphssl.construction.features.scaled import features_of
from graphssl.graph.inputs import as_graph
from graphssl.inference.settings import Rule
from graphssl.labels.examples import candidate_mask, check_examples, read_examples
from graphssl.solvers.choice import SolverChoice
from graphssl.tasks.ranking.result import Ranking
from graphssl.tasks.ranking.scoring import Ranker


def rank(
    G: Any,
    positives: Any,
    negatives: Any = (),
    features: Any = None,
    candidates: Any = None,
    *,
    rule: Rule = "auto",
    solver: SolverChoice = "auto",
    weight: Hashable | None = "weight",
    self_loops: bool = False,
    unknown: str = "error",
    **options: Any,
) -> Ranking:
    """Order the nodes by how like the positives they are.

    Args:
        positives: Nodes of the kind to find, or a mapping from node to weight, or a mask.
        negatives: Nodes that are known not to be, in the same forms.
        features: As for `classify`. On a graph from `from_points`, the points by default.
        candidates: The nodes that are worth listing. By default, all. They change no score.
        rule: "auto", or a propagation plugin with nonnegative scores, such as "pagerank". Without
            negatives or features, the order is then that of the rule's own scores.
        unknown: "error", or "ignore" to leave out names that are not in the graph.
        **options: The rule's own, such as `alpha`. The other arguments are `classify`'s.

    >>> import networkx as nx
    >>> sorted(rank(nx.barbell_graph(4, 0), [0, 1]).top(2))
    [2, 3]
    """
    started = time.perf_counter()
    settings = Ranker.checked(G, rule, solver, options)
    given = as_graph(G, weight, self_loops, gpu=settings.on_gpu)
    wanted = read_examples(positives, given.nodes, "positive", unknown)
    unwanted = read_examples(negatives, given.nodes, "negative", unknown)
    check_examples(wanted, unwanted, given.nodes)
    ranked = candidate_mask(candidates, given.nodes, unknown)
    ranked[wanted.rows] = ranked[unwanted.rows] = False

    ranker = Ranker(given, settings, features_of(features, given, G), is_default=rule == "auto")
    scored = ranker(wanted, unwanted)
    ranking = Ranking(ranker.owned() if hasattr(G, "nnz") else ranker, wanted, scored, ranked)
    ranking.report.ignored = wanted.ignored + unwanted.ignored
    ranking.report.seconds = time.perf_counter() - started
    return ranking
