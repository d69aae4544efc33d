"""From a table of edges to a graph."""

from functools import partial

import networkx as nx
import numpy as np
import pandas as pd

import graphssl
from benchmarks.measure import duration, in_new_process, race, reset_peak, resident, table

CASES = [(500_000, "integers"), (2_000_000, "integers"), (2_000_000, "text, weighted")]


def beside_networkx():
    header = "Edges", "Names", "graphssl", "By NetworkX", "Speed-up", "Bytes an edge"
    return table(header, (_row(*case) for case in CASES))


def _row(count, names):
    edges = _edges(count, names)

    def by_networkx():
        weight = "weight" if "weight" in edges else None
        return graphssl.from_networkx(nx.from_pandas_edgelist(edges, edge_attr=weight))

    (ours, theirs), (graph, expected) = race(
        partial(graphssl.from_edges, edges), by_networkx, least=1
    )
    assert graph.nodes == expected.nodes
    assert (graph.weights != expected.weights).nnz == 0
    memory = in_new_process(_peak, count, names) / count
    times = duration(ours), duration(theirs), f"{theirs / ours:.0f}x"
    return f"{count:,}", names, *times, f"{memory:.0f}"


def _edges(count, names):
    """No pair comes twice, since NetworkX would keep only its last weight."""
    rng, n = np.random.default_rng(0), count // 10
    a, b = np.sort(rng.integers(n, size=(2, count + count // 10)), axis=0)
    ends = rng.permutation(n)[np.array(np.divmod(rng.permutation(np.unique(a * n + b))[:count], n))]
    if names == "integers":
        return pd.DataFrame({"source": ends[0], "target": ends[1]})
    source, target = np.array([f"user{k}" for k in range(n)], object)[ends]
    return pd.DataFrame({"source": source, "target": target, "weight": rng.uniform(0.5, 2, count)})


def _peak(count, names):
    edges = _edges(count, names)
    graphssl.from_edges(edges[:300_000])  # loads whatever this size needs
    reset_peak()
    before = resident()
    graphssl.from_edges(edges)
    return resident("VmHWM") - before
