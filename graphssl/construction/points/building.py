"""From points to an AffinityGraph."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from graphssl._utils.errors import InputError
from graphssl._utils.options import check_between, check_count, check_flag, is_flag
from graphssl._utils.threads import serial_blas
from graphssl.construction.features.matrix import Features, check_metric, read_features
from graphssl.construction.features.tables import as_table, row_names
from graphssl.construction.points.fitted import Fitted
from graphssl.construction.points.neighbourhoods import (
    Ball,
    Everyone,
    Given,
    Nearest,
    Neighbourhood,
    usable,
)
from graphssl.construction.points.search import check_search
from graphssl.construction.points.space import Space
from graphssl.construction.weighting import is_auto, weighted_graph
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.nodes import listed_nodes
from graphssl.labels.values import Unset
from graphssl.plugin.registry import resolve
lazy from graphssl.construction.features.mixed.encoding import fit_table


def from_points(
    X: Any,
    k: int | Unset | None = Unset.UNSET,
    *,
    radius: float | None = None,
    neighbors: Any = None,
    nodes: Sequence[Hashable] | None = None,
    metric: str = "euclidean",
    weighting: str | Callable[..., Any] = "auto",
    rescale: bool | None = None,
    denoise: bool | int | None = None,
    search: str = "auto",
    **options: Any,
) -> AffinityGraph:
    """Join each point to its neighbours, and weight the edges.

    Args:
        X: One row a point: an array, a sparse matrix, a list of texts, or a pandas, polars or
            Arrow table. A table may have categories, dates, text and missing cells. A pandas
            index names the nodes.
        k: How many nearest neighbours; 10 by default. None is the complete graph.
        radius: Instead of k, join all points that are at most this far apart.
        neighbors: Instead of k, your own: n rows of row numbers, or a sparse n x n matrix.
        nodes: The points' names, in the order of the rows.
        metric: "euclidean", or "cosine" for 1 - cos.
        weighting: A weighting plugin's name, or a function. See `available`.
        rescale: Even out the columns' spreads and draw in far tails, or take text to tf-idf.
        denoise: Keep only the leading principal components: True, or how many. This and `rescale`
            are on by default for the nearest Euclidean neighbours under the weighting "auto".
        search: "auto", "kdtree", "exact" or "hnsw". The result's report says which ran.
        **options: The weighting's own, such as `sigma`.

    >>> from graphssl import classify
    >>> graph = from_points([[0.0], [0.1], [0.3], [5.0], [5.1], [5.3]], k=2)
    >>> list(classify(graph, {0: "low", 5: "high"}).labels.values())
    ['low', 'low', 'low', 'high', 'high', 'high']
    """
    plugin = resolve("weighting", weighting)
    options = plugin.options(options)
    check_metric(metric)
    check_search(search)
    check_flag("rescale", rescale, optional=True)
    if is_flag(denoise):
        denoise = bool(denoise)
    elif denoise is not None:
        check_count("denoise", denoise, 1)
    nodes = None if nodes is None else listed_nodes(nodes)
    encoding = None
    if (table := as_table(X)) is not None:
        nodes = row_names(table, nodes)
        scale_table = radius is None if rescale is None else rescale
        X, _, encoding = fit_table(table, nodes, scale_table, compact=denoise is not False)
        rescale = False if encoding.is_mixed else rescale  # which it has been already
    given, nodes = read_features(X, metric, nodes)
    if not usable(given, metric).any():
        raise InputError("Every row is 0, so none has a direction for the cosine metric.")
    # A radius or neighbours of the caller's own hold for the points as they are.
    automatic = is_auto(plugin) and metric == "euclidean" and radius is None and neighbors is None
    rescale = automatic if rescale is None else rescale
    denoise = automatic if denoise is None else denoise
    with serial_blas():  # whose threads would spin on, in the way of the search's
        space = Space(given, metric, rescale, denoise)
        X = space(given)
    neighbourhood = _neighbourhood(X, k, radius, neighbors, metric, search)
    links = neighbourhood.links(None)
    links.features, links.metric = X, metric
    graph = weighted_graph(nodes, links, plugin, options, neighbourhood.directed)
    graph.fitted = Fitted(given, links, space, neighbourhood, plugin, options, encoding)
    return graph


def _neighbourhood(
    X: Features, k: Any, radius: float | None, neighbors: Any, metric: str, search: str
) -> Neighbourhood:
    counted = k is not None and k is not Unset.UNSET
    if counted:
        check_count("k", k, 1)
    if counted + (radius is not None) + (neighbors is not None) > 1:
        raise InputError("Give only one of k, radius and neighbors.")
    if neighbors is not None:
        return Given(X, neighbors, metric)
    if radius is not None:
        check_between("radius", radius, 0)
        return Ball(X, radius, metric, search)
    k = 10 if k is Unset.UNSET else k
    everyone = k is None or k >= X.shape[0] - 1
    return Everyone(X, metric) if everyone else Nearest(X, int(k), metric, search)
