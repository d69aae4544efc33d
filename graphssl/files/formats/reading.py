"""A graph from a file in any format that is not a table."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.sparse import coo_array, issparse

from graphssl.files.edges import edge_graph
from graphssl.files.formats.networks import NETWORKS
from graphssl.files.matrices import MATRICES, read_matrix, row_names
from graphssl.files.source import Source
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.matrices import from_matrix

READABLE = *NETWORKS, *MATRICES


def read_format(
    source: Source,
    *,
    weight: str | None,
    directed: bool | None,
    self_loops: bool,
    nodes: Iterable[str],
) -> Any:
    """A NetworkX graph where the format holds attributes, and otherwise an AffinityGraph."""
    if directed is not None and source.suffix in NETWORKS:
        raise source.error("it says itself whether it is directed.")
    if nodes and source.suffix in MATRICES:
        raise source.error("a matrix has its own nodes, and takes no table of them.")
    if source.suffix in NETWORKS:
        import networkx as nx

        kind, parse = NETWORKS[source.suffix]
        with source.parsing(kind):
            G = parse(nx, source)
        if len(names := {node: str(node) for node in G}) > len(set(names.values())):
            raise source.error("two nodes are written alike, one as a number and one as text.")
        G = G if all(type(node) is str for node in G) else nx.relabel_nodes(G, names)
        G.add_nodes_from(nodes)
        for *_, attributes in G.edges(data=True):
            for name in {"Weight", "WEIGHT"} & attributes.keys():
                attributes.setdefault("weight", attributes[name])
        return G
    with source.parsing("a matrix"):
        return _from_matrix(source, weight, directed, self_loops)


def _from_matrix(
    source: Source, weight: str | None, directed: bool | None, loops: bool
) -> AffinityGraph:
    if weight not in ("weight", None):
        raise source.error(f"a matrix has no column {weight!r}.")
    M = read_matrix(source, "edges")
    if issparse(M) or (M.ndim == 2 and M.shape[0] == M.shape[1]):
        W = coo_array(M if weight else M != 0)
        graph = from_matrix(W, row_names(source, W.shape[0]), self_loops=loops)
        return graph.undirected if directed is False else graph
    if M.ndim != 2 or 2 not in M.shape or M.dtype.kind not in "iu" or M.min() < 0:
        raise source.error(
            f"an array of shape {M.shape} is neither a square matrix nor pairs of row numbers. "
            "For points, give --points."
        )
    source.require(200 * (n := int(M.max()) + 1))
    i, j = M.T if M.shape[1] == 2 else M
    return edge_graph(row_names(source, n), i, j, np.ones(len(i)), bool(directed), loops)
