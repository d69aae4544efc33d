"""The default on graphs with several kinds of node, of which only one kind has classes."""

import contextlib
import io

import numpy as np
from scipy import sparse

import graphssl
from benchmarks import inputs, protocol, suite
from benchmarks.measure import table
from training.sources import sources

NAMES = "hetero_acm", "hetero_aminer", "hetero_imdb", "bipartite_senate_bills", "walmart_trips"
BUDGETS = "3 per class", "2%", "20%"
QUADRATIC = 100_000  # nodes, beyond which scikit-network's nearest neighbours take minutes a draw
SWEEPS = 100  # of its label propagation, which otherwise has no limit


def beside_peers():
    header = "Data", "Labels", "graphssl", "Best of scikit-network", "Poisson", "Gain on the best"
    return table(header, _rows()) if sources() else None


def _rows():
    for name in NAMES:
        data = protocol.data_set(name)
        methods = _methods(name, data.W, data.y)
        for budget in BUDGETS:
            found = {key: _accuracy(method, data.y, budget) for key, method in methods.items()}
            ours, poisson = found.pop("graphssl"), found.pop("Poisson")
            best = max(found, key=found.get)
            figures = f"{ours:.1f}", f"{found[best]:.1f} ({best})", f"{poisson:.1f}"
            yield name, budget, *figures, f"{ours - max(poisson, found[best]):+.1f}"


def _methods(name, W, y):
    """By name, functions from the labelled rows to every node's class."""
    from graphlearning import ssl
    from sknetwork import classification

    M = sparse.csr_matrix(W, dtype=float)
    default = suite.predictor(graphssl.from_matrix(W), y, suite.unseen(name))

    def poisson(rows):
        with contextlib.redirect_stdout(io.StringIO()):
            return ssl.poisson(M).fit_predict(rows, y[rows])

    def by_sknetwork(model):
        return lambda rows: model.fit_predict(M, inputs.only(y, rows))

    methods = {
        "graphssl": lambda rows: default(rows)[0],
        "Poisson": poisson,
        "diffusion": by_sknetwork(classification.DiffusionClassifier()),
        "PageRank": by_sknetwork(classification.PageRankClassifier()),
        "propagation": by_sknetwork(classification.Propagation(n_iter=SWEEPS)),
    }
    if len(y) <= QUADRATIC:
        methods["neighbours"] = by_sknetwork(classification.NNClassifier())
    return methods


def _accuracy(method, y, budget):
    right = []
    for seed in range(protocol.DRAWS):
        rows = protocol.labelled_rows(y, budget, seed)
        scored = (y >= 0) & (inputs.only(y, rows) < 0)
        right.append(np.mean(method(rows)[scored] == y[scored]))
    return 100 * np.mean(right)
