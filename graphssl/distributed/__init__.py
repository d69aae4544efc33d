"""Graphs larger than one machine, on Dask. It needs the extra `dask`.

The solver is the one in `graphssl.solvers`. This package gives it arrays, a graph and an operator
whose rows are spread over the workers, in bands.

cluster          run a function on every band, where that band lives
edges            a table or files of edges, as checked parts
blocks           those parts, cut by node into bands of the matrix
banded           an array with a piece on each band, which NumPy code passes through
graph            the bands, as the graph that the solver is given
operator         the block operations that the iteration is written in
solver           ties these to the solver
row_by_row       runs a linear rule: a system from each band, one solve, and each band's classes
lockstep         runs ordinary code on every band, stopping it where it needs the others
band_rule        a rule such as the default, as it runs that way on one band
in_bands         runs it on all of them, and answers what they ask
results          from each band's classes to the table that is returned
classification   the front end
"""

from graphssl._utils.extras import needs

with needs("dask", "graphssl.distributed"):
    from graphssl.distributed.classification import classify

__all__ = ["classify"]
