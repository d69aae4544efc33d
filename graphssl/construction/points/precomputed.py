"""Points that are known only by the distances between them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from graphssl._utils.arrays import Array, Sparse, parts, sources
from graphssl._utils.errors import InputError
from graphssl._utils.options import check_count
from graphssl.construction.edges import Links
from graphssl.construction.features.matrix import values_of
from graphssl.construction.points.fitted import beside_fitted
from graphssl.construction.points.neighbourhoods import require_edges
from graphssl.construction.weighting import weigh, weighted_graph
from graphssl.graph.matrices import offsets
from graphssl.plugin.registry import resolve

BLOCK = 2**22  # distances that are searched at once
SAMPLE = 300  # rows, by which distances are told from weights
ROUNDING = 1e-3  # of the largest distance: the most that float32 makes of a distance of 0
MOST_OPPOSED = 0.75  # the widest axis that points the wrong way, as a share of the widest true one


class DistanceGraph:
    """The graph of a square matrix of distances, and the weights of new points to it.

    In a dense matrix each point is joined to its k nearest and to its copies. A sparse one holds
    the neighbours themselves.
    """

    def __init__(
        self, D: Any, k: int | None, weighting: str | Callable[..., Any], options: dict[str, Any]
    ) -> None:
        if k is not None:
            check_count("k", k, 1)
        _check_distances(D)
        self.k, self.plugin = k, resolve("weighting", weighting)
        self.options = self.plugin.options(options)
        self.links = _links(D, k, to_itself=False)
        nodes = range(D.shape[0])
        self.graph = weighted_graph(nodes, self.links, self.plugin, self.options, directed=True)

    def weights_of(self, D: Any) -> Sparse:
        """From each new point's distances to the fitted ones, its weights to them."""
        new = _links(D, self.k, to_itself=True)
        used, links = beside_fitted(self.links, new, None)
        weights = weigh([*used.tolist(), *range(D.shape[0])], links, self.plugin, self.options)
        return csr_array((weights, new.target, new.indptr), shape=D.shape)


def _links(D: Any, k: int | None, to_itself: bool) -> Links:
    if issparse(D):
        source, target, distance = sources(D), D.indices, D.data
    else:
        near = _nearest(D, k)
        require_edges(int(near.sum()), "The graph", "Use a smaller k.", near)
        source, target = near.nonzero()
        distance = D[near]
    kept = (source != target) | to_itself
    indptr = offsets(np.bincount(source[kept], minlength=D.shape[0]))
    return Links(indptr, target[kept].astype(np.int32), distance=distance[kept].astype(float))


def _nearest(D: Array, k: int | None) -> Array:
    """Mark each row's k smallest distances above 0, any that tie with the last, and its zeros."""
    near = np.ones(D.shape, bool)
    if k is not None and k < D.shape[1]:
        for part in parts(len(D), BLOCK // D.shape[1]):
            apart = np.where(D[part] > 0, D[part], np.inf)
            near[part] = D[part] <= np.partition(apart, k - 1)[:, [k - 1]]
    return near


def _check_distances(D: Any) -> None:
    """Weights that were read as distances would join each point to those least like it."""
    if D.shape[0] != D.shape[1]:
        raise InputError(f"A matrix of distances must be square, and has the shape {D.shape}.")
    sign: str | None
    if D.diagonal().max() > ROUNDING * values_of(D).max(initial=0):  # D.max() would sort D
        sign = "its diagonal is not 0"
    else:
        sign = _sparse_sign_of_weights(D) if issparse(D) else _dense_sign_of_weights(D)
    if sign:
        raise InputError(
            f'metric="precomputed" takes distances, and this matrix could be weights: {sign}. '
            'For weights or similarities, pass metric="affinity".'
        )


def _sparse_sign_of_weights(D: Sparse) -> str | None:
    """scikit-learn stores each point's neighbours nearest first, and weights go by column."""
    rows = sources(D)
    steps = np.diff(D.data)[np.diff(rows) == 0]
    by_distance = (steps >= 0).all() and (steps > 0).any()
    by_column = (np.diff(D.indices)[np.diff(rows) == 0] > 0).all()
    if by_distance and not by_column:
        return None
    return "it does not store each row's neighbours nearest first, as KNeighborsTransformer does"


def _dense_sign_of_weights(D: Array) -> str | None:
    step = -(-len(D) // SAMPLE)
    sample = D[::step, ::step].astype(float)
    first_zero = (sample <= sample.diagonal()[:, None]).argmax(axis=1)
    if abs(sample - sample[first_zero]).max() > np.sqrt(ROUNDING) * sample.max():
        return "it has 0 between points whose other entries differ"
    # As in classical scaling, centred distances have large negative eigenvalues, one for each
    # axis along which the points lie. Similarities have positive ones in their place.
    centred = sample + sample.T
    centred -= centred.mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    eigenvalues = np.linalg.eigvalsh(centred)
    if eigenvalues[-1] > MOST_OPPOSED * -eigenvalues[0]:
        return "its large entries join points that are alike"
    return None
