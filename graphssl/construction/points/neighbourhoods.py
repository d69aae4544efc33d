"""Who is joined to whom. Each kind of neighbourhood serves the fitted points and new ones alike."""

from functools import cached_property
from typing import Any, Protocol

import numpy as np
from scipy.sparse import issparse

from graphssl._utils.arrays import Array, moved, on_gpu, on_host, repeated, zeros
from graphssl._utils.errors import InputError
from graphssl._utils.memory import require_memory
from graphssl.construction.edges import Links
from graphssl.construction.features.distances import in_metric
from graphssl.construction.features.matrix import Features, squared_norms, values_of
from graphssl.construction.points.copies import originals
from graphssl.construction.points.knots import untangled
from graphssl.construction.points.places import Places
from graphssl.construction.points.search import Search
from graphssl.graph.matrices import MOST_ENTRIES, offsets

BYTES_PER_EDGE = 64  # at the peak, when the graph is made undirected


class Neighbourhood(Protocol):
    directed: bool

    def links(self, Q: Features | None) -> Links:
        """The edges from each query to the points, or with no queries among the points."""
        ...


def require_edges(
    count: float, what: str, advice: str, like: Array, size: int = BYTES_PER_EDGE
) -> None:
    what = f"{what}, with about {count:,.0f} edges,"
    require_memory(size * count, what, advice, gpu=on_gpu(like))
    if count > MOST_ENTRIES:
        raise InputError(f"{what} is over the limit of {MOST_ENTRIES:,}. {advice}")


def usable(X: Features, metric: str) -> Array:
    """A row of zeros has no direction, so under the cosine metric it has no neighbours."""
    if metric == "cosine":
        return squared_norms(X) > 0
    return ~zeros(values_of(X), X.shape[0], dtype=bool)


class Nearest:
    """The k nearest places. Identical points are one place, so that they cannot crowd out the rest.

    Each point also has links to its own copies. The links that lead to a place are dealt out among
    the points there.
    """

    directed = True

    def __init__(self, X: Features, k: int, metric: str, search: str) -> None:
        self.metric, self.usable = metric, usable(X, metric)
        self.original = originals(_rounded(X) if metric == "cosine" else X)
        self.own = np.arange(X.shape[0], dtype=np.int32, like=self.original)
        self.places = self.own[(self.original == self.own) & self.usable]
        self.k = k
        require_edges(
            X.shape[0] * k, f"The graph of {k:,} neighbours", "Use a smaller k.", self.own
        )
        self.search = Search(X if len(self.places) == X.shape[0] else X[self.places], search)

    def __str__(self) -> str:
        return str(self.search)

    def links(self, Q: Features | None) -> Links:
        k = min(self.k, len(self.places) - (Q is None))
        if k:
            found, distance = self.search.nearest(Q, k)
        else:  # all the points are in one place
            found, distance = zeros(self.own, 1, 0, dtype=np.int32), zeros(self.own, 1, 0)
        if Q is None:
            found, distance = untangled(self.search, found, distance)
        found, distance = self.places[found], in_metric(distance, self.metric)
        sources = self.usable if Q is None else usable(Q, self.metric)
        if len(self.places) == int(self.usable.sum()) and (Q is not None or self.usable.all()):
            return _kept(found, distance, sources[:, None], self.metric)
        if Q is None:
            return self._among_copies(found, distance)
        return self._to_copies(_kept(found, distance, sources[:, None], self.metric))

    @cached_property
    def _copies(self) -> Places:
        # Rows with no direction are no copies of one another.
        return Places(np.where(self.usable, self.original, self.own))

    def _among_copies(self, found: Array, distance: Array) -> Links:
        """The links of the points, from those of the places."""
        count = len(self.own) * self.k + int(self._copies.twin_counts.sum())
        require_edges(count, "The graph with its copies", "Drop repeated rows.", self.own)
        place = np.minimum(np.searchsorted(self.places, self.original), len(self.places) - 1)
        target = self._copies.dealt(found[place], self.own[:, None])
        sources = self.usable & self._copies.gates
        links = _kept(target, distance[place], sources[:, None], self.metric)
        source, twin = self._copies.twins(self.own)
        return _extended(links, source, twin, zeros(distance, len(twin)))

    def _to_copies(self, links: Links) -> Links:
        """Link each new point to the twins of its nearest point too, so that they all vote."""
        assert links.distance is not None
        linked = np.flatnonzero(np.diff(links.indptr))
        nearest = links.indptr[linked]
        index, twin = self._copies.twins(links.target[nearest])
        return _extended(links, linked[index], twin, links.distance[nearest[index]])


def _extended(links: Links, source: Array, target: Array, distance: Array) -> Links:
    """These links and some more."""
    assert links.distance is not None
    source = np.concatenate([source, repeated(links.indptr)])
    order = np.argsort(source, kind="stable")
    indptr = np.searchsorted(source[order], np.arange(len(links.indptr), like=source))
    return Links(
        indptr.astype(np.int32),
        np.concatenate([target, links.target])[order],
        distance=np.concatenate([distance, links.distance])[order],
    )


