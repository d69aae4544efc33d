"""Awkward inputs of any size, in each of the forms that graphssl takes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import networkx as nx
import numpy as np
from scipy import sparse

from benchmarks import inputs


def hubs(n, classes, seed):
    """Each node follows three of 2 x classes hubs, mostly of its own class, and one other node."""
    rng, nodes = np.random.default_rng(seed), np.arange(n)
    y, source = nodes % classes, np.tile(nodes, 3)
    own = y[source] + classes * rng.integers(2, size=3 * n)
    hub = np.where(rng.random(3 * n) < 0.8, own, rng.integers(2 * classes, size=3 * n))
    return inputs.undirected(np.append(source, nodes), np.append(hub, rng.permutation(n)), n), y


def path(n, classes, seed):
    """One long path in a shuffled order, whose classes are stretches of it."""
    order = np.random.default_rng(seed).permutation(n)
    return inputs.undirected(order[:-1], order[1:], n), np.argsort(order) * classes // n


def islands(n, classes, seed):
    """Paths of 10 nodes with chords, each half of one class and half of another."""
    rng, nodes = np.random.default_rng(seed), np.arange(n)
    chords = np.minimum(nodes // 5 * 5 + rng.integers(5, size=n), n - 1)
    target = np.append(np.where(nodes % 10, nodes - 1, nodes), chords)
    y = rng.permutation(n // 5 + 1)[nodes // 5] % classes
    return inputs.undirected(np.tile(nodes, 2), target, n), y


def words(y, seed):
    """Counts of 30 words a row out of 5,000, of which a quarter are its class's own."""
    rng, rows = np.random.default_rng(seed), np.repeat(np.arange(len(y)), 30)
    word = (5000 * rng.random(len(rows)) ** 2).astype(int)
    word = np.where(rng.random(len(rows)) < 0.25, word // 50 + 100 * y[rows] % 4900, word)
    ends = rows.astype(np.int32), word.astype(np.int32)
    return sparse.csr_array((np.ones(len(rows)), ends), shape=(len(y), 5000))


def documents(n, classes, seed):
    y = np.random.default_rng(seed).integers(classes, size=n)
    return words(y, seed), y


def cloud(n, classes, seed, d):
    """Gaussians that overlap a little, whatever the dimension."""
    rng = np.random.default_rng(seed)
    y, latent = rng.permutation(n) % classes, min(d, 8)
    centres = rng.normal(size=(classes, latent)) * 2 * classes ** (1 / latent)
    X = (centres[y] + rng.normal(size=(n, latent))) @ np.linalg.qr(rng.normal(size=(d, latent)))[
        0
    ].T
    return X + 0.1 * rng.normal(size=(n, d)), y


@dataclass
class Case:
    """A graph's weights, or points, with true classes and some labels."""

    make: Callable
    n: int
    classes: int = 10
    share: float = 0.01
    named: bool = False
    kind: type = nx.Graph

    def __post_init__(self):
        self.classes = min(self.classes, max(self.n // 20, 2))
        self.matrix, self.y = self.make(self.n, self.classes, 11)
        self.y = np.unique(self.y, return_inverse=True)[1]
        self.rows = inputs.draw(self.y, max(int(self.share * self.n), 2 * self.classes), 12)
        self.given = inputs.only(self.y, self.rows)

    @cached_property
    def network(self):
        names = [f"user{i}" if self.named else i for i in range(self.n)]
        edges = np.random.default_rng(0).permutation(
            np.transpose(sparse.triu(self.matrix).nonzero())
        )
        if self.kind is nx.MultiGraph:
            edges = np.vstack([edges, edges[::3]])
        G = self.kind()
        G.add_nodes_from(names)
        G.add_edges_from((names[u], names[v]) for u, v in edges.tolist())
        nx.set_node_attributes(G, {names[i]: int(self.y[i]) for i in self.rows}, "label")
        return G

    def accuracy(self, guesses):
        return float(np.mean((np.asarray(guesses) == self.y)[self.given < 0]))


GRAPHS = {
    "social": partial(Case, inputs.social),
    "mesh": partial(Case, inputs.mesh),
    "hubs": partial(Case, hubs),
    "path": partial(Case, path),
    "components": partial(Case, islands, share=0.2),
}
LABELS = {
    "2 classes": partial(Case, inputs.social, classes=2),
    "200 classes": partial(Case, inputs.social, classes=200),
    "0.01% labelled": partial(Case, inputs.social, classes=2, share=1e-4),
    "50% labelled": partial(Case, inputs.social, share=0.5),
}
POINTS = {
    "2 columns": partial(Case, partial(cloud, d=2)),
    "20 columns": partial(Case, partial(cloud, d=20)),
    "300 columns": partial(Case, partial(cloud, d=300)),
    "sparse words": partial(Case, documents),
}
