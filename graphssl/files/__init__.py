"""Graphs, labels and points from files, and results to files. Node names are always strings.

A table passes through these modules in turn::

    source      a file's bytes and text, and the messages that name it
    stored      Parquet and workbooks
    records     the grammar of delimited text
    layout      the top of a file, as settled by `delimiters`, `titles` and `headers`
    delimited   the rows, by Arrow's parser, after `comments` and `tidying` if they need it
    table       named columns, whatever the file
    numbers     cells to numbers
    names       when two names are one node, and which labels mean none

and is then read by `edges` (with `edge_columns`), `adjacency`, `nodes`, `node_lists` or `features`.
The other formats of graph are in `formats` and `matrices`, and `graphs` chooses among them all.
`writing` writes results.
"""

from graphssl.files.features import read_features, read_points
from graphssl.files.graphs import read_graph
from graphssl.files.nodes import read_labels, read_nodes
from graphssl.files.source import Dialect
from graphssl.files.writing import write_result

__all__ = [
    "Dialect",
    "read_features",
    "read_graph",
    "read_labels",
    "read_nodes",
    "read_points",
    "write_result",
]
