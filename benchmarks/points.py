"""From points: LNP weights, neighbours, and the whole way to labels."""

import time
from functools import partial

import numpy as np
import quadprog

import graphssl
from benchmarks import inputs
from benchmarks.measure import duration, in_new_process, race, resident, table
from graphssl.construction.points.exact import exact_nearest


def quadprog_loop(X, neighbours):
    k = neighbours.shape[1]
    ridge, zero = 1e-3 * np.eye(k), np.zeros(k)
    constraints, bounds = np.hstack([np.ones((k, 1)), np.eye(k)]), np.eye(1, k + 1)[0]
    weights = np.empty(neighbours.shape)
    for i, around in enumerate(neighbours):
        Z = X[around].astype(float) - X[i]
        G = Z @ Z.T
        weights[i] = quadprog.solve_qp(G / (G.trace() or 1) + ridge, zero, constraints, bounds, 1)[
            0
        ]
    return weights


def point_sets(*shapes):
    if inputs.DATA:
        yield "USPS", *inputs.real_points("usps")
    for n, d in shapes:
        yield f"{n:,} x {d}", *inputs.clusters(n, d, seed=1)


def lnp_weights():
    header = "Points", "k", "graphssl", "A loop over quadprog", "Speed-up", "Largest difference"
    return table(header, _lnp_weights())


def _lnp_weights():
    lnp = graphssl.available()["weighting"]["lnp"]
    for name, X, _ in point_sets((20_000, 64)):
        for k in 10, 30:
            seen = []
            graphssl.from_points(X, k, weighting=lambda e, seen=seen: seen.append(e) or e.weight)
            loop = partial(quadprog_loop, X, seen[0].target.reshape(-1, k))
            (ours, theirs), (w, v) = race(partial(lnp, seen[0]), loop, rounds=9)
            times = duration(ours), duration(theirs), f"{theirs / ours:.1f}x"
            yield name, k, *times, f"{abs(w - v.ravel()).max():.0e}"


def neighbours():
    return table(("Points", "graphssl", "faiss, flat index", "Speed-up"), _neighbours())


def _neighbours():
    import faiss

    def flat(X):
        index = faiss.IndexFlatL2(X.shape[1])
        index.add(X)
        return index.search(X, 11)

    for name, X, _ in point_sets((100_000, 64)):
        X = X.astype(np.float32)
        (ours, theirs), _ = race(partial(exact_nearest, X, None, 10), partial(flat, X), rounds=9)
        yield name, duration(ours), duration(theirs), f"{theirs / ours:.1f}x"


def points_to_labels():
    header = "Points", "graphssl", "LabelSpreading", "Speed-up", "Accuracy", "LabelSpreading's"
    return table(header, _points_to_labels()) if inputs.DATA else None


def _points_to_labels():
    from sklearn.semi_supervised import LabelSpreading

    def ours(X, given):
        result = graphssl.classify(graphssl.from_points(X), given, unlabeled=-1)
        assert len(result.confidence) == len(X)
        return np.array([*result.classes, -1])[result.columns]

    def theirs(X, given):
        return LabelSpreading(kernel="knn", n_jobs=-1).fit(X, given).transduction_

    for name in "coil20", "segment", "optdigits", "usps", "pendigits", "letter":
        X, y = inputs.real_points(name)
        given = inputs.only(y, inputs.draw(y, 100))
        times, answers = race(partial(ours, X, given), partial(theirs, X, given), rounds=9)
        right = [f"{np.mean((answer == y)[given < 0]):.1%}" for answer in answers]
        title = "{}, {:,} x {}".format(name, *X.shape)
        yield title, *map(duration, times), f"{times[1] / times[0]:.1f}x", *right


def large_points():
    header = "Points", "Graph", "Time", "Peak memory of the process", "Recall", "Accuracy"
    jobs = [(_approximate, 1_000_000)] + [(_complete,)] * bool(inputs.DATA)
    return table(header, (in_new_process(*job) for job in jobs))


def _timed(X, y, labels, build, **rule):
    given = inputs.only(y, inputs.draw(y, labels))
    started = time.perf_counter()
    graph = graphssl.from_points(X, **build)
    result = graphssl.classify(graph, given, unlabeled=-1, **rule)
    cost = duration(time.perf_counter() - started), f"{resident('VmHWM') / 1e9:.1f} GB"
    return graph, cost, f"{np.mean((result.columns == y)[given < 0]):.1%}"


def _approximate(n):
    X, y = inputs.clusters(n, 64, seed=1)
    graph, cost, accuracy = _timed(X, y, 1000, {})
    sample = np.random.default_rng(7).choice(n, 2000, replace=False)  # not the one that tuned it
    true = exact_nearest(X, X[sample], 11)[0][:, 1:]
    found = graph.fitted.links.target.reshape(n, 10)[sample]
    recall = (true[:, :, None] == found[:, None, :]).sum() / true.size
    return (
        f"{n:,} x 64",
        f"k = 10, {graph.fitted.neighbourhood.search.method}",
        *cost,
        f"{recall:.3f}",
        accuracy,
    )


def _complete():
    X, y = inputs.real_points("usps")
    build = {"k": None, "weighting": "gaussian", "sigma": 1.25}
    _, cost, accuracy = _timed(2 * X - 1, y, 100, build, rule="consistency", alpha=0.95)
    return "USPS", "complete Gaussian", *cost, "", accuracy
