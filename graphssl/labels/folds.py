"""Deal the labels into folds for cross-validation, with no chance in it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from graphssl._utils.arrays import Array, moved, on_host
from graphssl.graph.affinity import AffinityGraph

FINGERPRINT_HOPS = 3
NEARNESS_HOPS = 12
DECIMALS = 9  # that are compared, so that the order of a sum cannot break a tie


def hidden_masks(
    graph: AffinityGraph, rows: Array, columns: Array, count: int, features: Any
) -> Iterator[Array]:
    """For each of up to `count` folds, a host mask of the labels to hide.

    Each class is dealt out in order of degree, so that the folds are alike. A class's only label is
    never hidden.
    """
    columns = on_host(columns)
    sizes = np.bincount(columns)
    order = np.lexsort([*_sort_keys(graph, rows, features), columns])
    class_starts = np.cumsum(sizes) - sizes
    rank_in_class = np.empty_like(order)
    rank_in_class[order] = np.arange(len(order)) - class_starts[columns[order]]
    for fold in range(min(count, int(sizes.max()))):
        hidden = (rank_in_class % count == fold) & (sizes[columns] > 1)
        if hidden.any():
            yield hidden


def _sort_keys(graph: AffinityGraph, rows: Array, features: Any) -> list[Array]:
    """The least significant first.

    Equal degrees are told apart by the neighbours' degrees, then by a fingerprint of the wider
    surroundings, then by any features, and then by how near the other labels are. The order of the
    nodes decides only between labels for which all of these are the same.
    """
    degrees = np.diff(graph.weights.indptr)
    rows = moved(rows, degrees)
    labelled = np.zeros_like(degrees, dtype=bool)
    labelled[rows] = True
    neighbours_degree = graph.weights @ degrees.astype(float) / graph.degrees
    fingerprint = np.sqrt(neighbours_degree + labelled)
    for _ in range(FINGERPRINT_HOPS):
        fingerprint = np.sqrt(fingerprint + graph.weights @ fingerprint / graph.degrees)
    keys = fingerprint, neighbours_degree, -degrees
    by_edges = [on_host(key[rows]).round(DECIMALS) for key in keys]
    nearness = on_host(_nearness(graph, labelled)[rows]).round(DECIMALS)
    rows = on_host(rows)
    if features is None:
        return [rows, nearness, *by_edges]
    # The factors are irrational, so rows that differ nearly always have different sums.
    by_features = (features[rows] * np.sqrt(np.arange(features.shape[1]) + np.pi)).sum(axis=1)
    return [rows, nearness, by_features, *by_edges]


def _nearness(graph: AffinityGraph, labelled: Array) -> Array:
    """How many labels a walk from each node meets. On a ring or a mesh, little else differs."""
    met: Array = labelled.astype(float)
    for _ in range(NEARNESS_HOPS):
        met = labelled + 0.9 * (graph.weights @ met / graph.degrees)
    return met
