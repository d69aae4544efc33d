"""NetworkX's two classifiers, for `backend="graphssl"`.

They give NetworkX's own answer, which is where its iteration stands after `max_iter` steps. So
that even ties fall the same way, they do its arithmetic in its order.
"""

import warnings
from collections.abc import Callable, Hashable
from itertools import pairwise
from typing import Any

import networkx as nx
import numpy as np

from graphssl._utils.arrays import Array, Sparse, scaled
from graphssl._utils.errors import UnreachedWarning
from graphssl._utils.threads import in_parallel, thread_count
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.networks import read_network


def convert_from_nx(G: Any, **options: Any) -> Any:
    """NetworkX would ask for no weights, and its cache misses edits. So each call reads G."""
    return G


def convert_to_nx(result: Any, **options: Any) -> Any:
    return result


def harmonic_function(G: Any, max_iter: int = 30, label_name: Hashable = "label") -> list[Any]:
    def step(graph: AffinityGraph, labelled: Array) -> Sparse:
        return scaled(graph.weights, ~labelled / graph.degrees)

    return _iterate(G, label_name, max_iter, step, 1.0)


def local_and_global_consistency(
    G: Any, alpha: float = 0.99, max_iter: int = 30, label_name: Hashable = "label"
) -> list[Any]:
    def step(graph: AffinityGraph, labelled: Array) -> Sparse:
        root = 1 / np.sqrt(graph.degrees)
        return alpha * scaled(graph.weights, root, root)

    return _iterate(G, label_name, max_iter, step, 1 - alpha)


def _iterate(
    G: Any, name: Hashable, steps: int, step: Callable[[AffinityGraph, Array], Sparse], size: float
) -> list[Any]:
    # NetworkX has just cached G as its own conversion, and would warn of that on the next call.
    (getattr(G, "__networkx_cache__", None) or {}).get("backends", {}).pop("graphssl", None)
    given = {row: data[name] for row, data in enumerate(G.nodes.values()) if name in data}
    if not given:
        raise nx.NetworkXError(f"No node on the input graph is labeled by '{name}'.")
    column = {label: j for j, label in enumerate(dict.fromkeys(given.values()))}
    rows, columns = np.array(list(given)), np.array([column[label] for label in given.values()])
    P = step(read_network(G, "weight", self_loops=True), np.isin(np.arange(len(G)), rows))

    count = thread_count() if P.nnz > 2**16 else 1
    cuts = [0, *np.searchsorted(P.indptr, np.arange(1, count) * P.nnz // count), len(G)]
    bands = [(slice(a, b), P[a:b]) for a, b in pairwise(cuts)]
    F, following = np.zeros((2, len(G), len(column)))

    def multiply(start: int, stop: int) -> None:
        for band, M in bands[start:stop]:
            following[band] = M @ F

    for _ in range(steps):
        in_parallel(multiply, len(bands))
        following[rows, columns] += size
        F, following = following, F
    if empty := int((~F.any(axis=1)).sum()):
        warnings.warn(
            f"{empty:,} of {len(G):,} nodes got no label mass in {steps} steps, so they have the "
            "first class, as in NetworkX. graphssl.classify tells which no label can reach.",
            UnreachedWarning,
            stacklevel=3,
        )
    labels: list[Any] = np.array(list(column))[F.argmax(axis=1)].tolist()
    return labels
