"""What a graph of points remembers, so that new points can be joined to it."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from graphssl._utils.arrays import Array, moved, on_gpu, on_host, repeated, zeros
from graphssl._utils.errors import InputError, listing
from graphssl.construction.edges import Links
from graphssl.construction.features.matrix import Features, read_features, stacked
from graphssl.construction.features.tables import as_table, row_names
from graphssl.construction.points.features import PointFeatures
from graphssl.construction.points.neighbourhoods import Neighbourhood
from graphssl.construction.points.space import Space
from graphssl.construction.weighting import weigh
from graphssl.plugin.wrapper import Plugin
lazy from graphssl.construction.features.mixed.encoding import TableEncoding


class Fitted:
    def __init__(
        self,
        given: Features,
        links: Links,
        space: Space,
        neighbourhood: Neighbourhood,
        plugin: Plugin,
        options: dict[str, Any],
        encoding: TableEncoding | None,
    ) -> None:
        self.given = given
        self.links, self.space, self.neighbourhood = links, space, neighbourhood
        self.plugin, self.options, self.encoding = plugin, options, encoding

    def __str__(self) -> str:
        return ", after ".join(filter(None, map(str, (self.neighbourhood, self.space))))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "points"}

    @cached_property
    def points(self) -> PointFeatures:
        return PointFeatures(self.given, self.space, self.links.features, self.encoding)

    def read(self, X: Any) -> tuple[Features, Sequence[Hashable]]:
        """New points, in the form of the fitted ones, and their names."""
        fitted: Features = self.links.features
        X, names = self._encoded(X)
        Q, nodes = read_features(X if on_gpu(fitted) else on_host(X), self.links.metric, names)
        if Q.shape[1] != (width := self.space.width):
            raise InputError(f"The new points have {Q.shape[1]:,} features, not {width:,}.")
        if issparse(Q) != self.space.sparse:
            Q = Q.toarray() if issparse(Q) else csr_array(Q, dtype=float)
        return self.space(moved(Q, fitted) if on_gpu(fitted) else Q), nodes

    def _encoded(self, X: Any) -> tuple[Any, Sequence[Hashable] | None]:
        """A table as a matrix, and the names of its rows. A matrix stays as it is."""
        table, encoding = as_table(X), self.encoding
        if table is None:
            if encoding is not None and not encoding.takes_matrices:
                raise InputError(
                    f"The new points must be a table, with the columns {listing(encoding.names)}."
                )
            return X, None
        nodes = row_names(table)
        if encoding is None:  # the fitted points were a matrix, so these must be numbers too
            return np.asarray(table), nodes
        return encoding(table, nodes), nodes

    def join(self, Q: Features, nodes: Sequence[Hashable]) -> tuple[Array, Array, Array, Array]:
        """The source, target and weight of the new points' edges, and how familiar each point is.

        That is 1 for a point as near to the data as its neighbours are to theirs. Beyond that it
        falls with the square of the distance.
        """
        fitted, new = self.links, self.neighbourhood.links(Q)
        used, links = beside_fitted(fitted, new, Q)
        weights = weigh([*used.tolist(), *nodes], links, self.plugin, self.options)
        source, count = repeated(new.indptr), len(nodes)
        nearest = zeros(weights, count) + np.inf
        # An outlier's own scale is huge, and must not make the emptiness around it familiar.
        scale = np.minimum(fitted.local_scale, 2 * np.quantile(fitted.local_scale, 0.9))
        for edges in links.blocks():
            ratio = edges.distance / scale[new.target[edges.span]]
            np.minimum.at(nearest, source[edges.span], ratio)
        power = 1 if fitted.metric == "cosine" else 2  # 1 - cos is a square already
        return source, new.target, weights, np.maximum(nearest, 1) ** -power


def beside_fitted(fitted: Links, new: Links, Q: Features | None) -> tuple[Array, Links]:
    """The small graph that a plugin sees: the fitted points that are used, and then the new ones.

    Returns:
        The rows of those fitted points, and the new points' links in that graph.
    """
    used, target = np.unique(new.target, return_inverse=True)
    X = fitted.features
    return used, Links(
        np.concatenate([zeros(used, len(used), dtype=np.int32), new.indptr]),
        target.astype(np.int32),
        distance=new.distance,
        features=None if X is None else stacked(X[used], Q),
        metric=fitted.metric,
        known_scale=fitted.local_scale[used],
        memory=fitted.memory,
    )
