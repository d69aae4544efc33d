"""Every public function and built-in plugin, on awkward inputs, at one size and at ten times it."""

import copy
import tempfile
import tracemalloc
from dataclasses import dataclass, field
from functools import cached_property, partial
from io import BytesIO
from itertools import product
from pathlib import Path

import numpy as np
from scipy import sparse

import graphssl
from benchmarks import shapes
from benchmarks.measure import best, duration, table
from benchmarks.rivals import RIVALS
from graphssl import calculus, files, walks

TINY = 40  # nodes
PLUGINS = graphssl.available()
NEED_FEATURES = ("logistic",)


class Kit:
    """A case, with what the jobs start from. None of this is timed."""

    def __init__(self, case, folder):
        self.case, self.folder, self.M = case, Path(folder), case.matrix
        self.labels = dict(zip(case.rows.tolist(), case.y[case.rows].tolist(), strict=True))
        self.f = np.random.default_rng(0).random(case.n)
        self.pairs = [(0, case.n // 2), (1, case.n - 1)]

    @cached_property
    def words(self):
        return shapes.words(self.case.y, 0)

    @cached_property
    def solved(self):
        points = self.M.shape[1] != self.case.n
        return graphssl.classify(graphssl.from_points(self.M) if points else self.M, self.labels)

    @cached_property
    def calibrated(self):
        result = copy.copy(self.solved)
        assert len(result.confidence) == self.case.n
        return result

    @cached_property
    def edge_file(self):
        edges = np.transpose(sparse.triu(self.M).nonzero())
        np.savetxt(path := self.folder / "edges.csv", edges, "n%d,n%d")
        return path

    @cached_property
    def label_file(self):
        rows = np.column_stack([np.arange(self.case.n), self.case.y])
        np.savetxt(
            path := self.folder / "labels.csv", rows, "n%d,c%d", header="id,label", comments=""
        )
        return path

    @cached_property
    def point_file(self):
        if sparse.issparse(self.M):
            sparse.save_npz(path := self.folder / "points.npz", self.M)
        else:
            np.savetxt(path := self.folder / "points.csv", self.M, "%.4f", ",")
        return path


def _drawn(result):
    from matplotlib import pyplot

    graphssl.plot.result(result).figure.savefig(BytesIO())
    pyplot.close()


def _rule(name, kit):
    features = kit.words if name in NEED_FEATURES else None
    return graphssl.classify(kit.M, kit.labels, rule=name, features=features)


ON_GRAPHS = {
    "from_matrix": lambda k: graphssl.from_matrix(k.M),
    "from_networkx": lambda k: graphssl.from_networkx(k.case.network),
    **{
        f"weighting {name}": lambda k, name=name: graphssl.from_networkx(
            k.case.network, weighting=name
        )
        for name in ("jaccard", "adamic_adar")
    },
    "to_networkx": lambda k: k.solved.graph.to_networkx(),
    **{f"rule {name}": partial(_rule, name) for name in PLUGINS["propagation"]},
    "rule auto, features": lambda k: graphssl.classify(k.M, k.labels, features=k.words),
    "rule auto, priors": lambda k: graphssl.classify(k.M, k.labels, priors=np.bincount(k.case.y)),
    "Multilevel": lambda k: graphssl.classify(k.M, k.labels, solver=graphssl.Multilevel()),
    "Multilevel, single pass": lambda k: graphssl.classify(
        k.M, k.labels, rule="centred", solver=graphssl.Multilevel(exact=False)
    ),
    "result.labels": lambda k: copy.copy(k.solved).labels,
    "result.confidence": lambda k: copy.copy(k.solved).confidence,
    "result.to_frame": lambda k: copy.copy(k.calibrated).to_frame(),
    "result.annotate": lambda k: copy.copy(k.solved).annotate(k.case.network),
    "result.explain": lambda k: k.solved.explain(k.case.n // 2),
    "result.contradicted": lambda k: k.calibrated.contradicted(),
    "result.absorb": lambda k: k.calibrated.absorb(k.M),
    "evaluate": lambda k: graphssl.evaluate(k.M, k.labels, "auto"),
    "suggest": lambda k: graphssl.suggest(k.M, k.labels, 10),
    "regress": lambda k: graphssl.regress(k.M, k.labels).values,
    "tag": lambda k: graphssl.tag(k.M, {v: {c % 3} for v, c in k.labels.items()}).labels,
    "cluster": lambda k: graphssl.cluster(k.M, 10).labels,
    **{
        f"{kind} {name}": lambda k, option={kind: name}: graphssl.coarsen(k.M, k.labels, **option)
        for kind in ("coarsening", "interpolation")
        for name in PLUGINS[kind]
    },
    **{
        f"walks.{job.__name__}": lambda k, job=job: job(k.M, pairs=k.pairs)
        for job in (walks.hitting_times, walks.commute_times, walks.green_matrix)
    },
    **{
        f"walks.{job.__name__}": lambda k, job=job: job(k.M)
        for job in (walks.transition_matrix, walks.stationary_distribution, walks.return_times)
    },
    "walks.evidence": lambda k: walks.evidence(k.M, k.labels),
    **{
        f"calculus.{job.__name__}": lambda k, job=job: job(k.M, k.f)
        for job in (calculus.edge_derivative, calculus.local_variation, calculus.smoothness)
    },
    "calculus.laplacian": lambda k: calculus.laplacian(k.M),
    "calculus.cost": lambda k: calculus.cost(k.M, k.f, k.f, 1),
    "files.read_graph": lambda k: files.read_graph(k.edge_file),
    "files.read_labels": lambda k: files.read_labels(k.label_file),
    "files.read_nodes": lambda k: files.read_nodes(k.label_file),
    "files.write_result": lambda k: files.write_result(copy.copy(k.calibrated), k.folder / "a.csv"),
    "plot.result": lambda k: _drawn(k.calibrated),
}
ON_POINTS = {
    **{
        f"from_points, {name}": lambda k, name=name: graphssl.from_points(k.M, weighting=name)
        for name in PLUGINS["weighting"]
    },
    "result.predict": lambda k: k.calibrated.predict(k.M[::10]),
    "files.read_points": lambda k: files.read_points(k.point_file),
}


def peak(job):
    """The most bytes that Python, NumPy and numba held at once for the job."""
    tracemalloc.start()
    job()
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most


@dataclass
class Cost:
    """Of one job on one kind of input, by the number of nodes."""

    seconds: dict = field(default_factory=dict)
    bytes: dict = field(default_factory=dict)
    rival: dict = field(default_factory=dict)  # its time over ours


def costs(jobs, cases, sizes):
    found = {name: {shape: Cost() for shape in cases} for name in jobs}
    for (shape, make), n in product(cases.items(), sizes):
        with tempfile.TemporaryDirectory() as folder:
            kit = Kit(make(n), folder)
            for name, job in jobs.items():
                cost = found[name][shape]
                cost.seconds[n] = best(partial(job, kit), patience=0.1)[0]
                cost.bytes[n] = peak(partial(job, kit)) if n > TINY else None
                # On the other large inputs some rivals take minutes.
                if name in RIVALS and (n == sizes[1] or (n > TINY and shape == next(iter(cases)))):
                    rival = partial(RIVALS[name][1], kit)
                    cost.rival[n] = best(rival, warm=n == sizes[1])[0] / cost.seconds[n]
    return found


def _row(name, cases, sizes):
    def extreme(pick, measure, show):
        shape = pick(cases, key=lambda shape: measure(cases[shape]))
        return f"{show(measure(cases[shape]))}, {shape}"

    (_, usual, large), first = sizes, next(iter(cases.values()))
    growth, ratio = "{:.0f}x".format, "{:.1f}x".format
    rival = "", ""
    if name in RIVALS:
        least = extreme(min, lambda cost: cost.rival[usual], ratio)
        rival = f"{RIVALS[name][0]}: {ratio(first.rival[large])}", least
    return (
        name,
        *map(duration, first.seconds.values()),
        extreme(max, lambda cost: cost.seconds[large], duration),
        extreme(max, lambda cost: cost.seconds[large] / cost.seconds[usual], growth),
        extreme(max, lambda cost: cost.bytes[large] / cost.bytes[usual], growth),
        *rival,
    )


def _table(jobs, cases, usual):
    sizes = TINY, usual, 10 * usual
    header = "Job", *(f"{n:,}" for n in sizes), "Slowest", "Time grows", "Memory grows"
    rows = (_row(name, found, sizes) for name, found in costs(jobs, cases, sizes).items())
    return table((*header, "Speed-up on a peer", "Least"), rows)


def on_graphs():
    return _table(ON_GRAPHS, shapes.GRAPHS, 4000)


def on_labels():
    rules = "auto", "consistency", "harmonic", "poisson", "compatibility", "logistic"
    jobs = {name: ON_GRAPHS[name] for name in (f"rule {rule}" for rule in rules)}
    return _table(jobs, shapes.LABELS, 4000)


def on_points():
    return _table(ON_POINTS, shapes.POINTS, 2000)
