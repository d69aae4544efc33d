"""What setting up once saves, and the rules that are built on it beside their peers."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import sparse

import graphssl
from benchmarks import inputs
from benchmarks.measure import duration, race, table

TAGS = 8


def tags():
    """Eight tags in one call, and the same eight questions in a call each."""

    def rows():
        for name, make in ("mesh", inputs.mesh), ("image", inputs.image):
            W, y = make(150_000, TAGS)
            graph = graphssl.from_matrix(W)
            given = {int(row): int(y[row]) for row in inputs.draw(y, 150)}
            for rule in "auto", "harmonic", "poisson":

                def together(graph=graph, given=given, rule=rule):
                    return graphssl.tag(graph, given, rule=rule).present

                def apart(graph=graph, given=given, rule=rule):
                    asked = ({v: c == tag for v, c in given.items()} for tag in range(TAGS))
                    answers = [graphssl.classify(graph, labels, rule=rule) for labels in asked]
                    return np.stack([answer.columns == 1 for answer in answers], axis=1)

                (one, eight), found = race(together, apart, rounds=3)
                same = f"{np.mean(found[0] == found[1]):.3%}"
                yield name, f"`{rule}`", duration(one), duration(eight), f"{one / eight:.2f}", same

    return table(("Graph", "Rule", "`tag`", "Eight calls", "Ratio", "Same tags"), rows())


def _real_graphs():
    X, y = inputs.real_points("usps")
    yield "USPS", graphssl.from_points(X).undirected.weights.copy(), y
    yield "pubmed", *inputs.real_graph("pubmed")
    yield "lastfm_asia", *inputs.real_graph("lastfm_asia")


def _ours(W, y, rows, rule, **options):
    return graphssl.classify(W, inputs.only(y, rows), unlabeled=-1, rule=rule, **options)


def _accuracy(found, y, rows):
    return np.delete(found == y, rows).mean()


def beside_graphlearning():
    """The mean time and accuracy over five draws of 5 labels a class."""
    if inputs.DATA is None:
        return None
    import graphlearning as gl

    def peer(W, y, rows, rule):
        W = sparse.csr_matrix(W)
        if rule == "wnll":
            return gl.ssl.laplace(W, reweighting="wnll").fit_predict(rows, y[rows])
        return gl.ssl.poisson_mbo(W, gl.utils.class_priors(y[rows])).fit_predict(rows, y[rows])

    def lines():
        for name, W, y in _real_graphs():
            draws = [inputs.per_class(y, 5, seed) for seed in range(5)]
            for rule in "wnll", "mbo":
                times, right = [], []
                for rows in draws:
                    jobs = partial(_ours, W, y, rows, rule), partial(peer, W, y, rows, rule)
                    seconds, (ours, theirs) = race(*jobs, rounds=3, patience=1, least=1)
                    times.append(seconds)
                    right.append([_accuracy(found, y, rows) for found in (ours.columns, theirs)])
                ours, theirs = np.mean(times, axis=0)
                shown = (f"{accuracy:.1%}" for accuracy in np.mean(right, axis=0))
                speed = duration(ours), duration(theirs), f"{theirs / ours:.1f}x"
                yield name, f"`{rule}`", *speed, *shown

    header = "Graph", "Rule", "graphssl", "GraphLearning", "Speed-up", "Accuracy", "Theirs"
    return table(header, lines())


def beside_igraph():
    """igraph's graph is built beforehand, and it is called once for each class."""
    if inputs.DATA is None:
        return None
    import igraph

    def peer(G, y, rows):
        resets = (rows[y[rows] == k].tolist() for k in range(y[rows].max() + 1))
        return np.transpose([G.personalized_pagerank(reset_vertices=reset) for reset in resets])

    def lines():
        for name, classes in ("com_dblp", None), ("com_dblp", 1), ("walmart_trips", None):
            W, y = inputs.large_graph(name)
            G = igraph.Graph(len(y), np.transpose(sparse.triu(W).nonzero()))
            rows = inputs.draw(y, (y >= 0).sum() // 50)
            rows = rows if classes is None else rows[y[rows] < classes]
            jobs = partial(_ours, W, y, rows, "pagerank"), partial(peer, G, y, rows)
            (ours, theirs), (result, scores) = race(*jobs, rounds=3)
            same = (result.columns == scores.argmax(axis=1))[result.reached].mean()
            speed = duration(ours), duration(theirs), f"{theirs / ours:.1f}x"
            gap = abs(result.scores - scores).max()
            yield name, len(result.classes), *speed, f"{same:.2%}", f"{gap:.0e}"

    header = "Graph", "Classes", "graphssl", "igraph", "Speed-up", "Same class", "Largest gap"
    return table(header, lines())


@dataclass(frozen=True)
class Unprepared:
    """Stands in for `solve` and its prepared systems, and starts from nothing for every solve."""

    graph: graphssl.AffinityGraph
    fixed: np.ndarray = None

    def prepare(self, *, fixed):
        return replace(self, fixed=fixed)

    def reweighted(self, weights):
        W = self.graph.weights
        W = sparse.csr_array((weights, W.indices, W.indptr), shape=W.shape)
        return replace(self, graph=graphssl.from_matrix(W))

    def solve(self, B, start=None):
        found = []

        def one_solve(graph, seeds, solve):
            found.append(solve(B, fixed=self.fixed))
            return seeds.Y

        graphssl.classify(self.graph, {0: "any"}, rule=one_solve)
        return found[0]

    def improve(self, B, start):
        return self.solve(B).values

    def finish(self, converged):
        pass


def p_laplace():
    if inputs.DATA is None:
        return None
    rule = graphssl.available()["propagation"]["p_laplace"]

    def unprepared(graph, seeds, solve):
        return rule(graph, seeds, Unprepared(graph))

    def lines():
        graphs = [*_real_graphs(), ("cora", *inputs.real_graph("cora"))]
        for name, W, y in *graphs, ("mesh of 50,000", *inputs.mesh(50_000, 3)):
            rows = inputs.per_class(y, 5)
            jobs = (partial(_ours, W, y, rows, choice) for choice in (rule, unprepared))
            (ours, theirs), (first, second) = race(*jobs, rounds=3)
            gap = abs(first.scores - second.scores).max()
            yield name, duration(ours), duration(theirs), f"{theirs / ours:.1f}x", f"{gap:.0e}"

    return table(("Graph", "Prepared", "From nothing", "Speed-up", "Largest gap"), lines())
