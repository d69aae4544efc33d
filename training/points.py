"""Generated points, and features for graphs."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from graphssl import Array
from training.data import (
    Data,
    Random,
    class_shares,
    cut_by_quantiles,
    log_uniform,
    standardised,
    whole,
)


def measurements(rng: Random, y: Array) -> Array:
    """Columns in which each class is one cloud or several, from well apart to not at all."""
    n, c, d = len(y), y.max() + 1, whole(rng, 1, 20)
    modes = int(rng.choice([1, 1, 2, 4]))
    cloud = y * modes + rng.integers(modes, size=n)
    centres = rng.normal(size=(c * modes, d)) * log_uniform(rng, 0.5, 7) / d**0.5
    widths = np.exp(rng.uniform(0, 0.6) * rng.normal(size=(c * modes, d)))
    X = centres[cloud] + widths[cloud] * rng.normal(size=(n, d))
    if rng.random() < 0.6:  # columns that say nothing, or that cluster by something else
        k, groups = whole(rng, 1, 40), whole(rng, 2, 12)
        other = rng.normal(size=(groups, k)) * rng.choice([0, 0, 1, 3])
        X = np.hstack([X, other[rng.integers(groups, size=n)] + rng.normal(size=(n, k))])
    if rng.random() < 0.5:  # as in an embedding, every column mixes them all
        width = whole(rng, X.shape[1], 300)
        X = X @ rng.normal(size=(X.shape[1], width)) / X.shape[1] ** 0.5
        X += log_uniform(rng, 0.05, 2) * rng.normal(size=X.shape)
    return _as_recorded(rng, X)


def _as_recorded(rng: Random, X: Array) -> Array:
    """Some columns skewed, and some only a yes or no."""
    if rng.random() < 0.6:
        return X
    X, form = standardised(X), rng.choice(3, X.shape[1], p=rng.dirichlet([1, 1, 1]))
    X = np.where(form == 1, np.exp(np.minimum(X, 6)), X)
    return np.where(form == 2, rng.normal(size=X.shape[1]) < X, X)


def words(rng: Random, y: Array) -> Any:
    """Counts of words: common ones, those of a topic that is no class, and those of the class."""
    n, c, vocabulary = len(y), y.max() + 1, whole(rng, 150, 3000)
    lengths = 1 + rng.poisson(whole(rng, 5, 60) * np.exp(0.4 * rng.normal(size=n)))
    text = np.repeat(np.arange(n), lengths)
    topics = whole(rng, 1, 20)
    of_class, of_topic = log_uniform(rng, 0.02, 0.5), rng.uniform(0, 0.4) * (topics > 1)
    kind = rng.choice(3, len(text), p=[1 - of_class - of_topic, of_class, of_topic])
    theme = np.choose(kind, [0 * text, 1 + y[text], 1 + c + rng.integers(topics, size=n)[text]])
    size = np.where(kind == 0, vocabulary, whole(rng, 5, vocabulary // 3))
    rank = size ** rng.random(len(text)) if rng.random() < 0.7 else size * rng.random(len(text))
    word = (rank.astype(int) + rng.integers(vocabulary, size=1 + c + topics)[theme]) % vocabulary
    return csr_array((np.ones(len(text)), (text, word)), shape=(n, vocabulary))


def mixture(rng: Random, n: int, c: int) -> Data:
    y = rng.choice(c, n, p=class_shares(rng, c))
    return Data(y, X=measurements(rng, y))


def texts(rng: Random, n: int, c: int) -> Data:
    y = rng.choice(c, n, p=class_shares(rng, c))
    return Data(y, X=words(rng, y))


def curves(rng: Random, n: int, c: int, noise: float | None = None) -> Data:
    """Long thin classes that only the neighbour graph can follow, such as arcs and rings."""
    c = min(c, 10)
    y, along = rng.choice(c, n, p=class_shares(rng, c) / 2 + 0.5 / c), rng.random(n)
    shape = rng.choice(["arcs", "rings", "spirals", "lines"], p=[0.4, 0.2, 0.15, 0.25])
    if shape == "arcs":
        side = 1 - 2 * (y % 2)
        X = np.stack([y + np.cos(np.pi * along), side * (np.sin(np.pi * along) - 0.25)], axis=1)
        X[:, 0] += 0.5 * (y // 2)
    elif shape == "lines":
        d = whole(rng, 3, 30)
        phases, speeds = rng.uniform(0, 7, (c, d)), rng.uniform(1, 8, (c, d))
        X = np.sin(phases[y] + speeds[y] * along[:, None])
    else:
        radius = (1 + y) / 2 if shape == "rings" else 0.5 + 2 * along
        angle = 2 * np.pi * (along + y / c)
        X = radius[:, None] * np.stack([np.cos(angle), np.sin(angle)], axis=1)
    return Data(y, X=X + (noise or log_uniform(rng, 0.04, 0.2)) * rng.normal(size=X.shape))


def sheets(rng: Random, n: int, c: int) -> Data:
    """Like pictures of things: each class is a curved sheet of few dimensions among many."""
    c = min(c, 20)
    y = rng.choice(c, n, p=class_shares(rng, c) / 4 + 0.75 / c)
    inner, d = whole(rng, 1, 6), whole(rng, 10, 100)
    places = rng.uniform(-1, 1, (n, inner))
    # Classes bend alike, so that the nearest label is often of another class.
    speeds = rng.normal(size=(inner, d)) + rng.uniform(0, 1) * rng.normal(size=(c, inner, d))
    speeds *= log_uniform(rng, 1, 4) / inner**0.5
    phases = rng.uniform(0, 7, d) + log_uniform(rng, 0.2, 1) * rng.normal(size=(c, d))
    X = np.sin(phases[y] + np.einsum("ni,nid->nd", places, speeds[y]))
    return Data(y, X=X + log_uniform(rng, 0.05, 0.6) * rng.normal(size=X.shape))


def decided(rng: Random, X: Array, c: int) -> Array:
    """Classes that a few of the columns decide, by thresholds or smoothly, with some noise."""
    n = len(X)
    Z = np.arcsinh(standardised(X[:, rng.permutation(X.shape[1])[: whole(rng, 1, 10)]]))
    units = whole(rng, 2, 12)
    if rng.random() < 0.5:  # rules such as "this above that, and that below this"
        columns = rng.integers(Z.shape[1], size=(units, whole(rng, 1, 2)))
        cuts = Z[rng.integers(n, size=columns.shape), columns]
        hidden = ((Z[:, columns] > cuts) == (rng.random(columns.shape) < 0.5)).all(axis=2)
    else:
        slopes = rng.normal(size=(Z.shape[1], units)) * log_uniform(rng, 0.3, 3) / Z.shape[1] ** 0.5
        hidden = np.tanh(Z @ slopes + rng.normal(size=units))
    logits = standardised(hidden @ rng.normal(size=(units, c)))
    logits += log_uniform(rng, 0.03, 1) * rng.normal(size=(n, c))
    if rng.random() < 0.5:
        return cut_by_quantiles(rng, logits[:, 0], min(c, 5))
    return np.asarray((logits + np.log(class_shares(rng, c)) / 2).argmax(axis=1))


def table(rng: Random, n: int, c: int) -> Data:
    X = measurements(rng, rng.integers(whole(rng, 1, 5), size=n))[:, :60]
    return Data(decided(rng, X, c), X=X)


# Each with how often it is drawn.
GENERATORS = {mixture: 0.3, texts: 0.18, curves: 0.12, sheets: 0.2, table: 0.2}
