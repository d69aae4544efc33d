"""Breadth-first search, and what it tells: components, an order of the nodes, and a bandwidth."""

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
    """Of a symmetric matrix. One search from its largest hub usually covers nearly all of it."""
    n = W.shape[0]
    hub = int(np.diff(W.indptr).argmax())
    order, parents = csgraph.breadth_first_order(W, hub)
    place = np.full(n, -1, np.int32)
    place[order] = np.arange(len(order), dtype=np.int32)
    # In this order no neighbour of a node comes earlier than its parent does.
    children = order[1:]
    bandwidth = (place[children] - place[parents[children]]).max(initial=0)
    components = np.zeros(n, np.int32)
    if len(order) == n:
        return Traversal(components, order, int(bandwidth))

    others = np.flatnonzero(place < 0)
    rest = W[others][:, others]
    # On a symmetric matrix the strong components are the components, and need no transpose.
    _, numbers = csgraph.connected_components(rest, connection="strong")
    components[others] = 1 + numbers
    rest_order = csgraph.reverse_cuthill_mckee(rest, symmetric_mode=True)
    place[rest_order] = np.arange(len(others), dtype=np.int32)
    bandwidth = (place[sources(rest)] - place[rest.indices]).max(initial=bandwidth)
    return Traversal(components, np.concatenate([order, others[rest_order]]), int(bandwidth))


def downstream(W: Sparse, starts: Array) -> Array:
    """Mark the nodes that a path along the edges of W leads to from the marked `starts`."""
    # One search does for all of them, from an extra node that points to each.
    n = W.shape[0]
    indices = np.concatenate([W.indices, np.flatnonzero(starts)], dtype=np.int32)
    indptr = np.append(W.indptr, np.int32(len(indices)))
    rooted = csr_array((np.ones(len(indices)), indices, indptr), shape=(n + 1, n + 1))
    found = np.zeros(n + 1, bool)
    found[csgraph.breadth_first_order(rooted, n, return_predecessors=False)] = True
    return found[:n]
