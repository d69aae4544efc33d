"""Draw a data set of either kind, real or generated."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import diags_array, issparse

from training import graphs, neighbours, plain, points, reshaping
from training.data import Data, Random, class_count, log_uniform, whole
from training.sources import Source, load

GENERATED = "generated"  # the family of a task that owes nothing to a real data set
PLAIN = {"edges": 0.2, "features": 0.2}  # the share of tasks whose answer is plain to see
BARE = 0.07  # and of those whose answer is plain only if there are no features to doubt it
LARGE = 600_000  # (node, class) pairs, in the few tasks that show how large graphs differ
Drawn = tuple[Data, str]


def draw(rng: Random, kind: str, real: Sequence[Source]) -> Drawn:
    """A data set for the network of this kind, and its family."""
    real_points = [source for source in real if source.are_points]
    real_graphs = [source for source in real if not source.are_points]
    while True:
        if kind == "edges" and rng.random() < BARE:
            return plain.bare_case(rng), GENERATED
        if rng.random() < PLAIN[kind]:
            return plain.case(rng, described=kind == "features"), GENERATED
        if kind == "edges" and rng.random() < 0.1:
            data, family = _points(rng, real_points)
            data = neighbours.graph(rng, data)
        elif kind == "edges":
            data, family = _graph(rng, real_graphs, large=rng.random() < 0.012)
            data = replace(data, X=None)
        elif rng.random() < 0.53:
            data, family = _points(rng, real_points)
        else:
            data, family = _described_graph(rng, real_graphs)
        data = data.renumbered()
        if data.classes >= 2 and (data.y >= 0).sum() >= 2 * data.classes + 2:
            return data, family


def _nodes(rng: Random, c: int, smallest: int) -> int:
    """How many, so that a task has at most a few tens of thousands of (node, class) pairs."""
    pairs = log_uniform(rng, 4000, 30_000) if rng.random() < 0.92 else 80_000
    n = whole(rng, smallest, 300) if rng.random() < 0.15 else int(pairs / max(c, 3))
    return max(min(n, 20_000), 8 * c)


def _source(rng: Random, real: Sequence[Source]) -> Source:
    """A large family gets more turns than a small one, but not in proportion."""
    sizes = Counter(source.family for source in real)
    chances = np.array([sizes[source.family] ** -0.4 for source in real])
    return real[rng.choice(len(real), p=chances / chances.sum())]


def _generated(rng: Random, generators: dict[Callable[..., Data], float], smallest: int) -> Data:
    generator = list(generators)[rng.choice(len(generators), p=list(generators.values()))]
    c = class_count(rng)
    return generator(rng, _nodes(rng, c, smallest), c).renumbered()


def _graph(
    rng: Random, real: Sequence[Source], real_share: float = 0.6, large: bool = False
) -> Drawn:
    if large:
        real = [source for source in real if len(load(source)) > 10_000]
    if real and rng.random() < real_share:
        source = _source(rng, real)
        data, family = reshaping.with_other_classes(rng, load(source)), source.family
        n = LARGE // data.classes if large else 2 * _nodes(rng, data.classes, 60)
        data = reshaping.smaller_graph(rng, data, n)
        data = data.stripped() if rng.random() < 0.6 else data
        if rng.random() < 0.2:
            data = reshaping.with_other_edges(rng, data.stripped())
    else:
        data, family = _generated(rng, graphs.GENERATORS, 12), GENERATED
    if rng.random() < 0.7 and len(data):
        data = data.largest_component()
    if rng.random() < 0.17 and len(data) > 30:
        data = graphs.relabelled(rng, data, min(class_count(rng), 2 + 40_000 // len(data)))
    if rng.random() < 0.1:
        data = graphs.weighted(rng, data)
    if rng.random() < 0.22 and data.classes:
        data = reshaping.with_noise(rng, data)
    return data, family


def _points(rng: Random, real: Sequence[Source]) -> Drawn:
    if not real or rng.random() < 0.3:
        data, family = _generated(rng, points.GENERATORS, 20), GENERATED
        data = data.only(np.arange(min(len(data), 5000)))
    else:
        source = _source(rng, real)
        data, family = reshaping.with_other_classes(rng, load(source)), source.family
        data = data.only(
            rng.permutation(len(data))[: min(2 * _nodes(rng, data.classes, 100), 6000)]
        )
        if len(data) > 30:
            data = reshaping.with_other_columns(rng, data, min(class_count(rng), 12))
    if rng.random() < 0.1 and data.classes:
        data = reshaping.with_noise(rng, data)
    return data, family


def _described_graph(rng: Random, real: Sequence[Source]) -> Drawn:
    """With its own features, or generated ones. Some are useless, and some nodes have none."""
    described = [source for source in real if load(source).X is not None]
    if described and rng.random() < 0.65:
        data, family = _graph(rng, described, real_share=1)
    else:
        data, family = _graph(rng, real, real_share=0.4)
        if data.classes < 2:
            return data, family
        hidden = np.where(data.y < 0, rng.integers(data.classes, size=len(data)), data.y)
        describe = points.words if rng.random() < 0.5 else points.measurements
        astray = rng.random(len(data)) < rng.choice([0, 0.1, 0.3])
        data = replace(data, X=describe(rng, np.where(astray, rng.permutation(hidden), hidden)))
    X = data.X
    if rng.random() < 0.1:
        X = X[rng.permutation(len(data))]
    if issparse(X) and rng.random() < 0.15:
        has_features = (rng.random(len(data)) < rng.uniform(0.2, 1)) & (data.y >= 0)
        X = diags_array(has_features * 1.0) @ X
    if issparse(X) and X.nnz > 2 * reshaping.MOST_EDGES:
        X = X[:, rng.random(X.shape[1]) < 2 * reshaping.MOST_EDGES / X.nnz]
    return replace(data, X=X), family
