"""All points within a radius."""

from collections.abc import Iterator

import numpy as np

from graphssl._utils.arrays import Array
from graphssl.construction.features.distances import distances
from graphssl.construction.features.matrix import Features
from graphssl.construction.points.products import Products


def within(X: Features, Q: Features, radius: Array) -> Iterator[tuple[Array, Array, Array]]:
    """Blocks of (query, point, distance), for the points within each query's radius."""
    products = Products(X, Q, float)
    limit = radius**2 + products.error(radius)
    for part in products.parts():
        query, point = np.nonzero(products.squares(part) <= limit[part, None])
        query += part.start
        distance = distances(Q, query, X, point)
        inside = distance <= radius[query]
        yield query[inside], point[inside], distance[inside]
