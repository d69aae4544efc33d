"""Cut the edges into bands of rows. A node lives in the band that its name's hash falls in."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csr_array

from graphssl._utils.arrays import Array, Sparse
from graphssl._utils.errors import InputError
from graphssl.distributed.cluster import Cluster, Held
from graphssl.distributed.edges import Parts, hashes
from graphssl.graph.band import end_to_end
from graphssl.graph.matrices import HEAVIEST, MOST_ENTRIES

EDGES = 20_000_000  # a band, at most
ROOM = 400  # bytes of a thread's memory for each edge of the band that it builds
NOBODY = np.iinfo(np.int32).max


@dataclass(frozen=True)
class Block:
    """Some rows of W + Wᵀ. Its columns start at its own first node, and wrap around."""

    number: int
    first: int
    weights: Sparse
    strengths: Array

    def gathered(self, blocks: list[Array]) -> Array:
        """Every band's rows of something, in the order of this one's columns."""
        return end_to_end(blocks, first=self.number)

    @property
    def rows(self) -> slice:
        return slice(self.first, self.first + len(self.strengths))

    def reweighted(self, weights: Array) -> Block:
        """With another weight for each stored entry."""
        W = csr_array((weights, self.weights.indices, self.weights.indptr), self.weights.shape)
        return replace(self, weights=W, strengths=W.sum(axis=1))

    def __sizeof__(self) -> int:  # for Dask, which weighs what it would have to move
        return int(12 * (self.weights.nnz + len(self.strengths)))


class Blocks:
    """The graph, as it is spread over the workers.

    Attributes:
        names: Each band's node names, in the order of their hashes.
        starts: The number of each band's first node, and then of all the nodes.
    """

    def __init__(self, cluster: Cluster, parts: Parts, self_loops: bool) -> None:
        self.cluster, self.kind = cluster, parts.kind
        self.edges = edges = sum(cluster.fetch(cluster.over(len, parts.frames)))
        if not edges:
            raise InputError("The graph has no nodes.")
        size = min(EDGES, int(cluster.memory / ROOM) + 1)
        self.count = count = cluster.threads * -(-edges // (size * cluster.threads))
        seen = cluster.dealt(cluster.over(_names_by_band, parts.frames, count, parts.kind), count)
        self.names = cluster.map(_distinct, seen)
        del seen
        self.hashes = cluster.map(hashes, self.names)
        self.starts = starts = np.cumsum([0, *cluster.collect(len, self.hashes)])
        if starts[-1] > MOST_ENTRIES:
            raise InputError(f"A graph can have at most {MOST_ENTRIES:,} nodes.")
        arguments = self.hashes, parts.kind, self_loops
        entries = cluster.dealt(cluster.over(_entries_by_band, parts.frames, *arguments), count)
        self.bands = cluster.map(_band, range(count), entries, starts=starts)

    def everyone(self, held: Held) -> list[Held]:
        """For a task that needs all the bands' values."""
        return [held] * self.count

    def rows_of(self, names: list[Any]) -> Array:
        """The number of each node, or -1."""
        wanted: Array = np.array(names, self.kind)
        firsts = self.starts[:-1].tolist()
        found = self.cluster.collect(_find, self.names, self.hashes, firsts, wanted=wanted)
        return np.asarray(np.max(found, axis=0))

    def marked(self, rows: Array) -> Held:
        """For each node, its place among these rows, or NOBODY."""
        return self.cluster.map(_marked, self.bands, rows=rows)

    def components(self, rows: Array) -> Held:
        """For each node, the first of these rows that has a path to it, or NOBODY."""
        cluster = self.cluster
        first = self.marked(rows)
        while True:
            before, first = first, cluster.map(_least_around, self.bands, self.everyone(first))
            if all(cluster.collect(np.array_equal, before, first)):
                return first


def _ends(frame: Any, kind: type) -> Array:
    return np.concatenate([frame[end].to_numpy(kind) for end in ("source", "target")])


def _names_by_band(frame: Any, count: int, kind: type) -> list[Array]:
    names = pd.unique(_ends(frame, kind))
    if kind is object and (odd := [name for name in names if not isinstance(name, str)]):
        raise InputError(f"The node {odd[0]!r} is no string, as the type of its column says.")
    band = (hashes(names) >> np.uint64(32)) * np.uint64(count) >> np.uint64(32)
    return [names[band == k] for k in range(count)]


def _distinct(pieces: list[Array]) -> Array:
    names = pd.unique(np.concatenate(pieces))
    keys, order = np.unique(hashes(names), return_index=True)
    if len(keys) < len(names):
        raise InputError(f"The name {np.delete(names, order)[0]!r} shares its hash. Rename it.")
    return np.asarray(names[order])


def _find(names: Array, keys: Array, first: int, wanted: Array) -> Array:
    if not len(names):
        return np.full(len(wanted), -1)
    place = np.minimum(np.searchsorted(keys, hashes(wanted)), len(keys) - 1)
    return np.where(names[place] == wanted, first + place, -1)


def _entries_by_band(frame: Any, keys: list[Array], kind: type, loops: bool) -> list[Any]:
    wanted = hashes(_ends(frame, kind))
    order, rows = np.argsort(wanted), np.empty(len(wanted), np.int32)
    rows[order] = np.searchsorted(np.concatenate(keys), wanted[order])  # sorted, for the cache
    columns = np.roll(rows, len(frame))
    weights = np.tile(frame["weight"].to_numpy(), 2) if "weight" in frame else None
    kept = (rows != columns) | (loops & (np.arange(len(rows)) < len(frame)))
    order = order[kept[order]]
    cuts = np.searchsorted(rows[order], np.cumsum(list(map(len, keys)))[:-1])
    return [
        (rows[e], columns[e], None if weights is None else weights[e])
        for e in np.split(order, cuts)
    ]


def _band(number: int, pieces: list[Any], starts: Array) -> Block:
    first, stop, n = map(int, (*starts[number : number + 2], starts[-1]))
    rows, columns = (np.concatenate([piece[j] for piece in pieces]) - first for j in (0, 1))
    weights = np.concatenate([np.ones(len(i)) if w is None else w for i, _, w in pieces])
    W = coo_array((weights, (rows, columns % n)), shape=(stop - first, n)).tocsr()
    W.eliminate_zeros()
    if (strengths := W.sum(axis=1)).max(initial=0) > HEAVIEST:
        raise InputError(f"A node's weights add up to more than {HEAVIEST:g}. Scale them down.")
    return Block(number, first, W, strengths)


def _marked(band: Block, rows: Array) -> Array:
    first = np.full(len(band.strengths), NOBODY, np.int32)
    own = np.flatnonzero((band.first <= rows) & (rows < band.first + len(first)))
    first[rows[own] - band.first] = own
    return first


def _least_around(band: Block, blocks: list[Array]) -> Array:
    W, least = band.weights, blocks[band.number].copy()
    if len(rows := np.flatnonzero(np.diff(W.indptr))):
        around = np.minimum.reduceat(band.gathered(blocks)[W.indices], W.indptr[rows])
        least[rows] = np.minimum(least[rows], around)
    return least
