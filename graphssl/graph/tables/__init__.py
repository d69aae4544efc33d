"""From a table of edges to a graph. Importing any of these imports pyarrow.

building    from_edges
columns     the ends, weights and types, from a table or from arrays
codes       a column as its distinct values
numbering   from the names at the ends to nodes and rows
assembly    from rows and weights to a CSR matrix
"""
