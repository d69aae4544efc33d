"""Classifying graphs: from NetworkX, from a sparse matrix, and as the graph grows."""

import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
from networkx.algorithms import node_classification
from scipy import sparse

import graphssl
from benchmarks import inputs, protocol
from benchmarks.measure import duration, in_new_process, race, reset_peak, resident, table
from benchmarks.peers import by_graphlearning

MILLION_EDGES = "fb100_cornell_year", "com_dblp"
NETWORKX = {"auto": "local_and_global_consistency", "harmonic": "harmonic_function"}
GRAPHLEARNING = {  # each rule's options, and the peer that solves the same system
    "consistency": ({"alpha": 0.95}, "randomwalk"),
    "harmonic": ({}, "laplace"),
    "poisson": ({}, "poisson"),
}


def from_networkx():
    header = "Graph", "Nodes, weights", "Rule", "graphssl", "NetworkX", "Speed-up"
    return table((*header, "Accuracy", "NetworkX's"), _from_networkx()) if inputs.DATA else None


def _from_networkx():
    for name in MILLION_EDGES:
        data, rows, given = protocol.timed_case(name)
        scored = (data.y >= 0) & (given < 0)
        for title, named in ("integers, none", False), ("strings, weighted", True):
            G = _network(data, rows, named)
            for rule, peer in NETWORKX.items():
                (ours, theirs), answers = race(
                    lambda G=G, rule=rule: _labels_and_confidence(G, rule),
                    partial(getattr(node_classification, peer), G),
                    rounds=2,
                    least=1,
                )
                right = [f"{np.mean((answer == data.y)[scored]):.1%}" for answer in answers]
                times = duration(ours), duration(theirs), f"{theirs / ours:.1f}x"
                yield name, title, f"`{rule}`", *times, *right


def _labels_and_confidence(G, rule):
    result = graphssl.classify(G, rule=rule)
    assert len(result.confidence) == len(G)
    return list(result.labels.values())


def _network(data, rows, named):
    """With its edges added in random order. If its nodes are `named`, they get random weights."""
    rng = np.random.default_rng(1)
    edges = rng.permutation(np.transpose(sparse.triu(data.W).nonzero())).tolist()
    names = [f"user{i}" if named else i for i in range(len(data))]
    G = nx.empty_graph(names)
    if named:
        triples = zip(edges, rng.uniform(0.5, 2, len(edges)).tolist(), strict=True)
        G.add_weighted_edges_from((names[u], names[v], w) for (u, v), w in triples)
    else:
        G.add_edges_from(edges)
    nx.set_node_attributes(G, {names[i]: int(data.y[i]) for i in rows}, "label")
    return G


def from_matrix():
    header = "Graph", *(cell for rule in GRAPHLEARNING for cell in (f"`{rule}`", "Speed-up"))
    return table(header, map(_from_matrix, protocol.LARGEST)) if inputs.DATA else None


def _from_matrix(name):
    data, rows, given = protocol.timed_case(name)
    M, row = sparse.csr_matrix(data.W, dtype=float), [name]
    for rule, (options, peer) in GRAPHLEARNING.items():
        solve = partial(graphssl.classify, data.W, given, unlabeled=-1, rule=rule, **options)
        (ours, theirs), _ = race(
            lambda solve=solve: solve().confidence,
            partial(by_graphlearning, peer, M, rows, data.y),
            rounds=3,
            least=1,
        )
        row += duration(ours), f"{theirs / ours:.1f}x"
    return row


def growth():
    header = "Job", "Graph", "Time", "At ten times", "Grows", "Memory", "At ten times", "Grows"
    return table(header, _growth())


def _growth():
    for make, jobs in (inputs.social, JOBS), (inputs.mesh, ["the default"]):
        with tempfile.TemporaryDirectory() as folder:
            paths = [_saved(Path(folder, f"{n}.npz"), make, n) for n in (100_000, 1_000_000)]
            for job in jobs:
                (t, m), (T, M) = (in_new_process(_peak, path, job) for path in paths)
                times = duration(t), duration(T), f"{T / t:.1f}x"
                sizes = f"{m / 1e6:,.0f} MB", f"{M / 1e6:,.0f} MB", f"{M / m:.1f}x"
                yield job, make.__name__, *times, *sizes


def _saved(path, make, n):
    W, y = make(n, 10, seed=2)
    np.savez(path, data=W.data, indices=W.indices, indptr=W.indptr, y=y)
    return path


def _default(W, y, features=None):
    given = inputs.only(y, inputs.draw(y, len(y) // 100))
    return graphssl.classify(W, given, unlabeled=-1, features=features).confidence


def _with_features(W, y):
    noise = np.random.default_rng(2).standard_normal((len(y), 16), np.float32)
    return _default(W, y, noise + np.eye(10, 16, dtype=np.float32)[y])


def _rank(W, y):
    return graphssl.rank(W, np.flatnonzero(y == 0)[-30:].tolist()).scores


JOBS = {"the default": _default, "with 16 features": _with_features, "`rank`": _rank}


def _peak(path, job):
    warnings.simplefilter("ignore", graphssl.UnreachedWarning)
    JOBS[job](*inputs.social(20_000, 10))  # loads numba
    reset_peak()
    before = resident()
    with np.load(path) as arrays:
        W, y = sparse.csr_array((arrays["data"], arrays["indices"], arrays["indptr"])), arrays["y"]
    started = time.perf_counter()
    assert len(JOBS[job](W, y)) == len(y)
    return time.perf_counter() - started, resident("VmHWM") - before
