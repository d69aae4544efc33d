"""Generated and real inputs. Real ones come from the folder that GRAPHSSL_DATA names."""

import os
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.spatial import KDTree

DATA = Path(os.environ["GRAPHSSL_DATA"]).resolve() if os.environ.get("GRAPHSSL_DATA") else None


def undirected(source, target, n):
    ends = np.stack([source, target])[:, source != target].astype(np.int32)
    W = sparse.csr_array((np.ones(ends.shape[1]), tuple(ends)), shape=(n, n))
    W = W + W.T
    W.data[:] = 1
    return W


def social_edges(n, classes, rng, xp=np):
    """10 n edges with heavy-tailed degrees; 70% of them are drawn inside a class."""
    share = xp.cumsum((1 - rng.random(n)) ** -0.4 - 0.5)
    share /= share[-1]
    y = xp.minimum(share * classes, classes - 1).astype(int)
    source = xp.searchsorted(share, rng.random(10 * n))
    anywhere = rng.random(10 * n)
    inside = rng.random(10 * n) < 0.7
    target = xp.searchsorted(share, xp.where(inside, (y[source] + anywhere) / classes, anywhere))
    name = xp.argsort(rng.random(n))
    return name[source], name[target], y[xp.argsort(name)]


def social(n, classes, seed=0):
    source, target, y = social_edges(n, classes, np.random.default_rng(seed))
    return undirected(source, target, n), y


def mesh(n, classes, seed=0, dimensions=2):
    """The 10 nearest neighbours of points in a square, whose classes are Voronoi cells."""
    X = np.random.default_rng(seed).random((n, dimensions))
    near = KDTree(X).query(X, 11, workers=-1)[1][:, 1:]
    return undirected(np.repeat(np.arange(n), 10), near.ravel(), n), KDTree(X[:classes]).query(X)[1]


def image(n, classes, seed=0):
    """A square grid of pixels, with weights that fall across the edges of noisy regions."""
    rng, side = np.random.default_rng(seed), round(n**0.5)
    y = KDTree(rng.random((classes, 2)) * side).query(np.argwhere(np.ones((side, side))))[1]
    shade = rng.random(classes)[y] + rng.normal(scale=0.05, size=len(y))
    pixel = np.arange(len(y), dtype=np.int32).reshape(side, side)
    a = np.concatenate([pixel[:, :-1].ravel(), pixel[:-1].ravel()])
    b = np.concatenate([pixel[:, 1:].ravel(), pixel[1:].ravel()])
    weights = np.exp(-50 * (shade[a] - shade[b]) ** 2) + 1e-4
    W = sparse.csr_array((weights, (a, b)), shape=(len(y), len(y)))
    return W + W.T, y


def blobs(n, seed=0):
    """10 Gaussians on a jittered grid in the plane, which overlap at their edges."""
    rng = np.random.default_rng(seed)
    centres = 5 * np.argwhere(np.ones((2, 5))) + rng.uniform(-0.5, 0.5, (10, 2))
    y = rng.integers(10, size=n)
    return centres[y] + rng.normal(size=(n, 2)), y


def clusters(n, d, seed=0):
    """10 overlapping classes, each near a 12-dimensional plane of its own, in float64."""
    rng = np.random.default_rng(seed)
    y = rng.integers(10, size=n)
    X = rng.normal(scale=0.2, size=(n, d))
    for label in range(10):
        rows = np.flatnonzero(y == label)
        plane = rng.normal(size=(12, d)) / 12**0.5
        X[rows] += rng.normal(size=(len(rows), 12)) @ plane + 0.3 * rng.normal(size=d)
    return X, y


def real_graph(name):
    return _graph(DATA / "graphs" / f"{name}.npz")


def large_graph(name):
    """From the wide suite, which lies beside the data folder."""
    return _graph(DATA.parent / "suite" / "large" / f"{name}.npz")


def _graph(path):
    data = np.load(path)
    return undirected(*data["edges"].T, len(data["y"])), data["y"]


def largest_component(W, y):
    part = csgraph.connected_components(W)[1]
    return subset(W, y, part == np.bincount(part).argmax())


def subset(W, y, kept):
    """Some of the nodes, with the classes that are left numbered from 0."""
    y = y[kept].astype(int)
    y[y >= 0] = np.unique(y[y >= 0], return_inverse=True)[1]
    return W[kept][:, kept], y


def real_features(name):
    """A graph's features, and its standard training and test nodes if it has them."""
    data = np.load(DATA / "graphs" / f"{name}.npz")
    return _matrix(data), data.get("train"), data.get("test")


def real_points(name):
    data = np.load(DATA / "points" / f"{name}.npz")
    return _matrix(data), data["y"]


def _matrix(data):
    if "X" in data:
        return data["X"]
    arrays = data["X_data"], data["X_indices"], data["X_indptr"]
    return sparse.csr_array(arrays, shape=data["X_shape"])


def draw(y, count, seed=0):
    """About `count` random nodes of known class, with every class among them."""
    known = np.random.default_rng(seed).permutation(np.flatnonzero(y >= 0))
    first = np.unique(y[known], return_index=True)[1]
    return np.concatenate([known[first], np.delete(known, first)[: max(count - len(first), 0)]])


def per_class(y, counts, seed=0):
    """`counts` random nodes of each class: one number, or one a class."""
    rng, counts = np.random.default_rng(seed), np.broadcast_to(counts, y.max() + 1)
    return np.concatenate(
        [rng.permutation(np.flatnonzero(y == k))[:m] for k, m in enumerate(counts)]
    )


def only(y, rows):
    """The labels of `rows`, and -1 elsewhere."""
    given = np.full(len(y), -1)
    given[rows] = y[rows]
    return given
