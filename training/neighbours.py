"""Graphs that users build from points for themselves, and then give without the points."""

import numpy as np
from scipy.sparse import csr_array, issparse
from scipy.spatial.distance import cdist

import graphssl
from training.data import Data, Random, log_uniform, standardised, whole

MOST_POINTS = 450  # in a dense kernel matrix


def graph(rng: Random, data: Data) -> Data:
    if len(data) < 12:
        return Data(data.y, csr_array((len(data), len(data))))
    if not issparse(data.X) and rng.random() < 0.35:
        return kernel_matrix(rng, data.only(np.arange(min(len(data), MOST_POINTS))))
    nearest = graphssl.from_points(data.X, k=min(whole(rng, 4, 30), len(data) - 1))
    joined = Data(data.y, nearest.undirected.weights)
    return joined.stripped() if rng.random() < 0.5 else joined


def kernel_matrix(rng: Random, data: Data) -> Data:
    """A Gaussian kernel, as wide as the distance to the third nearest point or to the sixtieth."""
    X = standardised(data.X) if rng.random() < 0.5 else data.X
    squares = cdist(X, X, "sqeuclidean")
    width = np.quantile(squares, min(log_uniform(rng, 3, 60) / len(X), 0.5)) + 1e-9
    weights = np.exp(-np.minimum(squares / width, 600))
    np.fill_diagonal(weights, 0)
    return Data(data.y, csr_array(weights))
