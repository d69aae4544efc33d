"""Generated graphs. Each function makes one of about n nodes and c classes."""

from dataclasses import replace

import numpy as np
from scipy.sparse import diags_array, triu
from scipy.spatial import KDTree

from graphssl import Array
from training.data import (
    Data,
    Random,
    class_shares,
    cut_by_quantiles,
    log_uniform,
    matrix,
    standardised,
    whole,
)


def _graph(y: Array, source: Array, target: Array) -> Data:
    return Data(y, matrix(source, target, len(y))).stripped()


def _drawn_within(rng: Random, groups: Array, popularity: Array, wanted: Array) -> Array:
    """A node of each `wanted` group, with a chance that follows its popularity."""
    order = np.argsort(groups, kind="stable")
    cumulative = np.cumsum(popularity[order])
    totals = np.bincount(groups, popularity, wanted.max(initial=0) + 1)
    places = np.cumsum(totals)[wanted] - totals[wanted] * rng.random(len(wanted))
    return np.asarray(order[np.searchsorted(cumulative, places).clip(max=len(groups) - 1)])


def _popularity(rng: Random, y: Array) -> Array:
    """Heavy-tailed or even, and often higher in some classes than in others."""
    by_class = rng.choice([0, 0, 0.2, 0.5, 1.0]) * rng.normal(size=y.max() + 1)
    return np.asarray(np.exp(rng.uniform(0, 1.4) * rng.normal(size=len(y)) + by_class[y]))


def _affinities(rng: Random, c: int) -> Array:
    """c x c: how much the classes favour one another, in one of the usual patterns."""
    apart = abs(np.arange(c)[:, None] - np.arange(c))
    pattern = rng.choice(["alike", "ordered", "opposed", "any"], p=[0.45, 0.14, 0.18, 0.23])
    if pattern == "alike":
        unequal = np.exp(rng.uniform(0, 1) * rng.normal(size=c))
        return np.asarray(1 + np.diag(unequal * log_uniform(rng, 0.5, 30) * c**0.7))
    if pattern == "ordered":
        return np.asarray(np.exp(-log_uniform(rng, 0.5, 2.5) * apart) + 0.005)
    if pattern == "opposed":
        return np.where(apart == 0, log_uniform(rng, 0.005, 0.6), 1)
    random = rng.normal(size=(c, c))
    return np.asarray(np.exp(log_uniform(rng, 0.3, 1.5) * (random + random.T)))


