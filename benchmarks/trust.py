"""Judging the default: expected accuracy, suggestions, unseen classes and explanations."""

from functools import partial

import numpy as np
from scipy import sparse

import graphssl
from benchmarks import inputs, protocol
from benchmarks.measure import best, table
from benchmarks.suite import graph_of, predictor, unseen
from training.sources import sources

KINDS = "graphs", "points"
ALIKE = {"graphs": 0.6, "points": 0.8}  # of the edges within a class, in a set that is clustered
EXPLAINED = "cora citeseer lastfm_asia fb100_caltech_dorm polblogs pendigits"


def _sets(kind):
    for name in protocol.names(kind):
        data = protocol.data_set(name)
        yield name, data, graph_of(data)


def _accuracy(graph, y, rows, rule):
    guesses, _ = predictor(graph, y, rule)(rows)
    return np.mean((guesses == y)[(y >= 0) & (inputs.only(y, rows) < 0)])


def expectation():
    header = "Kind", "Estimate", *protocol.BUDGETS, "Mean of those", "100 from `suggest`"
    return table(header, _expectation()) if sources() else None


def _expectation():
    for kind in KINDS:
        errors = 100 * np.array([_errors(*each) for each in _sets(kind)])
        for title, (*by_budget, suggested) in zip(
            ("`expected_accuracy`", "`accuracy`"), np.nanmean(errors, axis=0).T, strict=True
        ):
            yield kind, title, *(f"{e:.1f}" for e in (*by_budget, np.mean(by_budget), suggested))


