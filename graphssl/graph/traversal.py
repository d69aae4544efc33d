"""One breadth-first walk over a graph, and what it tells: components, an order, and a width."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csgraph, csr_array

from graphssl._utils.arrays import Array, Sparse, sources


@dataclass(frozen=True)
class Traversal:
    components: Array  # each node's component, numbered from 0
    order: Array  # an order of the nodes that keeps neighbours close
    bandwidth: int  # the farthest that an edge reaches in that order: small on meshes and paths


def traverse(W: Sparse) -> Traversal:
    """Traversal a symmetric matrix. One search usually covers nearly all of it."""
    n = W.shape[0]
    order, parents = csgraph.breadth_first_order(W, int(np.diff(W.indptr).argmax()))
    place = np.full(n, -1, np.int32)
    place[order] = np.arange(len(order), dtype=np.int32)
    width = (np.arange(1, len(order)) - place[parents[order[1:]]]).max(initial=0)
    components = np.zeros(n, np.int32)
    if len(order) < n:
        others = np.flatnonzero(place < 0)
        rest = W[others][:, others]
        components[others] = 1 + csgraph.connected_components(rest, connection="strong")[1]
        rest_order = csgraph.reverse_cuthill_mckee(rest, symmetric_mode=True)
        place[rest_order] = np.arange(len(others), dtype=np.int32)
        width = (place[sources(rest)] - place[rest.indices]).max(initial=width)
        order = np.concatenate([order, others[rest_order]])
    return Traversal(components, order, int(width))


def downstream(W: Sparse, starts: Array) -> Array:
    """Mark the nodes that a path along the edges of W leads to from the marked `starts`."""
    n = W.shape[0]
    indices = np.concatenate([W.indices, np.flatnonzero(starts)], dtype=np.int32)
    indptr = np.append(W.indptr, np.int32(len(indices)))
    rooted = csr_array((np.ones(len(indices)), indices, indptr), shape=(n + 1, n + 1))
    found = np.zeros(n + 1, bool)
    found[csgraph.breadth_first_order(rooted, n, return_predecessors=False)] = True
    return found[:n]
