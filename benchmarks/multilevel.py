"""The multilevel solver and clustering."""

import warnings
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import splu

import graphssl
from benchmarks import inputs
from benchmarks.measure import duration, race, table

MESHES = {
    "2-d neighbours": inputs.mesh,
    "3-d neighbours": partial(inputs.mesh, dimensions=3),
    "image": inputs.image,
}
TOLERANCE = 1e-8  # of the peers' residuals


def connected(W, y):
    """The largest component, since the peers' systems are singular on the others."""
    part = connected_components(W)[1]
    rows = np.flatnonzero(part == np.bincount(part).argmax())
    return W[rows][:, rows], y[rows]


def by_splu(A, B):
    options = {"SymmetricMode": True}
    return splu(A.T, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options=options).solve(B)


def by_pyamg(A, B):
    import pyamg

    solver = pyamg.smoothed_aggregation_solver(sparse.csr_matrix(A))
    return np.transpose([solver.solve(b, tol=TOLERANCE, accel="cg", maxiter=300) for b in B.T])


def by_approx_chol(A, B):
    import approx_chol
    from scipy.sparse.linalg import cg

    M = approx_chol.factorize(A)
    return np.transpose([cg(A, b, rtol=TOLERANCE, M=M)[0] for b in B.T])


def through(peer, rule, W, given):
    """A rule's labels through a general solver. Poisson's system has one node held at 0."""
    labelled, d = given >= 0, W.sum(axis=1)
    Y = (given[:, None] == np.arange(given.max() + 1)).astype(float)
    free = np.flatnonzero(~labelled) if rule == "harmonic" else np.arange(1, len(d))
    B = W @ Y if rule == "harmonic" else (Y - Y[labelled].mean(axis=0)) * labelled[:, None]
    F = Y * (rule == "harmonic")
    F[free] = peer(
        (sparse.diags_array(d, format="csr") - W)[free][:, free], np.asfortranarray(B[free])
    )
    return (F if rule == "harmonic" else F - d @ F / d.sum()).argmax(axis=1)


def by_graphlearning(rule, W, given):
    from graphlearning import ssl

    rows = np.flatnonzero(given >= 0)
    model = ssl.laplace if rule == "harmonic" else ssl.poisson
    return model(sparse.csr_matrix(W)).fit_predict(rows, given[rows])


def meshes():
    header = "Graph", "Nodes", "Rule", "graphssl", "Steps", "splu", "PyAMG", "approx-chol"
    return table((*header, "Over the fastest", "Over GraphLearning"), _meshes())


def _meshes():
    for n in 100_000, 1_000_000:
        for name, make in MESHES.items():
            W, y = connected(*make(n, 10, seed=1))
            given = inputs.only(y, inputs.draw(y, 50))
            for rule in "harmonic", "poisson":
                ours = partial(graphssl.classify, W, given, unlabeled=-1, rule=rule)
                # splu fills in without bound in three dimensions.
                peers = [by_splu] * (not name.startswith("3")) + [by_pyamg, by_approx_chol]
                jobs = [partial(through, peer, rule, W, given) for peer in peers]
                jobs += [partial(by_graphlearning, rule, W, given)] * (n == 100_000)
                (seconds, *theirs), (result, *_) = race(ours, *jobs, rounds=3, patience=3, least=1)
                extra = f"{theirs.pop() / seconds:.0f}x" if n == 100_000 else ""
                times = [""] * (3 - len(peers)) + [duration(t) for t in theirs]
                ratio = f"{min(theirs) / seconds:.1f}x"
                yield (
                    name,
                    f"{n:,}",
                    rule,
                    duration(seconds),
                    result.report.iterations,
                    *times,
                    ratio,
                    extra,
                )


def social_choice():
    header = "Graph", "Rule", "auto", "iterative", "Multilevel()", "Hierarchy's complexity"
    return table(header, _social_choice())


