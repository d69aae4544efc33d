"""Properties of plugins of every kind."""

from dataclasses import replace
from typing import Any

import networkx as nx
import numpy as np
from scipy.sparse import issparse

from graphssl._utils.errors import listing
from graphssl.plugin.wrapper import Plugin
from graphssl.testing.case import Case
from graphssl.testing.properties.assertions import require, require_close
from graphssl.testing.running import ANSWER_NAMES, classified, intercepted, run

SCALE_EXPONENTS = 20, -40  # of 2, since powers of 2 scale without rounding
# The attributes that hold arrays, among the arguments of all four kinds.
ARRAY_ATTRIBUTES = (
    *("weights", "degrees"),  # of a graph
    *("source", "target", "weight", "distance", "features"),  # of edges
    *("rows", "columns"),  # of seeds
    *("coarse", "aggregates"),  # of a split
)


def inputs_unchanged(plugin: Plugin, case: Case) -> None:
    """It writes to nothing that it is given."""
    changed: list[str] = []

    def watched(*arguments: Any, **options: Any) -> Any:
        before = _snapshot(arguments)
        output = plugin.function(*arguments, **options)
        after = _snapshot(arguments)
        changed.extend(name for name, content in before.items() if after.get(name) != content)
        return output

    try:
        run(intercepted(plugin, watched), case)
    except Exception as error:
        # Any other exception is for the property `contract` to report.
        require("read-only" not in str(error), "it writes to a read-only input")
    require(not changed, f"it changes {listing(changed)}")


def _snapshot(arguments: tuple[Any, ...]) -> dict[str, bytes]:
    """The contents of the arrays among a plugin's arguments, by name."""
    values = {"keep": arguments[-1]}  # the only argument that is itself an array
    for argument in arguments:
        for name in ARRAY_ATTRIBUTES:
            if hasattr(argument, name):
                values[name] = getattr(argument, name)
    dense = {name: value.toarray() if issparse(value) else value for name, value in values.items()}
    return {name: value.tobytes() for name, value in dense.items() if isinstance(value, np.ndarray)}


def contract(plugin: Plugin, case: Case) -> None:
    """It does not raise, and its output passes the core's checks."""
    output = run(plugin, case)
    if plugin.kind == "propagation" and _has_rival_classes(case):
        require(output.any(), "all its scores are 0")


def _has_rival_classes(case: Case) -> bool:
    """Whether some component has labels of two classes."""
    for component in nx.connected_components(case.G.to_undirected()):
        classes = {name for node, name in case.labels.items() if node in component}
        if len(classes) > 1:
            return True
    return False


def determinism(plugin: Plugin, case: Case) -> None:
    """Two runs give the same bits."""
    first, second = run(plugin, case), run(plugin, case)
    if not np.array_equal(first, second):
        raise AssertionError(f"it gave\n{first}\nand then that plus\n{second - first}")


def node_order(plugin: Plugin, case: Case) -> None:
    """Reordering the nodes and the edges changes nothing."""
    expected = run(plugin, case)
    # Every two nodes change places in either the order or its reverse.
    for order in case.order, case.order[::-1]:
        found = run(plugin, case.reordered(order))
        change = f"with the nodes in the order {order} and the edges reversed"
        require_close(found, expected, f"as {ANSWER_NAMES[plugin.kind]} {change}")


def scale_invariant(plugin: Plugin, case: Case) -> None:
    """Scaling the features of a weighting, or the weights for the other kinds, changes nothing."""
    is_rule = plugin.kind == "propagation"
    expected = classified(plugin, case).probabilities if is_rule else run(plugin, case)
    for exponent in SCALE_EXPONENTS:
        factor = 2.0**exponent
        change = f"at 2 ** {exponent} times the scale"
        if is_rule:
            found = classified(plugin, case.heavier(factor)).probabilities
            change = f"as probabilities {change}"
        elif case.X is None:
            found = run(plugin, case.heavier(factor))
        else:
            found = run(plugin, replace(case, X=case.X * factor))
        require_close(found, expected, change)
