"""The lazy walk itself."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from scipy.sparse import diags_array

from graphssl._utils.arrays import Array, Sparse
from graphssl._utils.options import check_between
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.inputs import undirected_on_host


def check_laziness(alpha: float) -> None:
    if alpha != 1:  # the ordinary walk
        check_between("alpha", alpha, 0, 1)


def transition_matrix(G: Any, alpha: float = 1.0, *, weight: Hashable | None = "weight") -> Sparse:
    """P = (1 - alpha) I + alpha D⁻¹W, as a sparse array. An isolated node stays where it is."""
    check_laziness(alpha)
    graph = undirected_on_host(G, weight)
    stay = np.where(graph.strengths > 0, 1 - alpha, 1.0)
    return (diags_array(alpha / graph.degrees) @ graph.weights + diags_array(stay)).tocsr()


def stationary_distribution(G: Any, *, weight: Hashable | None = "weight") -> Array:
    """π = d / vol (3.3), whatever alpha is. A disconnected graph has others too."""
    graph = undirected_on_host(G, weight)
    d = graph.strengths if graph.weights.nnz else graph.degrees
    return np.asarray(d / d.sum())


def return_times(G: Any, *, weight: Hashable | None = "weight") -> Array:
    """The expected steps to come back, 1 / π within each component (3.5), whatever alpha is."""
    return 1 / shares(undirected_on_host(G, weight))


def volumes(graph: AffinityGraph) -> Array:
    """The volume of each node's component."""
    return np.asarray(np.bincount(graph.components, graph.degrees)[graph.components])


def shares(graph: AffinityGraph) -> Array:
    """π within each component."""
    return np.asarray(graph.degrees / volumes(graph))
