"""The default on the wide suite, each data set with weights that never saw its family."""

from functools import cache, partial
from pathlib import Path

import numpy as np

import graphssl
from benchmarks import inputs, protocol
from benchmarks.measure import table
from graphssl_plugins.propagation.auto import learned
from graphssl_plugins.propagation.auto.weights import Trained
from training.sources import fold_of_family, load, sources

RESULTS = Path(__file__).parent.parent / "training" / "results"
KINDS = "graphs", "points", "features"
FAR_BEHIND = 10


@cache
def _without(fold):
    return partial(_rule, Trained(RESULTS / f"without-fold-{fold}.npz"))


def _rule(trained, graph, seeds, solve, *, features=None):
    return learned(trained, graph, seeds, solve, features)


def unseen(name):
    """The default rule, as trained without the family of this data set."""
    return _without(fold_of_family()[protocol.source_named(name).family])


def graph_of(data):
    return graphssl.from_points(data.X) if data.W is None else graphssl.from_matrix(data.W)


def predictor(graph, y, rule, features=None):
    def predict(rows):
        given = inputs.only(y, rows)
        result = graphssl.classify(graph, given, unlabeled=-1, rule=rule, features=features)
        return np.array([*result.classes, -1])[result.columns], result.confidence

    return predict


@cache
def marks(kind, name, stripped=True):
    """For each budget."""
    data = protocol.data_set(name, stripped)
    graph = graph_of(data)
    features = graphssl.NodeFeatures.of(data.X, graph.nodes, None) if kind == "features" else None
    predict = predictor(graph, data.y, unseen(name), features)
    return [protocol.marks(data.y, budget, predict) for budget in protocol.BUDGETS]


def _hindsight(kind, name):
    return [max(protocol.peers(kind)[name, budget].values()) for budget in protocol.BUDGETS]


def headline():
    header = (
        "Kind",
        "Data sets",
        "graphssl",
        "Best one peer",
        "Hindsight",
        f"Rows over {FAR_BEHIND} behind it",
        "Calibration error",
    )
    return table(header, map(_headline, KINDS)) if sources() else None


def _headline(kind):
    names, rows = protocol.names(kind), protocol.peers(kind).values()
    scores, errors = np.transpose([marks(kind, name) for name in names], (2, 0, 1))
    hindsight = np.array([_hindsight(kind, name) for name in names])
    best_peer = max(np.mean([row[method] for row in rows]) for method in next(iter(rows)))
    figures = f"**{scores.mean():.1f}**", f"{best_peer:.1f}", f"{hindsight.mean():.1f}"
    behind = np.mean(scores < hindsight - FAR_BEHIND)
    return kind, len(names), *figures, f"{behind:.1%}", f"{np.nanmean(errors):.3f}"


def losses():
    header = "Kind", "Data", *(f"Against hindsight: {budget}" for budget in protocol.BUDGETS)
    return table(header, _losses()) if sources() else None


def _losses():
    """Every data set with a row that is far behind."""
    for kind in KINDS:
        for name in protocol.names(kind):
            gains = np.array(marks(kind, name))[:, 0] - _hindsight(kind, name)
            if gains.min() < -FAR_BEHIND:
                yield kind, name, *(f"{gain:+.0f}" for gain in gains)


def as_published():
    header = "Data", "Has", "As published", "Stripped"
    return table(header, _as_published()) if sources() else None


def _as_published():
    means = []
    for name in protocol.names("graphs"):
        W = load(protocol.source_named(name)).W
        arrays = np.load(protocol.source_named(name).path)
        has = ["weights"] * ("weight" in arrays) + ["direction"] * bool((W != W.T).nnz)
        if has:
            both = (marks("graphs", name, False), marks("graphs", name))
            means.append([np.mean([row.score for row in rows]) for rows in both])
            yield name, " and ".join(has), *(f"{mean:.1f}" for mean in means[-1])
    yield "**Mean**", "", *(f"{mean:.1f}" for mean in np.mean(means, axis=0))


def large():
    header = "Data", "Labels", "Score", "Calibration error"
    return table(header, _large()) if sources() else None


def _large():
    for name in "walmart_trips", "com_dblp":
        data = protocol.data_set(name)
        predict = predictor(graphssl.from_matrix(data.W), data.y, unseen(name))
        for budget in protocol.AT_RANDOM:
            score, error = protocol.marks(data.y, budget, predict)
            yield name, budget, f"{score:.1f}", f"{error:.3f}"


def standard_splits():
    header = "Data", "Shipped weights, which saw it", "Weights that did not"
    return table(header, _standard_splits()) if sources() else None


def _standard_splits():
    for name, described in ("cora",) * 2, ("citeseer",) * 2, ("pubmed", "pubmed_features"):
        data = load(protocol.source_named(described)).stripped()
        split = np.load(protocol.source_named(name).path)
        guesses = (
            predictor(data.W, data.y, rule, data.X)(split["train"])[0]
            for rule in ("auto", unseen(name))
        )
        yield name, *(f"{np.mean((each == data.y)[split['test']]):.1%}" for each in guesses)
