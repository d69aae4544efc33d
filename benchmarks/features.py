"""Graphs whose nodes have features, beside two neural networks that are trained on each."""

import time
from functools import partial

import numpy as np

import graphssl
from benchmarks import inputs, neural, protocol, suite
from benchmarks.measure import best, duration, table
from training.sources import sources

PEERS = {"GCN": neural.gcn, "Correct and Smooth": neural.correct_and_smooth}
TIMED = "cora citeseer actor blogcatalog twitch_de pubmed_features"


def neural_scores():
    header = "Method", *protocol.BUDGETS, "Mean"
    return table(header, map(_neural_scores, [*PEERS, "graphssl"])) if sources() else None


def _neural_scores(method):
    scores = []
    for name in protocol.names("features"):
        data = protocol.data_set(name)
        if method in PEERS:
            predict = partial(_predicted, PEERS[method], data)
        else:
            predict = suite.predictor(suite.graph_of(data), data.y, suite.unseen(name), data.X)
        scores.append([protocol.marks(data.y, each, predict).score for each in protocol.BUDGETS])
    return method, *(f"{mean:.1f}" for mean in np.mean(scores, axis=0)), f"{np.mean(scores):.1f}"


def _predicted(peer, data, rows):
    return peer(data.W, data.X, rows, data.y[rows]), np.zeros(len(data))


def neural_times():
    header = "Data", "graphssl", *(cell for peer in PEERS for cell in (peer, "Over ours"))
    return table(header, _neural_times()) if sources() else None


def _neural_times():
    """From the matrices to the classes, with 2% of the nodes labelled."""
    times = []
    for name in TIMED.split():
        data = protocol.data_set(name)
        rows = protocol.labelled_rows(data.y, "2%", 0)
        given = inputs.only(data.y, rows)
        ours = partial(graphssl.classify, data.W, given, unlabeled=-1, features=data.X)
        times.append([best(lambda ours=ours: ours().confidence)[0]])
        for peer in PEERS.values():
            if len(times) == 1:
                _predicted(peer, data, rows)  # its first call loads PyTorch
            started = time.perf_counter()
            _predicted(peer, data, rows)
            times[-1].append(time.perf_counter() - started)
        yield name, *_cells(*times[-1])
    yield "**All**", *_cells(*np.sum(times, axis=0))


def _cells(ours, *theirs):
    return duration(ours), *(cell for t in theirs for cell in (duration(t), f"{t / ours:.0f}x"))
