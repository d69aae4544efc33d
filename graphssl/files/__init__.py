"""Graphs, labels and points from files, and results to files. Node names are always strings.

Its modules::

    source    a file's bytes and text, and errors that name it
    cells     text to rows of cells: separators, comments and blank lines
    bulk      the same, quickly, for the long regular part
    headers   rows to a table: titles, headers and comments
    table     named columns
    numbers   cells to numbers
    formulas  text that a spreadsheet would run
    edges     edge lists
    nodes     label files, node tables and points
    features  the nodes' numbers or words
    graphs    every format of graph
    writing   results, written whole or not at all
"""

from graphssl.files.features import read_features
from graphssl.files.graphs import read_graph
from graphssl.files.nodes import read_labels, read_nodes, read_points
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
