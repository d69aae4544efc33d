"""The default's accuracy, with one set of defaults for all data."""

import csv
from collections import defaultdict
from functools import cache

import numpy as np

import graphssl
from benchmarks import inputs
from benchmarks.measure import table
from benchmarks.protocol import calibration_error

FIRST_SEED = 9000  # no choice was made on these draws
DRAWS = 20
GRAPHS = "cora citeseer pubmed polblogs email_eu_core lastfm_asia blogcatalog dblp_coauthor".split()  # noqa: SIM905
BUDGETS = {
    "3 per class": lambda y, seed: inputs.per_class(y, 3, seed),
    "2%": lambda y, seed: inputs.draw(y, max(round(0.02 * len(y)), 3 * (y.max() + 1)), seed),
}


@cache
def data_set(kind, name):
    """The graph, the classes and any points."""
    if kind == "points":
        X, y = inputs.real_points(name)
        return graphssl.from_points(X), y.astype(int), X
    W, y = inputs.largest_component(*inputs.real_graph(name))
    return graphssl.from_matrix(W), y, None


def draws(y, budget, count=DRAWS):
    """The labelled rows of each draw, and a mask of the nodes that are scored."""
    for seed in range(FIRST_SEED, FIRST_SEED + count):
        rows = BUDGETS[budget](y, seed)
        yield rows, (y >= 0) & (inputs.only(y, rows) < 0)


def predicted(graph, y, rows, **options):
    result = graphssl.classify(graph, inputs.only(y, rows), unlabeled=-1, **options)
    return np.array([*result.classes, -1])[result.columns], result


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