def _rounded(X: Features) -> Features:
    """Multiples of one row are the same point, though scaling them to length 1 rounds."""
    X = X.copy()
    np.around(values_of(X), 12, out=values_of(X))
    return X


def _kept(found: Array, distance: Array, keep: Array, metric: str) -> Links:
    if metric == "cosine":  # rows with nothing in common all tie, and none is a neighbour
        keep = keep & (abs(distance - 1) > 1e-12)
    if keep.all():
        indptr = np.arange(len(found) + 1, dtype=np.int32, like=found) * found.shape[1]
        return Links(indptr, found.ravel(), distance=distance.ravel())
    keep = keep & np.ones_like(found, bool)
    return Links(offsets(keep.sum(axis=1)), found[keep], distance=distance[keep])


class Ball:
    """Every point within a radius."""

    directed = False

    def __init__(self, X: Features, radius: float, metric: str, search: str) -> None:
        self.X, self.metric, self.search = X, metric, Search(X, search)
        self.radius = float(np.sqrt(2 * radius) if metric == "cosine" else radius)

    def __str__(self) -> str:
        return str(self.search)

    def links(self, Q: Features | None) -> Links:
        queries = self.X if Q is None else Q
        n, what, advice = queries.shape[0], "The ball graph", "Use a smaller radius, or k."
        if n * self.X.shape[0] > 2**24:
            sample = queries[np.random.default_rng(0).integers(n, size=64)]
            found = sum(len(query) for query, _, _ in self.search.within(sample, self.radius))
            require_edges(found * n / 64, what, advice, queries)
        sources, targets = usable(queries, self.metric), usable(self.X, self.metric)
        blocks, total = [], 0
        for query, point, distance in self.search.within(queries, self.radius):
            keep = sources[query] & targets[point] & ((query != point) | (Q is not None))
            blocks.append(
                (query[keep].astype(np.int32), point[keep].astype(np.int32), distance[keep])
            )
            require_edges(total := total + len(query), what, advice, query, BYTES_PER_EDGE - 16)
        query, point, distance = map(np.concatenate, zip(*blocks, strict=True))
        indptr = np.searchsorted(query, np.arange(n + 1, like=query)).astype(np.int32)
        return Links(indptr, point, distance=in_metric(distance, self.metric))


class Everyone:
    """The complete graph. Its distances are computed a block at a time, and never all held."""

    directed = False

    def __init__(self, X: Features, metric: str) -> None:
        self.usable, self.metric = usable(X, metric), metric

    def __str__(self) -> str:
        return "complete"

    def links(self, Q: Features | None) -> Links:
        points = np.flatnonzero(self.usable).astype(np.int32)
        sources = self.usable if Q is None else usable(Q, self.metric)
        m, width = int(sources.sum()), len(points) - (Q is None)
        require_edges(m * width, "The complete graph", "Use k, such as k=10.", points, size=36)
        rank = np.arange(width, dtype=np.int32, like=points)
        if Q is None:  # each row skips its own point
            target = np.where(rank < np.arange(m, like=rank)[:, None], points[:-1], points[1:])
        else:
            target = np.tile(points, m)
        return Links(offsets(sources * width), target.ravel())


class Given:
    """The user's own neighbours. A new point gets as many, from an exact search."""

    directed = True

    def __init__(self, X: Features, neighbors: Any, metric: str) -> None:
        self.X, self.metric, n = X, metric, X.shape[0]
        neighbors = on_host(neighbors)
        if issparse(neighbors) and neighbors.shape == (n, n):
            pattern = neighbors.tocsr()
            source, target = repeated(pattern.indptr), pattern.indices
        else:
            try:
                table = np.asarray(neighbors)
            except ValueError:
                table = np.asarray(None)
            if table.ndim != 2 or len(table) != n or table.dtype.kind not in "iu":
                raise InputError(
                    f"neighbors must be {n:,} rows of row numbers, padded with -1, "
                    f"or a sparse {n:,} x {n:,} matrix."
                )
            source, target = np.repeat(np.arange(n), table.shape[1]), table.ravel().astype(np.int64)
        if (outside := (target < -1) | (target >= n)).any():
            edge = outside.argmax()
            raise InputError(
                f"Row {source[edge]} of neighbors holds {target[edge]}, not a row number."
            )
        keep = (target >= 0) & (target != source)
        source, self.target = np.divmod(np.unique(source[keep] * np.int64(n) + target[keep]), n)
        self.counts = np.bincount(source, minlength=n)

    def __str__(self) -> str:
        return "given"

    @cached_property
    def _nearest(self) -> Nearest:
        return Nearest(self.X, max(int(np.median(self.counts)), 1), self.metric, "exact")

    def links(self, Q: Features | None) -> Links:
        if Q is None:
            like = values_of(self.X)
            return Links(moved(offsets(self.counts), like), moved(self.target, like, np.int32))
        return self._nearest.links(Q)
