"""Make many different tasks of one real data set."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csgraph, issparse

from training import points
from training.data import Data, Random, cut_by_quantiles, log_uniform, matrix, whole

MOST_EDGES = 250_000  # stored weights in a task, and as many of its features times two


def with_other_classes(rng: Random, data: Data) -> Data:
    """Often some of the classes only, some merged, or one thinned."""
    c, y = data.classes, data.y
    if c > 2 and rng.random() < 0.3:
        kept = np.append(rng.permutation(c) < whole(rng, 2, c - 1), True)[y]
        if rng.random() < 0.75:
            data = data.only(np.flatnonzero(kept))
        else:  # the other nodes stay, and nobody asks for their class
            data = replace(data, y=np.where(kept, y, -1)).renumbered()
    c, y = data.classes, data.y
    if c > 2 and rng.random() < 0.2:
        merged = np.minimum(rng.permutation(c), whole(rng, 1, c - 2))
        merged = merged if rng.random() < 0.5 else rng.permutation(c) % whole(rng, 2, c - 1)
        data = replace(data, y=np.append(merged, -1)[y])
    c, y = data.classes, data.y
    if rng.random() < 0.25:
        chances = np.where(rng.random(c) < 0.4, np.exp(rng.uniform(-3, 0, c)), 1)
        data = data.only(np.flatnonzero(rng.random(len(y)) < np.append(chances, 1)[y]))
    return data


def with_noise(rng: Random, data: Data) -> Data:
    """Some nodes are of another class than they seem, so that only the labels show how many."""
    y, known = data.y.copy(), np.flatnonzero(data.y >= 0)
    changed = known[rng.random(len(known)) < rng.uniform(0.02, 0.45)]
    others = rng.choice(y[known], len(changed))
    if rng.random() < 0.4:  # each class is mistaken for one other
        others = np.where(rng.random(len(changed)) < 0.7, (y[changed] + 1) % data.classes, others)
    y[changed] = others
    return replace(data, y=y)


def smaller_graph(rng: Random, data: Data, n: int) -> Data:
    """At most n nodes: some at random if that keeps the graph together, and else one region."""
    W = data.W + data.W.T
    degree = W.nnz / max(len(data), 1)
    n = min(n, int(len(data) * (MOST_EDGES / max(W.nnz, 1)) ** 0.5))
    if n >= len(data):
        return data
    if degree * n / len(data) > rng.uniform(3, 10):
        return data.only(rng.permutation(len(data))[:n])
    start = rng.choice(W.indices)
    return data.only(csgraph.breadth_first_order(W, start, return_predecessors=False)[:n])


def with_other_edges(rng: Random, data: Data) -> Data:
    """Some edges dropped, and some led astray."""
    once = data.W.tocoo()
    kept = (once.row < once.col) & (rng.random(once.nnz) < log_uniform(rng, 0.3, 1))
    source, target = once.row[kept], once.col[kept]
    astray = rng.random(len(source)) < rng.choice([0, 0, 0.2, 0.5, 1])
    target[astray] = rng.permutation(target[astray])
    W = matrix(source, target, len(data), once.data[kept])
    return replace(data, W=W + W.T)


def with_other_columns(rng: Random, data: Data, c: int) -> Data:
    """Fewer columns, or a new question about the same rows."""
    X, d = data.X, data.X.shape[1]
    if rng.random() < 0.3 and d > 3:
        X = X[:, np.sort(rng.permutation(d)[: max(int(d * rng.uniform(0.3, 1)), 2)])]
    if issparse(X) or X.shape[1] < 3 or rng.random() < 0.8:
        return replace(data, X=X)
    if rng.random() < 0.5:
        return Data(points.decided(rng, X, c), data.W, X)
    column = rng.integers(X.shape[1])  # which is then to be told from the others
    y = cut_by_quantiles(rng, X[:, column], min(c, 4))
    return Data(y, data.W, np.delete(X, column, axis=1))
