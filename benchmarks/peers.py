"""The default beside every peer, through each way in, on inputs that nothing was tuned to."""

import contextlib
import io
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from networkx.algorithms import node_classification
from scipy import sparse

import graphssl
from benchmarks import front_ends, shapes
from benchmarks.measure import best, duration, table

AS_GOOD = 0.01  # of accuracy, by which a peer may be behind
HEADER = (
    "Input", "Nodes", "graphssl", "Accuracy", "The fastest peer", "Its accuracy",
    "The fastest as accurate", "Speed-up on that",
)  # fmt: skip


def by_graphlearning(name, W, rows, y):
    from graphlearning import ssl

    with contextlib.redirect_stdout(io.StringIO()):
        return getattr(ssl, name)(sparse.csr_matrix(W)).fit_predict(rows, y[rows])


def _on_matrix(case):
    from sknetwork.classification import DiffusionClassifier

    yield "graphssl", lambda: graphssl.classify(case.matrix, case.given, unlabeled=-1).columns
    M = sparse.csr_matrix(case.matrix)
    yield "skn.diffusion", lambda: DiffusionClassifier().fit_predict(M, case.given)
    # On a large graph that is one long path, or in pieces, the first two run for minutes.
    slow = case.n > 10_000 and case.make in (shapes.path, shapes.islands)
    for name in ("poisson", "laplace", "randomwalk")[2 * slow :]:
        yield f"gl.{name}", partial(by_graphlearning, name, M, case.rows, case.y)


def _on_network(case):
    G = case.network
    yield "graphssl", lambda: list(graphssl.classify(G).labels.values())
    if not G.is_directed():
        yield "nx.harmonic", partial(node_classification.harmonic_function, G)
        yield "nx.consistency", partial(node_classification.local_and_global_consistency, G)


def _on_points(case):
    from graphlearning import weightmatrix
    from sklearn.semi_supervised import LabelSpreading

    X, given = case.matrix, case.given
    yield "graphssl", lambda: graphssl.sklearn.GraphClassifier().fit(X, given).transduction_
    yield "LabelSpreading", lambda: LabelSpreading("knn", n_jobs=-1).fit(X, given).transduction_
    if not sparse.issparse(X) and X.shape[1] <= 20:  # beyond that its tree takes minutes

        def poisson():
            found = weightmatrix.knnsearch(X, 11, method="kdtree")
            W = weightmatrix.knn(X, 10, knn_data=found)
            return by_graphlearning("poisson", W, case.rows, case.y)

        yield "gl.poisson", poisson


def _on_files(case):
    with tempfile.TemporaryDirectory() as folder:
        edges = np.transpose(sparse.triu(case.matrix).nonzero())
        np.savetxt(Path(folder, "edges.csv"), edges, "%d,%d", header="source,target", comments="")
        np.savetxt(Path(folder, "labels.csv"), np.c_[case.rows, case.y[case.rows]], "%d,%d")

        def run(arguments, output, header):
            subprocess.run(
                [sys.executable, *arguments], cwd=folder, check=True, capture_output=True
            )
            found = pd.read_csv(Path(folder, output), header=header, index_col=0)
            return found.iloc[:, 0].reindex(range(case.n))

        yield "graphssl", partial(run, front_ends.COMMAND, "ours.csv", 0)
        yield "a NetworkX script", partial(run, ["-c", front_ends.SCRIPT], "theirs.csv", None)


def _row(title, case, jobs):
    found = {}
    for name, job in jobs(case):
        seconds, guesses = best(job, warm=name == "graphssl")
        found[name] = seconds, case.accuracy(guesses)
    ours, right = found.pop("graphssl")
    ranked = sorted(found, key=found.get)
    good = [name for name in ranked if found[name][1] >= right - AS_GOOD]

    def timed(name):
        return f"{name}, {duration(found[name][0])}"

    fastest = timed(ranked[0]), f"{found[ranked[0]][1]:.1%}"
    rival = (timed(good[0]), f"{found[good[0]][0] / ours:.1f}x") if good else ("none", "")
    return title, f"{case.n:,}", duration(ours), f"{right:.1%}", *fastest, *rival


def _rows(jobs, cases, sizes):
    for title, make in cases.items():
        for n in sizes:
            yield _row(title, make(n), jobs)


SOCIAL = shapes.GRAPHS["social"]
MATRICES = shapes.GRAPHS | shapes.LABELS
NETWORKS = shapes.GRAPHS | {
    "string nodes": partial(SOCIAL, named=True),
    "multigraph": partial(SOCIAL, kind=nx.MultiGraph),
}


def on_matrices(sizes=(40, 4000, 40_000)):
    return table(HEADER, _rows(_on_matrix, MATRICES, sizes))


def on_networks(sizes=(40, 2000, 20_000)):
    return table(HEADER, _rows(_on_network, NETWORKS, sizes))


def on_files(sizes=(40, 20_000)):
    return table(HEADER, _rows(_on_files, shapes.GRAPHS, sizes))


def on_points(sizes=(40, 2000, 20_000)):
    return table(HEADER, _rows(_on_points, shapes.POINTS, sizes))
