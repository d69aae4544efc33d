"""What the default rule costs, and what its suggestions gain."""

import warnings

import numpy as np
from scipy import sparse

import graphssl
from benchmarks import inputs, protocol
from benchmarks.accuracy import FIRST_SEED, GRAPHS, data_set, predicted
from benchmarks.measure import best, duration, in_new_process, race, reset_peak, resident, table

SETS = {
    "graph": " ".join(GRAPHS),
    "points": "usps optdigits pendigits coil20 segment sslbook_digit1 pbmc700_pca",
}


TIMED = (
    "cora pubmed amazon_computers tolokers fb100_cornell_year internet_as walmart_trips com_dblp"
)


def cost():
    header = "Graph", "Nodes", "Classes", "graphssl", "DiffusionClassifier", "Ours over its"
    return table(header, map(_cost, TIMED.split())) if inputs.DATA else None


def _cost(name):
    from sknetwork.classification import DiffusionClassifier

    data = protocol.data_set(name)
    given = inputs.only(data.y, protocol.labelled_rows(data.y, "2%", 0))
    M = sparse.csr_matrix(data.W)
    (ours, theirs), _ = race(
        lambda: graphssl.classify(data.W, given, unlabeled=-1).confidence,
        lambda: DiffusionClassifier().fit_predict(M, given),
        rounds=3,
    )
    times = duration(ours), duration(theirs), f"{ours / theirs:.2f}"
    return name, f"{len(data):,}", data.classes, *times


def memory():
    header = "Nodes", "Classes", "Time", "Peak of the whole process"
    return table(header, (in_new_process(_memory, n, 100) for n in (100_000, 1_000_000)))


def _memory(n, c):
    warnings.simplefilter("ignore", graphssl.UnreachedWarning)
    W, y = inputs.social(n, c)
    given = inputs.only(y, inputs.draw(y, n // 100))
    reset_peak()
    seconds, _ = best(lambda: graphssl.classify(W, given, unlabeled=-1).confidence, warm=False)
    return f"{n:,}", c, duration(seconds), f"{resident('VmHWM') / 1e9:.2f} GB"


def suggestions():
    header = (
        "Data",
        "From none: random",
        "suggest",
        "From one a class: random",
        "suggest",
        "gl's V-optimal",
    )
    return table(header, _suggestions()) if inputs.DATA else None


def _suggestions():
    means = []
    for kind, name in ((kind, name) for kind, names in SETS.items() for name in names.split()):
        graph, y, _ = data_set(kind, name)
        c, found, active = y.max() + 1, [], _active_learner(graph)
        for seed in range(FIRST_SEED, FIRST_SEED + 10):
            first = inputs.per_class(y, 1, seed)
            anywhere = np.random.default_rng(seed).permutation(len(y))
            picks = (
                anywhere[: 5 * c],
                _suggested(graph, y, first[:0]) if not found else None,  # it has no chance in it
                np.concatenate([first, anywhere[~np.isin(anywhere, first)][: 4 * c]]),
                _suggested(graph, y, first),
                active(first, 4 * c),
            )
            found.append([np.nan if rows is None else _accuracy(graph, y, rows) for rows in picks])
        means.append(np.nanmean(found, axis=0))
        yield name, *(f"{mean:.1f}" for mean in means[-1])
    yield "**Mean**", *(f"{mean:.1f}" for mean in np.mean(means, axis=0))


def _accuracy(graph, y, rows):
    return 100 * np.mean(
        np.delete(predicted(graph, y, rows)[0] == y, [*rows, *np.flatnonzero(y < 0)])
    )


def _suggested(graph, y, rows):
    """Ask twice, for half of what is left of 5 labels a class each time."""
    total = 5 * (y.max() + 1)
    for size in (total + len(rows)) // 2, total:
        more = graphssl.suggest(graph, inputs.only(y, rows), size - len(rows), unlabeled=-1)
        rows = np.append(rows, more)
    return rows


def _active_learner(graph):
    """GraphLearning's V-optimal choice, one node at a time, on 50 eigenvectors."""
    import graphlearning as gl

    values, V = gl.graph(sparse.csr_matrix(graph.undirected.weights)).eigen_decomp(
        "normalized", k=50
    )

    def choose(rows, count):
        criterion = gl.active_learning.var_opt(np.diag(1 / (abs(values) + 1e-3)), V.copy())
        criterion.update(rows, None)
        for _ in range(count):
            free = np.setdiff1d(np.arange(len(V)), rows)
            rows = np.append(rows, free[criterion.compute(None, free).argmax()])
            criterion.update(rows[-1:], None)
        return rows

    return choose
