"""The default's accuracy, with one set of defaults for all data."""

import csv
from collections import defaultdict
from functools import cache
from itertools import product
from unittest.mock import patch

import numpy as np
from sklearn import datasets

import graphssl
from benchmarks import inputs
from benchmarks.measure import table
from graphssl_plugins.propagation import sharpened

FIRST_SEED = 9000  # the defaults were chosen on draws below 1000
DRAWS = 20
GRAPHS = "cora citeseer pubmed polblogs email_eu_core lastfm_asia blogcatalog dblp_coauthor".split()  # noqa: SIM905
BUDGETS = {
    "3 per class": lambda y, seed: inputs.per_class(y, 3, seed),
    "2%": lambda y, seed: inputs.draw(y, max(round(0.02 * len(y)), 3 * (y.max() + 1)), seed),
    "1 to 20 per class": lambda y, seed: inputs.per_class(
        y, np.random.default_rng(seed).choice([1, 2, 5, 20], y.max() + 1), seed
    ),
    "20 per class": lambda y, seed: inputs.per_class(y, 20, seed),
    "10%": lambda y, seed: inputs.draw(y, len(y) // 10, seed),
    "50%": lambda y, seed: inputs.draw(y, len(y) // 2, seed),
}


@cache
def data_set(kind, name, unequal=False):
    """The graph, the classes and any points. `unequal` keeps from all to a tenth of each class."""
    if kind == "graph":
        X, y = inputs.largest_component(*inputs.real_graph(name))
    elif load := getattr(datasets, f"load_{name}", None):
        X, y = load(return_X_y=True)
    else:
        X, y = inputs.real_points(name)
    rng = np.random.default_rng(FIRST_SEED)
    shares = rng.permutation(np.geomspace(1, 0.1 if unequal else 1, y.max() + 1))
    kept = rng.random(len(y)) < shares[y]
    if kind == "points":
        return graphssl.from_points(X[kept]), y[kept].astype(int), X[kept]
    W, y = inputs.largest_component(*inputs.subset(X, y, kept))
    return graphssl.from_matrix(W), y, None


def draws(y, budget, count=DRAWS):
    """The labelled rows of each draw, and a mask of the nodes that are scored."""
    for seed in range(FIRST_SEED, FIRST_SEED + count):
        rows = BUDGETS[budget](y, seed)
        yield rows, (y >= 0) & (inputs.only(y, rows) < 0)


def predicted(graph, y, rows, **options):
    result = graphssl.classify(graph, inputs.only(y, rows), unlabeled=-1, **options)
    return np.array([*result.classes, -1])[result.columns], result


def calibration_error(confidence, right):
    bins = np.minimum(10 * confidence, 9).astype(int)
    return abs(np.bincount(bins, confidence - right)).sum() / len(right)


def beside_published_peers():
    header = "Data", "Labels", "graphssl", "Best peer", "Its accuracy", "Gain", "Calibration error"
    return table(header, _beside_published_peers()) if inputs.DATA else None


def _beside_published_peers():
    best = defaultdict(lambda: (0, ""))
    with open(inputs.DATA / "peers.tsv") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            key = row["kind"], row["data"], row["budget"]
            best[key] = max(best[key], (float(row["accuracy"]), row["peer"]))
    for kind in "graph", "points":
        means, errors = [], []
        for (_, name, budget), (theirs, peer) in (i for i in best.items() if i[0][0] == kind):
            graph, y, _ = data_set(kind, name)
            found, error = [], []
            for rows, scored in draws(y, budget):
                guess, result = predicted(graph, y, rows)
                found.append(100 * np.mean(right := (guess == y)[scored]))
                if budget == "2%":
                    error.append(calibration_error(result.confidence[scored], right))
            means.append((ours := np.mean(found), theirs))
            errors += error
            ece = f"{np.mean(error):.3f}" if error else ""
            yield name, budget, f"{ours:.1f}", peer, theirs, f"{ours - theirs:+.1f}", ece
        ours, theirs = np.mean(means, axis=0)
        figures = f"**{ours:.1f}**", "", f"{theirs:.1f}", f"{ours - theirs:+.1f}"
        yield f"**Mean, {kind}**", "", *figures, f"{np.mean(errors):.3f}"


def leaving_out():
    header = "Left out", "Best change on the other seven", "Accuracy with it", "With the defaults"
    return table(header, _leaving_out()) if inputs.DATA else None


def _leaving_out():
    """Scale one constant of `sharpened` at a time, and choose among those without one data set."""

    def accuracies():
        return [
            np.mean([
                100 * np.mean((predicted(graph, y, rows)[0] == y)[scored])
                for budget in ("3 per class", "2%")
                for rows, scored in draws(y, budget, 5)
            ])
            for graph, y, _ in (data_set("graph", name) for name in GRAPHS)
        ]  # fmt: skip

    found = {"none": accuracies()}
    for name, factor in product(("VOTES", "FADING", "ECHO", "WALK", "OWN", "SHARE"), (0.7, 1.4)):
        with patch.object(sharpened, name, factor * getattr(sharpened, name)):
            found[f"{name} x {factor}"] = accuracies()
    means = []
    for k, name in enumerate(GRAPHS):
        best = max(found, key=lambda change: np.delete(found[change], k).mean())
        means.append((found[best][k], found["none"][k]))
        yield name, best, *(f"{mean:.1f}" for mean in means[-1])
    yield "**Mean**", "", *(f"{mean:.1f}" for mean in np.mean(means, axis=0))


OTHER_CASES = [
    *[("graph", name, False, "3 per class") for name in ("football", "polbooks", "internet_as")],
    *[("graph", name, False, "10%") for name in ("football", "internet_as", "twitch_engb")],
    *[("graph", name, False, "50%") for name in ("cora", "pubmed", "blogcatalog", "lastfm_asia")],
    *[("graph", name, False, "1 to 20 per class") for name in ("citeseer", "email_eu_core")],
    *[("graph", name, True, "3 per class") for name in ("cora", "pubmed", "lastfm_asia")],
    *[("points", name, False, "3 per class") for name in ("digits", "wine", "breast_cancer")],
    *[("points", name, False, "2%") for name in ("news_pcmac", "sslbook_text", "sslbook_g241c")],
    *[("points", name, False, "1 to 20 per class") for name in ("usps", "coil20")],
    *[("points", name, True, "3 per class") for name in ("usps", "pendigits")],
    *[("points", name, False, share) for name in ("usps", "segment") for share in ("10%", "50%")],
]


def on_other_data():
    header = "Data", "Labels", "graphssl", "gl.poisson", "gl.wnll", "gl.laplace", "Gain on the best"
    return table(header, _on_other_data()) if inputs.DATA else None


def _on_other_data():
    import graphlearning as gl
    from scipy import sparse
    from sklearn.neighbors import NearestNeighbors

    means = []
    for kind, name, unequal, budget in OTHER_CASES:
        graph, y, X = data_set(kind, name, unequal)
        if X is None:
            W = sparse.csr_matrix(graph.weights, copy=True)
        else:
            metric = "cosine" if sparse.issparse(X) else "euclidean"
            distance, near = NearestNeighbors(n_neighbors=11, metric=metric).fit(X).kneighbors(X)
            W = gl.weightmatrix.knn(None, 10, knn_data=(near, distance + 1e-12))
        peers = (
            gl.ssl.poisson(W, solver="gradient_descent"),
            gl.ssl.laplace(W, reweighting="wnll"),
            gl.ssl.laplace(W),
        )
        found = []
        for rows, scored in draws(y, budget, 2 if y.max() > 100 else 5):
            guesses = predicted(graph, y, rows)[0], *(p.fit_predict(rows, y[rows]) for p in peers)
            found.append([100 * np.mean((guess == y)[scored]) for guess in guesses])
        ours, *theirs = mean = np.mean(found, axis=0)
        means.append([*mean, ours - max(theirs)])
        title = name + ", unequal classes" * unequal
        yield title, budget, *(f"{a:.1f}" for a in mean), f"{means[-1][-1]:+.1f}"
    *mean, gain = np.mean(means, axis=0)
    yield "**Mean**", "", *(f"{a:.1f}" for a in mean), f"{gain:+.1f}"