def block_model(rng: Random, n: int, c: int) -> Data:
    """Classes that mix by a table, with communities inside them or across them."""
    y = rng.choice(c, n, p=class_shares(rng, c))
    popularity = _popularity(rng, y)
    source = rng.choice(n, int(n * log_uniform(rng, 1, 25)), p=popularity / popularity.sum())
    chances = np.cumsum(_affinities(rng, c) * np.bincount(y, popularity, c), axis=1)[y[source]]
    wanted = (chances < rng.random(len(source))[:, None] * chances[:, -1:]).sum(axis=1)
    target = _drawn_within(rng, y, popularity, wanted)
    for follows_class in True, False:
        if rng.random() < 0.4:
            communities = rng.integers(whole(rng, 2, max(n // (8 * c), 2)), size=n)
            if follows_class:
                mostly = np.where(rng.random(n) < rng.uniform(0, 0.4), rng.permutation(y), y)
                communities = communities * c + mostly
            local = rng.random(len(source)) < rng.uniform(0.1, 0.95)
            target[local] = _drawn_within(rng, communities, popularity, communities[source[local]])
    if rng.random() < 0.25:  # some classes cite others, and are not cited back
        backwards = rng.random(len(source)) < rng.beta(2, 2, size=c)[y[source]]
        source, target = np.where(backwards, target, source), np.where(backwards, source, target)
        return Data(y, matrix(source, target, n))
    return _graph(y, source, target)


def coloured(rng: Random, n: int, c: int) -> Data:
    """Neighbours hardly ever share a class, as in a colouring of a map or a food web."""
    c = min(c, 6)
    y = rng.choice(c, n, p=class_shares(rng, c) / 2 + 0.5 / c)
    may_meet = np.triu(rng.random((c, c)) < rng.choice([0.5, 1]), 1) | np.eye(c, k=1, dtype=bool)
    source, target = rng.integers(n, size=(2, int(n * c * log_uniform(rng, 2, 15))))
    by_mistake = rng.random(len(source)) < rng.choice([0, 0, 0.01, 0.05])
    kept = may_meet[y[source], y[target]] | by_mistake
    return _graph(y, source[kept], target[kept])


def latent_space(rng: Random, n: int, c: int) -> Data:
    """Nodes have hidden places, and know those nearby. So there are many triangles."""
    d = whole(rng, 2, 10)
    y = rng.choice(c, n, p=class_shares(rng, c))
    modes = whole(rng, 1, 6)
    centres = log_uniform(rng, 0.7, 5) * rng.normal(size=(c * modes, d)) * (2 / d) ** 0.5
    places = centres[y * modes + rng.integers(modes, size=n)] + rng.normal(size=(n, d))
    k = min(whole(rng, 4, 50), n - 1)
    near = KDTree(places).query(places, k + 1)[1][:, 1:]
    popularity = _popularity(rng, y)
    chances = popularity[:, None] * popularity[near] / popularity.mean() ** 2
    source, place = np.nonzero(rng.random(near.shape) < chances * rng.uniform(0.2, 0.8))
    target = near[source, place]
    astray = rng.random(len(source)) < log_uniform(rng, 0.003, 0.4)
    target[astray] = rng.choice(target, astray.sum())
    return _graph(y, source, target)


def grid(n: int, width: int) -> tuple[Array, Array, Array]:
    """The places of about n nodes, and the two ends of each edge."""
    node = np.arange(max(n // width, 2) * width).reshape(-1, width)
    source = np.concatenate([node[:-1].ravel(), node[:, :-1].ravel()])
    target = np.concatenate([node[1:].ravel(), node[:, 1:].ravel()])
    return np.argwhere(node >= 0), source, target


def mesh(rng: Random, n: int, c: int) -> Data:
    """A path, a strip or a grid in regions. Like an image, it may be weak where regions meet."""
    width = int(rng.choice([1, 1, whole(rng, 2, 8), int(n**0.5), int(n**0.5)]))
    places, source, target = grid(n, width)
    regions = min(c * int(rng.choice([1, 1, 1, 3])), len(places))
    y = KDTree(rng.choice(places, regions, replace=False)).query(places)[1] % c
    weights = np.ones(len(source))
    if rng.random() < 0.4:
        weights = np.exp(0.5 * rng.normal(size=len(source)))
        weights[y[source] != y[target]] *= log_uniform(rng, 1e-4, 1)
    W = matrix(source, target, len(y), weights)
    return Data(y, W + W.T)


def scattered(rng: Random, n: int, c: int) -> Data:
    """Places on a map, each joined to its nearest, in regions with sharp borders."""
    places = rng.random((n, int(rng.choice([2, 2, 3]))))
    k = min(whole(rng, 4, 12), n - 1)
    near = KDTree(places).query(places, k + 1)[1][:, 1:]
    y = KDTree(places[: c * int(rng.choice([1, 1, 3]))]).query(places)[1] % c
    return _graph(y, np.repeat(np.arange(n), k), near.ravel())


def part(rng: Random, shape: str, size: int) -> tuple[Array, Array]:
    later = np.arange(1, size)
    if shape == "clique" and size <= 60:
        source, target = np.triu_indices(size, 1)
        return source, target
    if shape == "star":
        return later, 0 * later
    if shape == "path":
        return later, later - 1
    later = np.repeat(later, 1 if shape == "tree" else whole(rng, 2, 5))
    return later, (later * rng.random(len(later)) ** 2).astype(int)  # the oldest become hubs


def joined_parts(rng: Random, n: int, c: int) -> Data:
    """Cliques, stars, trees, paths and social groups of very unequal sizes, hardly joined."""
    count = c * whole(rng, 1, 3) if rng.random() < 0.25 else c
    sizes = np.exp(rng.uniform(0, rng.uniform(0, 6), count))
    sizes = np.maximum(sizes * n / sizes.sum(), rng.integers(3, 12, count)).astype(int)
    starts = np.cumsum(sizes) - sizes
    shapes = rng.choice(["clique", "star", "tree", "path", "social"], whole(rng, 1, 3))
    parts = [part(rng, str(rng.choice(shapes)), size) for size in sizes]
    ends = [np.stack(ends) + start for ends, start in zip(parts, starts, strict=True)]
    doors = starts + (sizes * rng.random(count) * rng.integers(2)).astype(int)
    later = np.arange(1, count)
    bridges = np.stack([doors[later], doors[(later * rng.random(count - 1)).astype(int)]])
    ends.append(bridges[:, rng.random(count - 1) < rng.choice([1, 1, 1, 0.6])])
    source, target = np.concatenate(ends, axis=1)
    return _graph(np.repeat(np.arange(count) % c, sizes), source, target)


def planted(rng: Random, n: int, c: int) -> Data:
    """A large ordinary class, and rare ones that keep together, but for some strays."""
    sizes = np.maximum(n * np.exp(rng.uniform(-5.5, -2.5, min(c, 4) - 1)), 6).astype(int)
    y = np.repeat(np.arange(len(sizes) + 1), [n, *sizes])
    everyone = np.ones(len(y))
    popularity = np.exp(rng.uniform(0, 1.2) * rng.normal(size=len(y)))
    popularity[y > 0] *= log_uniform(rng, 0.01, 1)
    outer = rng.choice(len(y), (2, int(n * rng.uniform(2, 8))), p=popularity / popularity.sum())
    members = np.repeat(np.flatnonzero(y > 0), whole(rng, 2, 10))
    inner = np.stack([members, _drawn_within(rng, y, everyone, y[members])])
    door = np.stack([n + np.cumsum(sizes) - 1, rng.integers(n, size=len(sizes))])
    source, target = np.concatenate([outer, inner, door], axis=1)
    strays = rng.integers(n, size=int(sizes.sum() * rng.choice([0, 0, 0.2, 0.6])))
    y[strays] = rng.integers(1, len(sizes) + 1, size=len(strays))
    return _graph(y, source, target)


def two_sided(rng: Random, n: int, c: int) -> Data:
    """People and the things that they choose. Only the people have classes."""
    people = int(n * rng.uniform(0.15, 0.85))
    y = rng.choice(c, n, p=class_shares(rng, c))
    popularity = _popularity(rng, y)
    activity = popularity[:people] / popularity[:people].sum()
    source = rng.choice(people, int(n * log_uniform(rng, 1.2, 12)), p=activity)
    by_taste = rng.random(len(source)) < rng.uniform(0.3, 0.97)
    wanted = np.where(by_taste, y[source], rng.choice(y[people:], len(source)))
    target = people + _drawn_within(rng, y[people:], popularity[people:], wanted)
    y[people:] = -1
    return _graph(y, source, target)


def relabelled(rng: Random, data: Data, c: int) -> Data:
    """The same graph with new classes, which follow a node's degree or its surroundings."""
    W, n = data.stripped().W, len(data)
    degrees = np.maximum(W.sum(axis=1), 1)
    P = diags_array(1 / degrees) @ W
    field = rng.normal(size=(n, c))
    for _ in range(whole(rng, 2, 40)):
        field = standardised(field + 2 * P @ field)
    # Some nodes are far deeper in their community than others, which should not decide the cuts.
    field = standardised(np.arcsinh(field / np.median(abs(field) + 1e-9, axis=0)))
    roles = standardised(np.stack([np.log(degrees), P @ np.log(degrees)], axis=1))
    by_role, by_place = rng.permutation([1, float(rng.choice([0, 0.3, 1]))])
    noise = log_uniform(rng, 0.2, 3)
    if rng.random() < 0.5:
        quantity = by_role * roles @ [1, 0.4 * rng.normal()] + by_place * field[:, 0]
        y = cut_by_quantiles(rng, quantity + noise * rng.normal(size=n), min(c, 6))
    else:
        logits = by_role * roles @ (rng.normal(size=(2, c)) * [[0.8], [0.5]]) + by_place * field
        y = (1.5 * logits / noise + np.log(class_shares(rng, c)) + rng.gumbel(size=(n, c))).argmax(
            1
        )
    return replace(data, y=np.where(data.y < 0, -1, y))


def weighted(rng: Random, data: Data) -> Data:
    """Heavy-tailed weights, like counts of contacts, that are mostly higher within a class."""
    once = triu(data.W + data.W.T).tocoo()
    alike = data.y[once.row] == data.y[once.col]
    logs = rng.uniform(0.2, 2) * rng.normal(size=once.nnz) + rng.uniform(0, 2) * alike
    W = matrix(once.row, once.col, len(data), np.exp(logs))
    return replace(data, W=W + W.T)


def rare_and_faint(rng: Random, n: int, c: int) -> Data:
    """A rare class, such as fraud, of which the graph gives only a hint."""
    data = (block_model if rng.random() < 0.5 else latent_space)(rng, n, whole(rng, 2, 8))
    leaning = rng.uniform(0, 1) * rng.normal(size=data.classes)[data.y]
    leaning += 0.4 * rng.normal() * np.log(1 + data.stripped().W.sum(axis=1))
    leaning += rng.gumbel(size=n)
    return replace(data, y=1 * (leaning > np.quantile(leaning, 1 - log_uniform(rng, 0.01, 0.15))))


# Each with how often it is drawn.
GENERATORS = {
    block_model: 0.27,
    coloured: 0.05,
    rare_and_faint: 0.12,
    latent_space: 0.15,
    mesh: 0.08,
    scattered: 0.05,
    joined_parts: 0.12,
    planted: 0.09,
    two_sided: 0.07,
}
