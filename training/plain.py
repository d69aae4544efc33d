"""Small or thin inputs with few labels, whose answer anyone can see."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist

import graphssl
from graphssl import Array
from training import graphs, neighbours, points
from training.data import Data, Random, log_uniform, matrix, whole

CLEAR = 0.6  # the chance that a walk ends at one class, from which that class is plainly right


def case(rng: Random, described: bool) -> Data:
    kinds = {_walked: 0.55, _mapped: 0.17, _hanging_clique: 0.18, _joined_curves: 0.1}
    if described:
        kinds = {
            _curves: 0.36,
            _blobs: 0.2,
            _line: 0.06,
            _few_described: 0.23,
            _with_features: 0.15,
        }
    return list(kinds)[rng.choice(len(kinds), p=list(kinds.values()))](rng)


def bare_case(rng: Random) -> Data:
    kinds = {_interchangeable: 0.3, _regions: 0.45, _smeared_curves: 0.25}
    return list(kinds)[rng.choice(len(kinds), p=list(kinds.values()))](rng)


def _interchangeable(rng: Random) -> Data:
    """Leaves of a star or members of a clique, which only the counts of the labels can decide."""
    counts = np.sort([whole(rng, 1, 30) for _ in range(whole(rng, 2, 4))])
    counts[-1] = np.ceil(counts[-2] * rng.uniform(1.5, 5))
    n = counts.sum() + whole(rng, 3, 300)
    y = np.full(n, len(counts) - 1)
    given = 1 + np.arange(counts.sum())
    y[given] = np.repeat(np.arange(len(counts)), counts)
    shape = "star" if rng.random() < 0.7 or n > 60 else "clique"
    return Data(y, matrix(*graphs.part(rng, shape, n), n), given=given).stripped()


def _regions(rng: Random) -> Data:
    """A map of many places with a few labels in each region, so that most are far from any."""
    data = graphs.scattered(rng, whole(rng, 1000, 9000), whole(rng, 2, 8)).renumbered()
    return replace(data, given=_first_of_each(data.y, np.full(data.classes, whole(rng, 1, 8))))


def _smeared_curves(rng: Random) -> Data:
    """Clean curves under a kernel that is wide enough to blur them into each other."""
    data = points.curves(rng, whole(rng, 150, 500), 2, noise=rng.uniform(0.03, 0.07)).renumbered()
    given = _first_of_each(data.y, np.full(2, whole(rng, 1, 6)))
    return replace(neighbours.kernel_matrix(rng, data), given=given)


def _first_of_each(y: Array, counts: Array) -> Array:
    return np.concatenate([np.flatnonzero(y == k)[:count] for k, count in enumerate(counts)])


def _curves(rng: Random) -> Data:
    """Clean curves with a few labels each, or with one label beside up to hundreds."""
    n, c = whole(rng, 150, 4000), 2 if rng.random() < 0.7 else 3
    data = points.curves(rng, n, c, noise=rng.uniform(0.03, 0.1)).renumbered()
    counts = np.full(c, whole(rng, 1, 8))
    if rng.random() < 0.5:
        counts = rng.permutation([whole(rng, 1, 2), *(whole(rng, 5, n // 4) for _ in range(c - 1))])
    return replace(data, given=_first_of_each(data.y, counts))


def _joined_curves(rng: Random) -> Data:
    data = neighbours.graph(rng, _curves(rng))
    return replace(data, given=_first_of_each(data.y, np.full(data.classes, whole(rng, 1, 6))))


def _blobs(rng: Random) -> Data:
    """Round clouds of like sizes, of which one has few labels or, if they are apart, none."""
    c, n = whole(rng, 2, 5), whole(rng, 200, 2500)
    d = whole(rng, 2, 30)
    y = np.append(np.arange(c), rng.integers(c, size=n))
    centres = rng.normal(size=(c, d))
    centres *= log_uniform(rng, 2.5, 9) / pdist(centres).min()
    X = centres[y] + rng.normal(size=(len(y), d))
    if c > 2 and rng.random() < 0.4:
        counts = np.full(c - 1, whole(rng, 5, n // c // 2))
    else:
        counts = rng.permutation([whole(rng, 1, 4), *(whole(rng, 4, 80) for _ in range(c - 1))])
    return Data(y, X=X, given=_first_of_each(y, np.minimum(counts, n // c // 2)))


def _line(rng: Random) -> Data:
    """Points along a line, which is labelled at its ends and changes class near its middle."""
    n = whole(rng, 20, 1500)
    along = np.linspace(0, 1, n) if rng.random() < 0.5 else np.sort(rng.random(n))
    y = 1 * (along > rng.uniform(0.4, 0.6))
    y[0], y[-1] = 0, 1
    return Data(y, X=along[:, None] * rng.normal(size=whole(rng, 1, 3)), given=np.array([0, n - 1]))


def _few_described(rng: Random) -> Data:
    """A handful of nodes in bits and pieces, with features that give their class away."""
    c = whole(rng, 2, 4)
    y = np.append(np.arange(c), rng.integers(c, size=whole(rng, 2, 30)))
    source, target = rng.integers(len(y), size=(2, int(len(y) * c * rng.uniform(0, 1.2))))
    alike = y[source] == y[target]
    W = matrix(source[alike], target[alike], len(y))
    if rng.random() < 0.5:
        centres = rng.normal(size=(c, whole(rng, 1, 4))) + 2 * np.arange(c)[:, None]
        X = centres[y] + rng.choice([0, 0.05, 0.2]) * rng.normal(size=centres[y].shape)
    else:
        own = whole(rng, 1, 6)  # words of each class, of which some nodes have none
        has = rng.random((len(y), c * own)) < rng.uniform(0.5, 1)
        has &= np.arange(c * own) // own == y[:, None]
        stray = rng.random((len(y), whole(rng, 1, 12))) < rng.uniform(0, 0.2)
        X = csr_array(np.hstack([has, stray]) * (rng.random((len(y), 1)) < 0.9), dtype=float)
    given = _first_of_each(y, np.full(c, 1 if rng.random() < 0.75 else 2))
    return Data(y, W, X, given).stripped()


def _with_features(rng: Random) -> Data:
    """A graph whose edges give the answer, with features that are noise."""
    data = case(rng, described=False) if rng.random() < 0.6 else _cliques(rng)
    return replace(data, X=rng.normal(size=(len(data), whole(rng, 1, 10))))


def _cliques(rng: Random) -> Data:
    """One for each class, apart or in a ring."""
    c, size = whole(rng, 2, 8), whole(rng, 4, 25)
    y = np.repeat(np.arange(c), size)
    source, target = np.nonzero(y[:, None] == y)
    doors = size * np.arange(c * rng.integers(2))
    W = matrix(np.append(source, doors + size - 1), np.append(target, np.roll(doors, -1)), len(y))
    return Data(y, W, given=_first_of_each(y, np.full(c, whole(rng, 1, 3)))).stripped()


def _mapped(rng: Random) -> Data:
    """A grid or a strip with a label for each class. A node has the class of the nearest."""
    n = whole(rng, 50, 8000)
    width = int(n**0.5) if rng.random() < 0.6 else whole(rng, 1, 8)
    places, source, target = graphs.grid(n, width)
    given = rng.choice(len(places), whole(rng, 2, 4), replace=False)
    y = KDTree(places[given]).query(places)[1]
    return Data(y, matrix(source, target, len(y)), given=given).stripped()


def _hanging_clique(rng: Random) -> Data:
    """A rare class has a label in a clique on the rim of a large graph, and some others astray."""
    n, size = whole(rng, 200, 5000), whole(rng, 4, 40)
    y = np.repeat([0, 1], [n, size])
    doors = whole(rng, 1, 2)
    ends = [
        np.stack(graphs.part(rng, "social", n)),
        np.stack(graphs.part(rng, "clique", size)) + n,
        np.stack([rng.integers(n, size=doors), n + np.arange(doors)]),
    ]
    outside = rng.choice(n, whole(rng, 10, n // 4), replace=False)
    y[outside[: rng.integers(4)]] = 1
    given = np.append(outside, n + rng.integers(size))
    source, target = np.concatenate(ends, axis=1)
    return Data(y, matrix(source, target, len(y)), given=given).stripped()


def _walked(rng: Random) -> Data:
    """Joined shapes with a label or two in each. A node has the class that its walks end at."""
    while True:
        W, starts = _joined_shapes(rng)
        n = W.shape[0]
        ends = np.append(starts[1:], n)
        # A part is labelled at its door, next to that, or anywhere.
        depths = (
            (ends - starts) * rng.random(len(starts)) if rng.random() < 0.4 else rng.integers(2)
        )
        given = np.minimum(starts + np.asarray(depths, int), ends - 1)
        classes = np.arange(len(given)) % whole(rng, 2, len(given))
        labels = dict(zip(given.tolist(), classes.tolist(), strict=True))
        chances = graphssl.classify(W, labels, rule="harmonic").probabilities
        y = np.where(chances.max(axis=1) > CLEAR, chances.argmax(axis=1), -1)
        if (y >= 0).sum() > len(given):
            return Data(y, W, given=given)


def _joined_shapes(rng: Random) -> tuple[Array, Array]:
    """The weights, and the first node of each part. Each part is joined there to an earlier one."""
    count = whole(rng, 2, 4)
    sizes = np.array([whole(rng, 1, int(rng.choice([15, 300, 3000]))) for _ in range(count)])
    starts = np.cumsum(sizes) - sizes
    shapes = rng.choice(["clique", "star", "tree", "path"], whole(rng, 1, 2))
    ends = [
        np.stack(graphs.part(rng, str(rng.choice(shapes)), size)) + start
        for size, start in zip(sizes, starts, strict=True)
    ]
    ends.append(np.stack([starts[1:], [rng.choice(starts[:k]) for k in range(1, count)]]))
    source, target = np.concatenate(ends, axis=1)
    weights = np.ones(len(source))
    if rng.random() < 0.4:  # the edges at the doors are the ones whose weights decide
        at_door = np.isin(source, [*starts, *starts + 1]) & (rng.random(len(source)) < 0.6)
        weights[at_door] = [log_uniform(rng, 1e-2, 1e4) for _ in range(at_door.sum())]
    W = matrix(source, target, sizes.sum(), weights)
    return W + W.T, starts
