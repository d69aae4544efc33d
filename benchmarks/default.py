"""What the default rule costs, and what its suggestions gain."""

from functools import partial

import numpy as np
from scipy import sparse

import graphssl
from benchmarks import inputs
from benchmarks.accuracy import FIRST_SEED, GRAPHS, data_set, predicted
from benchmarks.measure import duration, race, table

SETS = {
    "graph": " ".join(GRAPHS),
    "points": "usps optdigits pendigits coil20 segment sslbook_digit1 pbmc700_pca",
}


def cost():
    header = (
        "Graph",
        "Nodes",
        "Labels",
        "auto",
        "Over consistency",
        "With confidence",
        "gl.poisson",
        "Speed-up",
    )
    return table(header, _cost())


def _cost():
    import graphlearning

    graphs = {make.__name__: make(100_000, 10, 3) for make in (inputs.social, inputs.mesh)}
    for name in ("cora", "blogcatalog", "pubmed", "dblp_coauthor") if inputs.DATA else ():
        graphs[name] = inputs.real_graph(name)
    for name, graph in graphs.items():
        W, y = inputs.largest_component(*graph)
        for rows in inputs.per_class(y, 3), inputs.draw(y, len(y) // 50):
            run, M = (
                partial(graphssl.classify, W, inputs.only(y, rows), unlabeled=-1),
                sparse.csr_matrix(W),
            )
            (ours, plain, sure, theirs), _ = race(
                run,
                partial(run, rule="consistency"),
                lambda run=run: run().confidence,
                lambda M=M, y=y, rows=rows: graphlearning.ssl.poisson(M).fit_predict(rows, y[rows]),
                least=1,
                patience=3,
            )
            times = duration(ours), f"{ours / plain:.1f}x", duration(sure), duration(theirs)
            yield name, f"{len(y):,}", f"{len(rows):,}", *times, f"{theirs / ours:.1f}x"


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
