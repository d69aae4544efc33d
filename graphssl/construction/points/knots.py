"""Join knots of nearly identical points to their surroundings.

In a knot every point has all its nearest neighbours inside, so no link leaves it. It also fills
the lists of the points around it. The mend is to let its densest point, the seed, stand for it. The
seed, and the points that were crowded, seek their neighbours as if the rest were not there.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from graphssl._utils.arrays import Array, moved, on_host
from graphssl.construction.edges import SCALE_RANK
from graphssl.construction.features.distances import distances
from graphssl.construction.features.matrix import values_of
from graphssl.construction.points.exact import exact_nearest
from graphssl.construction.points.search import Search

# The first three are upper limits, in local scales of the points around a knot.
DENSE = 0.4  # its own mean local scale
NARROW = 1.5  # its radius
REACH = 3.0  # its distance from those points
SPECK = 1e-3  # a radius, over the distance to the next point, that makes a knot wherever it lies
DROWNED = 0.01  # a knot's local scale over an outside point's, below which their link is replaced
DEPTH = 4  # knots within knots
AROUND = 4096  # points around a small group that are looked at
LOOKED_AT = 2**18  # points around all the seeds together, or 4 for each point if that is more


def untangled(search: Search, found: Array, distance: Array) -> tuple[Array, Array]:
    """Each point's nearest neighbours and their distances, with no knot left to itself.

    Both arrays are changed in place.
    """
    k = found.shape[1]
    if k < SCALE_RANK:  # so few neighbours leave ordinary points in closed groups too
        return found, distance
    rows = np.arange(len(found))  # the points that `search` holds
    near, length = on_host(found), on_host(distance)
    for _ in range(DEPTH):
        seeds, sizes = _seeds(search, near, length[:, SCALE_RANK - 1])
        if not len(seeds):
            break
        # A knot is seldom much larger than its closed group, and the work must stay linear.
        count = min(max(AROUND, 4 * sizes.max()), max(LOOKED_AT, 4 * len(rows)) // len(seeds))
        hidden = _knotted(search, seeds, length[:, SCALE_RANK - 1], int(min(count, len(rows))))
        hidden[seeds] = False
        kept = np.flatnonzero(~hidden)
        if not k < len(kept) < len(rows):
            break
        stale = np.flatnonzero(hidden[near[kept]].any(axis=1))
        # A dense core may be all that its diffuse halo is near, so the halo keeps its links.
        scale = length[:, SCALE_RANK - 1]
        drowned = (hidden[near] & (scale[near] < DROWNED * scale[:, None])).any(axis=1)
        drowned[seeds] = True
        changed = np.flatnonzero(drowned[kept])

        X = search.X[moved(kept, found)]
        search = Search(X, "kdtree" if search.method == "kdtree" else "exact")
        renumbered = np.cumsum(~hidden) - 1
        rows, near, length = rows[kept], renumbered[near[kept]], length[kept]
        if len(stale):
            again, how_far = map(on_host, search.nearest(X[moved(stale, found)], k + 1))
            near[stale], length[stale] = again[:, 1:], how_far[:, 1:]  # the nearest is itself
        found[moved(rows[changed], found)] = moved(rows[near[changed]], found, np.int32)
        distance[moved(rows[changed], found)] = moved(length[changed], found)
    return found, distance


def _seeds(search: Search, near: Array, scale: Array) -> tuple[Array, Array]:
    """The densest point of each group that no link leaves and may be a knot, and its size."""
    n, target = len(near), near[:, :SCALE_RANK]
    indptr = SCALE_RANK * np.arange(n + 1)
    links = csr_array((np.ones(target.size), target.ravel(), indptr), shape=(n, n))
    count, group = connected_components(links, connection="strong")
    closed = np.ones(count, bool)
    closed[group[(group[target] != group[:, None]).any(axis=1)]] = False

    least = np.full(count, np.inf)
    np.minimum.at(least, group, scale)
    members = np.flatnonzero(closed[group])
    densest = members[scale[members] == least[group[members]]]
    seed = np.zeros(count, int)
    seed[group[densest]] = densest

    # Ordinary clusters are too wide to be knots anywhere, and need no further search.
    radius = np.zeros(count)
    np.maximum.at(radius, group[members], _between(search, members, seed[group[members]]))
    diameter = 2 * _between(search, np.arange(n), np.zeros(n, int)).max()
    dense_and_narrow = (least < DENSE * scale.max()) & (radius < NARROW * scale.max())
    possible = closed & (dense_and_narrow | (radius < SPECK * diameter))
    return seed[possible], np.bincount(group)[possible]


def _between(search: Search, a: Array, b: Array) -> Array:
    X, like = search.X, values_of(search.X)
    return np.asarray(on_host(distances(X, moved(a, like), X, moved(b, like))))


def _knotted(search: Search, seeds: Array, scale: Array, count: int) -> Array:
    """Mark the points of the smallest knot among the `count` nearest to each seed, if any."""
    X, n = search.X, len(scale)
    queries = X[moved(seeds, values_of(X))]
    if search.method == "kdtree":
        around, length = search.nearest(queries, count)
    else:
        around, length = map(on_host, exact_nearest(X, queries, count))

    # Column j asks whether the nearest j + 1 points are a knot, and the next lies outside it.
    radius, gap, outside = length[:, :-1], length[:, 1:], scale[around[:, 1:]]
    # The outer points of a knot have large scales too, but only a few of them come in a row.
    spacing = outside.copy()
    for step in range(1, SCALE_RANK):
        spacing[:, :-step] = np.minimum(spacing[:, :-step], outside[:, step:])
    inside = np.cumsum(scale[around[:, :-1]], axis=1) / np.arange(1, count)
    dense = inside < DENSE * spacing
    among_others = dense & (radius < NARROW * spacing) & (gap < REACH * spacing)
    ends = among_others | (radius < SPECK * gap)
    ends[:, :SCALE_RANK] = False
    size = np.where(ends.any(axis=1), ends.argmax(axis=1) + 1, 0)

    knotted = np.zeros(n, bool)
    knotted[around[np.arange(count) < size[:, None]]] = True
    return knotted
