"""Small or thin inputs with few labels, whose answer anyone can see."""

from dataclasses import replace

import numpy as np

import graphssl
from graphssl import Array
from training import graphs, points
from training.data import Data, Random, log_uniform, matrix, whole

CLEAR = 0.6  # the chance that a walk ends at one class, from which that class is plainly right


def case(rng: Random, described: bool) -> Data:
    if described and rng.random() < 0.7:
        return _lopsided(rng)
    data = _walked(rng)
    if not described:
        return data
    return replace(data, X=rng.normal(size=(len(data), whole(rng, 1, 10))))


def _lopsided(rng: Random) -> Data:
    """Curves of about one size, of which some have one label and others up to hundreds."""
    data = points.curves(rng, whole(rng, 400, 4000), whole(rng, 2, 3), noise=rng.uniform(0.04, 0.1))
    counts = [whole(rng, 1, 2), *(whole(rng, 5, len(data) // 4) for _ in range(data.classes - 1))]
    given = [np.flatnonzero(data.y == k)[:m] for k, m in enumerate(rng.permutation(counts))]
    return replace(data, given=np.concatenate(given))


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
        np.stack(graphs.part(rng, rng.choice(shapes), size)) + start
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
