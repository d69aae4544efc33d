"""Hide the positives a fold at a time, and see how high `rank` puts them."""

import time
from collections.abc import Hashable
from typing import Any, ClassVar, NamedTuple

import numpy as np

from graphssl._utils.arrays import Array
from graphssl._utils.errors import InputError
from graphssl._utils.options import check_count
from graphssl.construction.features.scaled import features_of
from graphssl.graph.inputs import as_graph
from graphssl.labels.examples import Examples, candidate_mask, check_examples, read_examples
from graphssl.labels.folds import hidden_masks
from graphssl.tasks.evaluation.rules import named, own_options
from graphssl.tasks.evaluation.table import Comparison
from graphssl.tasks.ranking.scoring import Ranker

RULES = "auto", "commute", "pagerank"
TOP = 100


class RankScore(NamedTuple):
    """How high the hidden positives came, among the candidates that were not given.

    Those candidates count as negatives, though some are the very nodes that are wanted. So the
    average precision is for comparing rules, and is lower than that of the ranking itself.
    """

    average_precision: float
    auc: float  # the chance that a hidden positive is ahead of another candidate
    median_rank: float
    in_top_100: float  # the share of the hidden positives
    seconds: float  # a fold


class RankEvaluation(Comparison[RankScore]):
    """A `RankScore` for each rule, by name, in order of average precision."""

    MEASURES: ClassVar = {
        "average_precision": ("average precision", ".1%"),
        "auc": ("AUC", ".3f"),
        "median_rank": ("median rank", ",.0f"),
        "in_top_100": (f"in the top {TOP}", ".1%"),
        "seconds": ("seconds", ".3f"),
    }


def evaluate_ranking(
    G: Any,
    positives: Any,
    negatives: Any = (),
    features: Any = None,
    candidates: Any = None,
    *,
    rules: Any = None,
    folds: int = 5,
    weight: Hashable | None = "weight",
    self_loops: bool = False,
    unknown: str = "error",
    **options: Any,
) -> RankEvaluation:
    """As `evaluate`, for `rank` and with its arguments. `evaluate` calls it if there is one class.

    >>> import networkx as nx
    >>> evaluate_ranking(nx.barbell_graph(4, 0), [0, 1, 2, 3])["auto"].median_rank
    1.0
    """
    check_count("folds", folds, 2)
    entries = named(options.pop("rule", RULES) if rules is None else rules)
    calls = {name: options | entry for name, entry in entries.items()}
    settings = {
        name: Ranker.checked(G, call["rule"], call.get("solver", "auto"), own_options(call))
        for name, call in calls.items()
    }
    given = as_graph(G, weight, self_loops)
    wanted = read_examples(positives, given.nodes, "positive", unknown)
    unwanted = read_examples(negatives, given.nodes, "negative", unknown)
    check_examples(wanted, unwanted, given.nodes)
    others = candidate_mask(candidates, given.nodes, unknown)
    others[wanted.rows] = others[unwanted.rows] = False
    if len(wanted.rows) < 2 or not others.any():
        raise InputError("It takes two positives, and one candidate that was not given.")

    read = features_of(features, given, G)
    rankers = {n: Ranker(given, settings[n], read, calls[n]["rule"] == "auto") for n in calls}
    scores = {name: _score(rankers[name], wanted, unwanted, others, folds) for name in calls}
    if features is not None:
        calls = {name: call | {"features": features} for name, call in calls.items()}
    return RankEvaluation(scores, calls, len(wanted.rows), wanted.ignored + unwanted.ignored)


def _score(
    ranker: Ranker, positives: Examples, negatives: Examples, others: Array, folds: int
) -> RankScore:
    started = time.perf_counter()
    ahead, precisions = [], []
    for hidden in hidden_masks(ranker.graph, positives.rows, 0 * positives.rows, folds, None):
        scores = ranker(positives.only(~hidden), negatives).scores
        ahead.append(np.sort(_ahead_of(scores[positives.rows[hidden]], scores[others])))
        found = 1 + np.arange(hidden.sum())
        precisions.append(found / (found + ahead[-1]))
    seconds = (time.perf_counter() - started) / len(ahead)
    ranks = 1 + np.concatenate(ahead)
    return RankScore(
        average_precision=float(np.concatenate(precisions).mean()),
        auc=float(1 - (ranks.mean() - 1) / others.sum()),
        median_rank=float(np.median(ranks)),
        in_top_100=float(np.mean(ranks <= TOP)),
        seconds=seconds,
    )


def _ahead_of(scores: Array, others: Array) -> Array:
    """How many of the others are higher than each score, where a tie counts as half."""
    others = np.sort(others)
    behind = np.searchsorted(others, scores, "left") + np.searchsorted(others, scores, "right")
    return np.asarray(len(others) - behind / 2)