def _social_choice():
    graphs = {"social, 100,000 nodes": inputs.social(100_000, 10, seed=1)}
    for name in ("pubmed", "dblp_coauthor", "lastfm_asia", "tolokers") if inputs.DATA else ():
        graphs[name] = inputs.real_graph(name)
    for name, (W, y) in graphs.items():
        given = inputs.only(y, inputs.draw(y, len(y) // 100))
        complexity = graphssl.coarsen(W, interpolation="smoothed").complexity
        for rule in "centred", "poisson":
            solve = partial(graphssl.classify, W, given, unlabeled=-1, rule=rule)
            solvers = "auto", "iterative", graphssl.Multilevel()
            times, _ = race(*(partial(solve, solver=solver) for solver in solvers), rounds=7)
            yield name, rule, *map(duration, times), f"{complexity:.2f}"


def single_pass():
    import matplotlib.pyplot as plt

    problems = {"Mesh, 100,000 nodes": inputs.mesh(100_000, 10, seed=1)}
    if inputs.DATA:
        X, y = inputs.real_points("usps")
        problems["USPS"] = graphssl.from_points(X, weighting="lnp").undirected.weights, y
    figure = plt.figure(figsize=(9, 3.6), layout="constrained")
    rows = []
    for k, (name, (W, y)) in enumerate(problems.items()):
        given = inputs.only(y, inputs.draw(y, len(y) // 100))
        point = partial(time_and_agreement, graphssl.from_matrix(W), given)
        plot = figure.add_subplot(1, len(problems), k + 1, title=name, xlabel="seconds")
        for levels in 1, 2, 3, 4:
            solvers = [graphssl.Multilevel(levels, exact=False, sweeps=s) for s in (0, 2, 8, 32)]
            points = [point("centred", solver) for solver in solvers]
            plot.plot(*zip(*points, strict=True), "o-", label=f"levels={levels}")
        plot.plot(*point("centred", "auto"), "k*", markersize=12, label="exact")
        plot.set(ylabel="agreement with the exact labels (%)", xlim=(0, None))
        for rule in "centred", "consistency", "harmonic", "poisson":
            seconds, share = point(rule, graphssl.Multilevel(exact=False))
            exact = duration(point(rule, "auto")[0])
            rows.append((name, rule, f"{share:.1f}%", duration(seconds), exact))
    plot.legend(loc="lower left")
    figure.suptitle("The single pass with the default rule. Each line has 0, 2, 8 and 32 sweeps")
    figure.savefig(Path(__file__).parent.parent / "docs" / "single_pass.png", dpi=110)
    return table(("Graph", "Rule", "Agreement at defaults", "Single pass", "Exact solve"), rows)


def time_and_agreement(graph, given, rule, solver):
    solve = partial(graphssl.classify, graph, given, unlabeled=-1, rule=rule)
    (seconds,), (result,) = race(partial(solve, solver=solver), rounds=3)
    return seconds, 100 * np.mean(result.columns == solve().columns)


def clustering():
    header = "Graph", "graphssl", "scikit-learn's fastest", "Speed-up", "Adjusted Rand", "Theirs"
    return table(header, _clustering())


def _clustering():
    from sklearn.cluster import spectral_clustering
    from sklearn.metrics import adjusted_rand_score

    graphs = {}
    for name, (X, y) in [
        *([("USPS", inputs.real_points("usps"))] if inputs.DATA else []),
        ("100,000 points in overlapping blobs", inputs.blobs(100_000, seed=1)),
    ]:
        graphs[name] = graphssl.from_points(X, weighting="binary").undirected.weights, y
    graphs["social, 100,000 nodes"] = connected(*inputs.social(100_000, 10, seed=1))
    for name, (W, y) in graphs.items():
        # On the large graphs the other eigensolvers take minutes.
        solvers = ["lobpcg"] if "social" in name else ["amg"]
        solvers += ["lobpcg", "arpack"] * (len(y) < 20_000)
        settings = [(s, a) for s in solvers for a in ("kmeans", "cluster_qr")]
        peer = partial(
            spectral_clustering, sparse.csr_matrix(W).copy(), n_clusters=10, random_state=0
        )
        jobs = [partial(peer, eigen_solver=s, assign_labels=a) for s, a in settings]
        with warnings.catch_warnings(action="ignore"):
            times, found = race(
                lambda W=W: graphssl.cluster(W, 10).columns, *jobs, patience=3, least=4
            )
        best = 1 + int(np.argmin(times[1:]))
        scores = [f"{adjusted_rand_score(y, found[k]):.3f}" for k in (0, best)]
        fastest = f"{duration(times[best])} ({', '.join(settings[best - 1])})"
        yield name, duration(times[0]), fastest, f"{times[best] / times[0]:.1f}x", *scores
