"""Real values, spread as the shares of two classes."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from graphssl._utils.arrays import Array, on_host
from graphssl._utils.errors import InputError
from graphssl.graph.inputs import as_graph
from graphssl.inference.labelling import by_node, warn_unreached
from graphssl.inference.problem import Method, Rule
from graphssl.inference.report import Report
from graphssl.inference.result import Result
from graphssl.labels.reading import Labels, entries, missing
from graphssl.solvers.choice import Solver


class Regression:
    """A value for every node that a known one reaches.

    Attributes:
        nodes: The order of `array`.
        array: The values, and NaN where a node is unreached.
    """

    def __init__(self, result: Result, array: Array) -> None:
        self.nodes: Sequence[Hashable] = result.nodes
        self.report: Report = result.report
        self.array, self.unreached = array, result.unreached

    @cached_property
    def values(self) -> dict[Hashable, float | None]:
        """Each node's value, or None if it is unreached. A given value is kept."""
        values = np.where(np.isnan(self.array), None, self.array)  # type: ignore[call-overload]
        return dict(zip(self.nodes, values.tolist(), strict=True))

    def to_frame(self) -> Any:
        """A pandas DataFrame indexed by node, with the column value."""
        return by_node(self.nodes, value=self.array)

    def __repr__(self) -> str:
        return f"<Regression: {len(self.nodes):,} nodes, {len(self.unreached):,} unreached>"


def regress(
    G: Any,
    values: Any,
    *,
    rule: Rule = "harmonic",
    solver: Solver = "auto",
    weight: Hashable | None = "weight",
    self_loops: bool = False,
    **options: Any,
) -> Regression:
    """Give each node a weighted mean of the known values, of any sign.

    The weights are what the rule gives each known node, so it must be a linear one with
    nonnegative scores. `values` takes the forms of `classify`'s labels, and so does the rest.

    >>> import networkx as nx
    >>> regress(nx.path_graph(4), {0: -3.0, 3: 3.0}).array.round(6).tolist()
    [-3.0, -1.0, 1.0, 3.0]
    """
    method = Method.of(G, rule, solver, options)
    given = as_graph(G, weight, self_loops, gpu=method.solver == "gpu")
    rows, known = _read(values, given.nodes, G)
    middle, half = known.max() / 2 + known.min() / 2, known.max() / 2 - known.min() / 2
    signed = np.clip((known - middle) / (half or 1), -1, 1)
    soft = np.stack([1 - signed, 1 + signed], axis=1) / 2
    labels = Labels(["low", "high"], rows, soft.argmax(axis=1), soft)
    result = Result(G, given, method.pose(G, given, labels))
    if result.scores.min() < 0:
        raise InputError(
            f"The rule {method.plugin.name!r} has signed scores, so it gives no weighted mean. "
            "Use 'harmonic', 'commute', 'consistency', 'laplacian' or 'lnp'."
        )
    low, high = on_host(result.probabilities).T
    array = np.where(on_host(result.reached), middle + half * (high - low), np.nan)
    array = np.clip(array, known.min(), known.max())
    array[rows] = known
    warn_unreached(result.reached, "are not reached by any value")
    return Regression(result, array)


def _read(values: Any, nodes: Sequence[Hashable], G: Any) -> tuple[Array, Array]:
    rows, given = map(on_host, entries(values, nodes, G))
    if isinstance(given, list):
        kept = [k for k, value in enumerate(given) if not missing(value, ())]
        rows, given = rows[kept], [given[k] for k in kept]
        for row, value in zip(rows.tolist(), given, strict=True):
            if not isinstance(value, Real | np.bool_):
                raise InputError(f"Node {nodes[row]!r} has the value {value!r}, not a real number.")
    known = np.array(given, float)
    if not len(known):
        raise InputError("No node has a value. Give at least one.")
    if not (finite := np.isfinite(known)).all():
        raise InputError(f"Node {nodes[rows[finite.argmin()]]!r} has an infinite value.")
    return rows, known
