"""Graphs larger than one machine, on Dask. It needs the extra `dask`.

cluster   run a function on every block, where that block lives
edges     a table or files of edges, as checked parts
blocks    those parts, cut by node into bands of the matrix
operator  the block operations that the iteration is written in
solving   the error bound and the far nodes
"""

from graphssl._utils.extras import needs

with needs("dask", "graphssl.distributed"):
    from graphssl.distributed.classification import classify

__all__ = ["classify"]
