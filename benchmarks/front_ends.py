"""The command, the NetworkX backend, the estimator and a picture."""

import subprocess
import sys
import tempfile
from functools import partial
from io import BytesIO
from pathlib import Path

import networkx as nx
import numpy as np
from networkx.algorithms import node_classification
from scipy import sparse

import graphssl
from benchmarks import inputs, protocol
from benchmarks.measure import duration, race, table

COMMAND = "-m graphssl classify edges.csv --labels labels.csv -o ours.csv".split()  # noqa: SIM905
SCRIPT = """
import csv, networkx as nx
G = nx.Graph()
with open("edges.csv") as file:
    rows = csv.reader(file)
    weighted = len(next(rows)) == 3
    G.add_edges_from((u, v, {"weight": float(w)}) for u, v, w in rows) if weighted else G.add_edges_from(rows)
with open("labels.csv") as file:
    nx.set_node_attributes(G, dict(csv.reader(file)), "label")
with open("theirs.csv", "w", newline="") as file:
    csv.writer(file).writerows(zip(G, nx.node_classification.local_and_global_consistency(G)))
"""  # noqa: E501


def front_ends():
    return (
        table(("Job", "graphssl", "Beside", "Its time", "Ratio"), _doors()) if inputs.DATA else None
    )


def _row(job, ours, peer, theirs, **options):
    (ours, theirs), _ = race(ours, theirs, **options)
    return job, duration(ours), peer, duration(theirs), f"{theirs / ours:.2f}x"


def _doors():
    data, rows, _ = protocol.timed_case("fb100_cornell_year")
    W, y = data.W, data.y
    rng = np.random.default_rng(4)
    edges = rng.permutation(np.transpose(sparse.triu(W).nonzero())).tolist()
    with tempfile.TemporaryDirectory() as folder:
        run = partial(subprocess.run, cwd=folder, check=True, capture_output=True)
        for title, name, weights in ("integers", "{}", ""), ("names, weights", "user{}", ",{:.3f}"):
            line = f"{name},{name}{weights}\n"
            lines = (
                line.format(u, v, w)
                for (u, v), w in zip(edges, 1 + rng.random(len(edges)), strict=True)
            )
            Path(folder, "edges.csv").write_text(
                "source,target" + ",weight" * bool(weights) + "\n" + "".join(lines)
            )
            Path(folder, "labels.csv").write_text(
                "".join(f"{name.format(i)},c{y[i]}\n" for i in rows)
            )
            ours, theirs = (partial(run, [sys.executable, *a]) for a in (COMMAND, ["-c", SCRIPT]))
            yield _row(f"File to file, {title}", ours, "a NetworkX script", theirs)

    G = nx.empty_graph(len(y))
    G.add_edges_from(edges)
    nx.set_node_attributes(G, {int(i): int(y[i]) for i in rows}, "label")
    for name in node_classification.__all__:
        theirs = partial(getattr(node_classification, name), G)
        yield _row(f"Backend, `{name}`", partial(theirs, backend="graphssl"), "NetworkX", theirs)

    for n in 1000, 20_000:
        X, y = inputs.clusters(n, 32, seed=4)
        given = inputs.only(y, inputs.draw(y, n // 50))
        yield _row(
            f"`GraphClassifier.fit`, {n:,} points",
            partial(graphssl.sklearn.GraphClassifier().fit, X, given),
            "the core",
            lambda X=X, given=given: graphssl.classify(
                graphssl.from_points(X), given, unlabeled=-1
            ),
            rounds=9,
        )

    W, y = inputs.social(20_000, 5, seed=4)
    result = graphssl.classify(W, inputs.only(y, inputs.draw(y, 200)), unlabeled=-1)
    (seconds,), _ = race(lambda: graphssl.plot.result(result).figure.savefig(BytesIO()), rounds=2)
    yield "`plot.result` to PNG, 20,000 nodes", duration(seconds), "", "", ""
