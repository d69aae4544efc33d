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
from graphssl.construction.points.features import PointFeatures
from graphssl.construction.points.neighbourhoods import Neighbourhood
from graphssl.construction.points.space import Space
from graphssl.construction.weighting import weigh
from graphssl.plugin.wrapper import Plugin


class Fitted:
    def __init__(
        self,
        given: Features,
        links: Links,
        space: Space,
        neighbourhood: Neighbourhood,
        plugin: Plugin,
        options: dict[str, Any],
        columns: list[Hashable] | None,
    ) -> None:
        self.given = given
        self.links, self.space, self.neighbourhood = links, space, neighbourhood
        self.plugin, self.options, self.columns = plugin, options, columns

    def __str__(self) -> str:
        return ", after ".join(filter(None, map(str, (self.neighbourhood, self.space))))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "points"}

    @cached_property
    def points(self) -> PointFeatures:
        return PointFeatures(self.given, self.space, self.links.features)

    def read(self, X: Any) -> tuple[Features, Sequence[Hashable]]:
        """New points, in the form of the fitted ones, and their names."""
        fitted: Features = self.links.features
        if self.columns and hasattr(X, "columns") and list(X.columns) != self.columns:
            if differ := set(X.columns) ^ set(self.columns):
                raise InputError(
                    f"The new and the fitted points differ in columns: {listing(differ)}."
                )
            X = X[self.columns]
        Q, nodes, _ = read_features(X if on_gpu(fitted) else on_host(X), self.links.metric)
        if Q.shape[1] != (width := self.space.width):
            raise InputError(f"The new points have {Q.shape[1]:,} features, not {width:,}.")
        if issparse(Q) != self.space.sparse:
            Q = Q.toarray() if issparse(Q) else csr_array(Q, dtype=float)
        return self.space(moved(Q, fitted) if on_gpu(fitted) else Q), nodes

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
