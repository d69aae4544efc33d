"""The nodes' words or profiles, in the forms that rules use."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from graphssl._utils.arrays import Array
from graphssl._utils.errors import InputError
from graphssl.construction.features.columns import ColumnScaling, mostly_zero
from graphssl.construction.features.matrix import Features, squared_norms
from graphssl.construction.features.nodes import node_features, with_absent_rows
from graphssl.construction.features.text import is_text, rarity, root_counts, tfidf
from graphssl.graph.affinity import AffinityGraph
lazy from graphssl.construction.features.mixed.encoding import TableEncoding


class NodeFeatures:
    """What a rule with the option `features` is given, and what `graph.points` is.

    It is always on the host.

    Attributes:
        matrix: n x d, dense or CSR: as the user gave it, or as a table was encoded. A node that
            has no features has zeros.
        text: Whether it is nonnegative and mostly 0, as counts of words are.
        columns: If the features were a table, how each of its columns was taken.
    """

    def __init__(
        self,
        matrix: Features,
        present: Array | None = None,
        encoding: TableEncoding | None = None,
    ) -> None:
        """`matrix` has a row for each node that is `present`, which by default is every one."""
        self._present = np.ones(matrix.shape[0], bool) if present is None else present
        self._given, self.matrix = matrix, with_absent_rows(matrix, self._present)
        self._is_scaled = encoding is not None and encoding.is_mixed
        self.text = not self._is_scaled and is_text(matrix)
        self.columns = {} if encoding is None else encoding.descriptions
        self._memory: dict[Hashable, Any] = {}

    @classmethod
    def of(cls, given: Any, nodes: Sequence[Hashable], G: Any) -> NodeFeatures:
        return given if isinstance(given, cls) else cls(*node_features(given, nodes, G))

    def complete(self, nodes: Sequence[Hashable]) -> Features:
        """The matrix, for a weighting, which must know the distance between any two nodes."""
        if not self._present.all():
            node = nodes[int(self._present.argmin())]
            raise InputError(f"Node {node!r} has no features, and a weighting needs every node's.")
        return self.matrix

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_memory": {}}  # what a rule kept may be large, and may not pickle

    def __repr__(self) -> str:
        return f"<{self.matrix.shape[1]:,} {'words' if self.text else 'columns'}>"

    @cached_property
    def scaled(self) -> Features:
        """The matrix in which distances and dot products mean something, at any overall scale.

        Text is tf-idf, in CSR with rows of length 1. Other columns are robustly scaled and have
        median 0, unless the matrix is sparse or mostly 0: then 0 stays 0, and CSR stays CSR.
        Rows that are not `described` are 0, and have no say in the scales.
        """
        X = self.matrix
        if not self.described.any():
            return X * 0.0
        if self._is_scaled:
            return X
        given = X if self.described.all() else X[self.described]
        if self.text:
            return tfidf(X, rarity(given))
        scaling = ColumnScaling(given, keep_zeros=mostly_zero(self._given))
        return with_absent_rows(scaling(self._given), self._present)

    @cached_property
    def standard(self) -> Features:
        """With entries near 1: text as roots of counts, and `scaled` with variance 1."""
        if self.text:
            X = root_counts(self.matrix)
            return X / np.sqrt(np.mean(X.data**2))
        X = self.scaled
        if issparse(X) and 4 * X.nnz < X.shape[0] * X.shape[1]:  # centring would make it dense
            spread = np.sqrt(np.asarray((X * X).mean(axis=0)))
            return csr_array(X * (1 / np.where(spread > 0, spread, 1)))
        X = (X.toarray() if issparse(X) else X).astype(float)
        varies = np.ptp(X, axis=0) > 0
        return (X - X.mean(axis=0)) * varies / np.where(varies, X.std(axis=0), 1)

    @cached_property
    def unit(self) -> Features:
        """With rows of length near 1: text as tf-idf, and the rest as `standard`, scaled."""
        if self.text:
            return self.scaled
        return self.standard / (np.sqrt(squared_norms(self.standard).mean()) or 1)

    @cached_property
    def described(self) -> Array:
        """A mask of the nodes whose features say anything: where most are 0, those with any."""
        X = self._given
        filled = np.diff(X.indptr) > 0 if issparse(X) else X.any(axis=1)
        varied = self.text or _varies(X)
        described = self._present.copy()
        described[self._present] = (filled | self._is_scaled | (not mostly_zero(X))) & varied
        return described

    def once[T](self, name: Hashable, compute: Callable[[], T]) -> T:
        """`compute()` the first time, and that same value in each fold of a cross-validation."""
        if name not in self._memory:
            self._memory[name] = compute()
        value: T = self._memory[name]
        return value


def features_of(features: Any, graph: AffinityGraph, G: Any) -> NodeFeatures | None:
    """The features given for the graph that was read from G, or else its points if it has any."""
    return graph.points if features is None else NodeFeatures.of(features, graph.nodes, G)


def _varies(X: Features) -> bool:
    """Whether any two rows differ."""
    differs = X.max(axis=0) != X.min(axis=0)
    return bool(differs.sum())