def _errors(name, data, graph):
    """For one draw at each budget, and then for suggested labels: of both estimates."""
    y, found = data.y, []
    suggested = graphssl.suggest(graph, None, min(100, len(y) // 3), candidates=y >= 0)
    for rows in *(protocol.labelled_rows(y, budget, 0) for budget in protocol.BUDGETS), suggested:
        counts = np.bincount(y[rows])
        if counts.max() < 2 or (counts > 0).sum() < 2:  # no label can be hidden, or none is wrong
            found.append([np.nan, np.nan])
            continue
        (score,) = graphssl.evaluate(
            graph, inputs.only(y, rows), unseen(name), unlabeled=-1
        ).values()
        truth = _accuracy(graph, y, rows, unseen(name))
        found.append([abs(score.expected_accuracy - truth), abs(score.accuracy - truth)])
    return found


def suggestions():
    header = "Kind", "Data sets", "Random", "`suggest`", "Gain", "Sets that lose over 2"
    return table(header, _suggestions()) if sources() else None


def _suggestions():
    found = {
        kind: np.array([_random_and_suggested(*each) for each in _sets(kind)]) for kind in KINDS
    }
    for kind, pairs in (*found.items(), ("**All**", np.concatenate(list(found.values())))):
        random, suggested = pairs[pairs[:, 0] < 90].T
        means = random.mean(), suggested.mean(), (suggested - random).mean()
        yield kind, len(random), *(f"{mean:.1f}" for mean in means), (suggested < random - 2).sum()


def _random_and_suggested(name, data, graph):
    y, total, rows = data.y, 5 * data.classes, np.empty(0, int)
    total = min(total, (y >= 0).sum() // 2)
    draws = (np.random.default_rng(seed).permutation(np.flatnonzero(y >= 0)) for seed in range(10))
    random = np.mean([_accuracy(graph, y, draw[:total], unseen(name)) for draw in draws])
    for size in total // 2, total:
        given = inputs.only(y, rows)
        more = graphssl.suggest(graph, given, size - len(rows), unlabeled=-1, candidates=y >= 0)
        rows = np.append(rows, more)
    return 100 * random, 100 * _accuracy(graph, y, rows, unseen(name))


def unseen_classes():
    header = "Kind", "Data sets", "graphssl", "Best one peer", "Which is", "Best on each set"
    return table(header, map(_unseen_classes, KINDS)) if sources() else None


def _unseen_classes(kind):
    peers, areas = _peers(kind), []
    for name, data, graph in _sets(kind):
        source, target = (data.y[ends] for ends in graph.ends)
        alike = np.mean((source == target)[(source >= 0) & (target >= 0)])
        if 3 <= data.classes <= 50 and alike >= ALIKE[kind]:
            ours = partial(_confidence, graph, unseen(name))
            areas.append([_area(data, sure) for sure in (ours, *peers.values())])
    areas = np.array(areas)
    ours, *theirs = areas.mean(axis=0)
    hindsight = areas[:, 1:].max(axis=1).mean()
    which = list(peers)[np.argmax(theirs)]
    return kind, len(areas), f"{ours:.3f}", f"{max(theirs):.3f}", which, f"{hindsight:.3f}"


def _area(data, sure):
    """Under the ROC curve, with a tenth labelled and each of three classes left out."""
    from sklearn.metrics import roc_auc_score

    y, rng, areas = data.y, np.random.default_rng(0), []
    for left_out in rng.choice(data.classes, 3, replace=False):
        known = np.flatnonzero((y >= 0) & (y != left_out))
        rows = rng.choice(known, max(len(known) // 10, 3 * data.classes), replace=False)
        given = inputs.only(y, rows)
        scored = (y >= 0) & (given < 0)
        areas.append(roc_auc_score(y[scored] != left_out, np.nan_to_num(sure(data, given))[scored]))
    return np.mean(areas)


def _confidence(graph, rule, data, given):
    return graphssl.classify(graph, given, unlabeled=-1, rule=rule).confidence


def _peers(kind):
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.semi_supervised import LabelSpreading
    from sknetwork.classification import DiffusionClassifier, PageRankClassifier

    if kind == "graphs":
        return {
            peer.__name__: partial(_on_edges, peer)
            for peer in (DiffusionClassifier, PageRankClassifier)
        }
    models = LabelSpreading("knn"), LogisticRegression(), RandomForestClassifier(random_state=0)
    return {type(model).__name__: partial(_on_points, model) for model in models}


def _on_edges(peer, data, given):
    return peer().fit_predict_proba(sparse.csr_matrix(data.W), given).max(axis=1)


def _on_points(model, data, given):
    from sklearn.preprocessing import scale

    X = scale(data.X.toarray() if sparse.issparse(data.X) else data.X)
    if hasattr(model, "kernel"):
        return model.fit(X, given).label_distributions_.max(axis=1)
    return model.fit(X[given >= 0], given[given >= 0]).predict_proba(X).max(axis=1)


def explanations():
    header = (
        "Data",
        "First entry is of the class given",
        "Fall without its three",
        "Without three others",
        "Time, in calls of `classify`",
    )
    return table(header, map(_explanations, EXPLAINED.split())) if sources() else None


def _explanations(name):
    data, rng = protocol.data_set(name), np.random.default_rng(0)
    graph, rows = graph_of(data), inputs.per_class(data.y, 10)

    def without(hidden=()):
        return graphssl.classify(
            graph, inputs.only(data.y, np.setdiff1d(rows, hidden)), unlabeled=-1
        )

    def fall(node, hidden):
        after = without(hidden)
        chances = dict(zip(after.classes, after.probabilities[node], strict=True))
        return result.probabilities[node].max() - chances.get(result.labels[node], 0)

    seconds, result = best(without)
    nodes = rng.choice(np.setdiff1d(np.arange(len(data)), rows), 200, replace=False).tolist()
    with_first, _ = best(lambda: without().explain(nodes[0]))
    found = {node: result.explain(node, 3) for node in nodes}
    firsts = np.mean([parts[0].label == result.labels[node] for node, parts in found.items()])
    falls = []
    for node in nodes[:40]:
        listed = [part.node for part in found[node]]
        others = np.setdiff1d(rows[data.y[rows] == result.labels[node]], listed)
        falls.append([fall(node, listed), fall(node, rng.permutation(others)[:3])])
    means = (f"{mean:.3f}" for mean in np.mean(falls, axis=0))
    return name, f"{firsts:.0%}", *means, f"{with_first / seconds - 1:.1f}"
