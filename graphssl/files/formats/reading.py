"""A graph from a file in any format that is not a table."""

from typing import Any

from scipy.sparse import coo_array, issparse

from graphssl.files.formats.lines import read_adjacency_list, read_pajek, read_sif
from graphssl.files.formats.markup import read_gexf, read_graphml
from graphssl.files.formats.nested import read_gml, read_json
from graphssl.files.formats.networks import add_nodes, network
from graphssl.files.matrices import BYTES_PER_ROW, MATRICES, read_matrix, row_names
from graphssl.files.source import Source
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.matrices import from_matrix
from graphssl.graph.tables.building import from_edges

NETWORKS = {
    ".adjlist": ("an adjacency list", read_adjacency_list),
    ".gexf": ("GEXF", read_gexf),
    ".gml": ("GML", read_gml),
    ".graphml": ("GraphML", read_graphml),
    ".json": ("node-link JSON", read_json),
    ".net": ("Pajek", read_pajek),
    ".sif": ("SIF", read_sif),
}
READABLE = *NETWORKS, *MATRICES


def read_format(
    source: Source,
    weight: str | None,
    directed: bool | None,
    self_loops: bool,
    nodes: list[str],
    node_column: str | None,
) -> Any:
    """A NetworkX graph, or for a matrix an AffinityGraph. `source.notes` say how it was read."""
    if source.suffix in MATRICES:
        if nodes or node_column is not None:
            raise source.error("a matrix has its own nodes, and takes no table or column of them.")
        with source.parsing("a matrix"):
            return _from_matrix(source, weight, directed, self_loops)
    kind, read = NETWORKS[source.suffix]
    with source.parsing(kind):
        contents = read(source)
        if directed is not None and contents.directed is not None:
            raise source.error("it says itself whether it is directed.")
        if contents.directed is None:
            contents = contents._replace(directed=bool(directed))
        source.note(f"{kind}, {'directed' if contents.directed else 'undirected'}")
        G = network(source, contents, node_column, weight)
    add_nodes(source, G, nodes)
    return G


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
    n = int(M.max()) + 1
    source.require(BYTES_PER_ROW * n)
    i, j = M.T if M.shape[1] == 2 else M
    graph = from_edges((i, j), nodes=range(n), directed=bool(directed), self_loops=loops)
    return AffinityGraph(row_names(source, n), graph.weights, graph.directed)
