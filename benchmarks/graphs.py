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
from benchmarks import inputs
from benchmarks.measure import duration, in_new_process, race, reset_peak, resident, table


def from_networkx():
    header = "Nodes, weights", "Rule", "graphssl", "NetworkX", "Speed-up", "Accuracy", "NetworkX's"
    return table(header, _from_networkx())


def _from_networkx():
    W, y = inputs.social(100_000, 10, seed=1)
    rng = np.random.default_rng(1)
    edges = rng.permutation(np.transpose(sparse.triu(W).nonzero())).tolist()
    for title, named in ("integers, none", False), ("strings, weighted", True):
        names = [f"user{i}" if named else i for i in range(len(y))]
        G = nx.Graph()
        G.add_nodes_from(names)
        if named:
            weights = rng.uniform(0.5, 2, len(edges)).tolist()
            triples = zip(edges, weights, strict=True)
            G.add_weighted_edges_from((names[u], names[v], w) for (u, v), w in triples)
        else:
            G.add_edges_from(edges)
        nx.set_node_attributes(G, {names[i]: int(y[i]) for i in inputs.draw(y, 1000)}, "label")
        for options, peer in [
            ({"rule": "auto"}, "local_and_global_consistency"),
            ({"rule": "consistency", "alpha": 0.99}, "local_and_global_consistency"),
            ({"rule": "harmonic"}, "harmonic_function"),
        ]:
            (ours, theirs), answers = race(
                lambda G=G, options=options: list(graphssl.classify(G, **options).labels.values()),
                partial(getattr(node_classification, peer), G),
                rounds=3,
            )
            right = [f"{np.mean(answer == y):.1%}" for answer in answers]
            times = duration(ours), duration(theirs), f"{theirs / ours:.1f}x"
            yield title, options["rule"], *times, *right


def from_matrix():
    header = "Graph", "Nodes", "Classes", "graphssl", "GraphLearning", "Speed-up"
    return table(header, _from_matrix())


def _from_matrix():
    import graphlearning

    for classes in 2, 10, 176:
        graphs = {make.__name__: make(100_000, classes, 1) for make in (inputs.social, inputs.mesh)}
        for name in ("pubmed", "dblp_coauthor", "internet_as") if inputs.DATA else ():
            W, y = inputs.real_graph(name)
            # Timing needs a number of classes, not true ones.
            y = y % classes if y.max() + 1 >= classes else np.arange(len(y)) % classes
            graphs[name] = W, y
        for name, (W, y) in graphs.items():
            rows = inputs.draw(y, len(y) // 100)
            given, M = inputs.only(y, rows), sparse.csr_matrix(W)

            def peer(M=M, rows=rows, y=y):
                model = graphlearning.ssl.randomwalk(M, alpha=0.99)
                model.fit_predict(rows, y[rows])
                return model.prob

            solve = partial(graphssl.classify, W, given, unlabeled=-1)
            jobs = partial(solve, rule="consistency", alpha=0.99), peer
            (ours, theirs), (_, scores) = race(*jobs, least=1)
            ratio = f"{theirs / ours:.1f}x" if np.isfinite(scores).all() else "its scores are NaN"
            yield name, f"{len(y):,}", classes, duration(ours), duration(theirs), ratio


def growth():
    header = "Graph", "Edges", "Time", "Matrix", "Scores", "Peak memory, matrix included"
    return table(header, _growth())


def _growth():
    for make in inputs.social, inputs.mesh:
        for n in 100_000, 1_000_000:
            W, y = make(n, 10, seed=2)
            with tempfile.TemporaryDirectory() as folder:
                sparse.save_npz(Path(folder, "W.npz"), W, compressed=False)
                given = inputs.only(y, inputs.draw(y, n // 100))
                seconds, peak = in_new_process(_peak, Path(folder, "W.npz"), given)
            matrix = W.data.nbytes + W.indices.nbytes + W.indptr.nbytes
            sizes = [f"{size / 1e6:,.0f} MB" for size in (matrix, 80 * n, peak)]
            yield make.__name__, f"{W.nnz // 2:,}", duration(seconds), *sizes


def _peak(path, given):
    warnings.simplefilter("ignore", graphssl.UnreachedWarning)
    W, y = inputs.social(20_000, 10)
    graphssl.classify(W, inputs.only(y, inputs.draw(y, 100)), unlabeled=-1)  # loads numba
    reset_peak()
    before = resident()
    W = sparse.load_npz(path)
    started = time.perf_counter()
    scores = graphssl.classify(W, given, unlabeled=-1).scores
    assert len(scores) == len(given)
    return time.perf_counter() - started, resident("VmHWM") - before
