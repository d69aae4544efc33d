"""What every plugin must satisfy, and the theorems that one may claim. Each raises if it fails."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

import networkx as nx
import numpy as np
from scipy.sparse import issparse

from graphssl._utils.arrays import Array
from graphssl._utils.errors import InputError, PluginError, listing
from graphssl.construction.points.building import from_points
from graphssl.plugin.wrapper import Plugin
from graphssl.testing.case import Case
from graphssl.testing.running import RUN, classified

Property = Callable[[Plugin, Case], None]
POWERS = 20, -40  # of 2, which scale without rounding
SHOWN = {
    "weighting": "weights",
    "propagation": "scores",
    "coarsening": "roots (the coarse node that each joins, or -1)",
    "interpolation": "P (with aggregates, and without)",
}


def run(plugin: Plugin, case: Case) -> Array:
    return RUN[plugin.kind](plugin, case)


def same(found: Array, expected: Array, change: str) -> None:
    """To a ten-thousandth of each row's largest entry, which allows for the solver."""
    size = abs(expected).max(axis=-1, keepdims=True) if expected.ndim > 1 else 0
    slack = 1e-4 * size + 1e-9 * abs(expected).max()
    require(abs(found - expected) <= slack, f"{change}, it gave\n{found}\nin place of\n{expected}")


def require(holds: Any, failure: str) -> None:
    if not np.all(holds):
        raise AssertionError(failure)


def inputs_unchanged(plugin: Plugin, case: Case) -> None:
    changed: list[str] = []

    @wraps(plugin.function)
    def watched(*arguments: Any, **options: Any) -> Any:
        before = _snapshot(arguments)
        output = plugin.function(*arguments, **options)
        after = _snapshot(arguments)
        changed.extend(name for name, content in before.items() if after.get(name) != content)
        return output

    watched.func = getattr(plugin.function, "func", plugin.function)  # type: ignore[attr-defined]
    try:
        run(replace(plugin, function=watched), case)
    except Exception as error:  # any other is the contract's to report
        require("read-only" not in str(error), "it writes to a read-only input")
    require(not changed, f"it changes {listing(changed)}")


def _snapshot(arguments: tuple[Any, ...]) -> dict[str, bytes]:
    members = (
        "weights degrees source target weight distance features rows columns coarse aggregates"
    )
    things = {"keep": arguments[-1]}
    for argument in arguments:
        things |= {
            name: getattr(argument, name) for name in members.split() if hasattr(argument, name)
        }
    arrays = {name: thing.toarray() if issparse(thing) else thing for name, thing in things.items()}
    return {
        name: array.tobytes() for name, array in arrays.items() if isinstance(array, np.ndarray)
    }


def contract(plugin: Plugin, case: Case) -> None:
    output = run(plugin, case)
    if plugin.kind == "propagation" and len(set(case.labels.values())) > 1:
        parts = nx.connected_components(case.G.to_undirected())
        contested = any(
            len({case.labels[v] for v in part & case.labels.keys()}) > 1 for part in parts
        )
        require(output.any() or not contested, "all its scores are 0")


def new_points(plugin: Plugin, case: Case) -> None:
    """A weighting gives a new point the same weights alone as among others, or refuses it."""
    assert case.X is not None
    fitted, Q = from_points(case.X, k=2, weighting=plugin).fitted, 2 * case.X[:3] + case.X[-1]
    try:
        source, _, together, _ = fitted.join(*fitted.read(Q))
    except InputError as error:
        if isinstance(error, PluginError):
            raise
        return
    alone = fitted.join(*fitted.read(Q[:1]))[2]
    same(together[source == 0], alone, f"for the first of the new points {Q.tolist()}")


def determinism(plugin: Plugin, case: Case) -> None:
    first, second = run(plugin, case), run(plugin, case)
    require(first == second, f"it gave\n{first}\nand then that plus\n{second - first}")


def node_order(plugin: Plugin, case: Case) -> None:
    expected = run(plugin, case)
    for order in case.order, case.order[::-1]:  # every two nodes change places in one of them
        change = f"with the nodes in the order {order} and the edges reversed"
        same(run(plugin, case.reordered(order)), expected, f"as {SHOWN[plugin.kind]} {change}")


def scale_invariant(plugin: Plugin, case: Case) -> None:
    """Scaling the features of a weighting, or the weights for the other kinds, changes nothing."""
    for power in POWERS:
        heavier, change = case.heavier(2.0**power), f"at 2 ** {power} times the scale"
        if plugin.kind == "propagation":
            found, expected = (classified(plugin, c).probabilities for c in (heavier, case))
            same(found, expected, f"as probabilities {change}")
        else:
            scaled = heavier if case.X is None else replace(case, X=case.X * 2.0**power)
            same(run(plugin, scaled), run(plugin, case), change)


def translation_invariant(plugin: Plugin, case: Case) -> None:
    assert case.X is not None
    same(
        run(plugin, replace(case, X=case.X + 3 * abs(case.X).max())),
        run(plugin, case),
        "once moved",
    )


def rotation_invariant(plugin: Plugin, case: Case) -> None:
    assert case.X is not None
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(case.X.shape[1],) * 2))[0]
    turned = replace(case, X=(case.X[:, :, None] * turn).sum(axis=1))  # copies stay exact copies
    found, expected = run(plugin, turned), run(plugin, case)
    same(found + 1e-8, expected + 1e-8, "once turned")  # a right angle is no longer exact


def row_stochastic(plugin: Plugin, case: Case) -> None:
    """Rows sum to 1: those with an edge for a weighting, and those reached for a rule."""
    sums = run(plugin, case).sum(axis=1)
    if plugin.kind == "weighting":
        expected = _edges(case).any(axis=1)
    else:
        expected = classified(plugin, case).columns >= 0
    require(abs(sums - expected) < 1e-4, f"its rows sum to {sums}")


def symmetric(plugin: Plugin, case: Case) -> None:
    W = run(plugin, replace(case, G=nx.Graph(case.G)))
    same(W.T, W, "transposed")


def keeps_edges(plugin: Plugin, case: Case) -> None:
    lost = np.argwhere(_edges(case) & (run(plugin, case) == 0)).tolist()
    require(not lost, f"it gives no weight to the edges {lost}")


def nonnegative(plugin: Plugin, case: Case) -> None:
    require((F := run(plugin, case)) >= 0, f"its scores are\n{F}")


def maximum_principle(plugin: Plugin, case: Case) -> None:
    """A class's score lies between its extremes over the labelled nodes and 0."""
    F = run(plugin, case)
    given, slack = np.vstack([F[list(case.labels)], 0 * F[0]]), 1e-4 * abs(F).max()
    inside = (given.min(axis=0) - slack <= F) & (given.max(axis=0) + slack >= F)
    require(inside, f"an unlabelled node has the most extreme score in\n{F}")


def class_symmetric(plugin: Plugin, case: Case) -> None:
    """Renaming the classes only permutes the columns."""
    renamed = {node: chr(ord("z") - ord(label) + ord("a")) for node, label in case.labels.items()}
    same(
        run(plugin, replace(case, labels=renamed))[:, ::-1],
        run(plugin, case),
        "with the classes renamed",
    )


def aggregates(plugin: Plugin, case: Case) -> None:
    require(run(plugin, case) >= 0, "it returns no aggregates")


def local(plugin: Plugin, case: Case) -> None:
    """A node is interpolated only from itself and its neighbours."""
    far = ~_edges(case) & ~np.eye(len(case.G), dtype=bool)
    require((P := run(plugin, case))[:, far] == 0, f"it reaches beyond the neighbours in\n{P}")


def piecewise_constant(plugin: Plugin, case: Case) -> None:
    require(((P := run(plugin, case)) > 0).sum(axis=-1) == 1, f"a row has several entries in\n{P}")


def _edges(case: Case) -> Array:
    return np.asarray((nx.to_numpy_array(case.G) > 0) & ~np.eye(len(case.G), dtype=bool))


ALWAYS: list[Property] = [inputs_unchanged, contract, determinism, node_order]
CLAIMS: dict[str, list[Property]] = {
    "weighting": [
        row_stochastic,
        symmetric,
        keeps_edges,
        scale_invariant,
        translation_invariant,
        rotation_invariant,
    ],
    "propagation": [
        nonnegative,
        row_stochastic,
        maximum_principle,
        scale_invariant,
        class_symmetric,
    ],
    "coarsening": [aggregates, scale_invariant],
    "interpolation": [local, piecewise_constant, scale_invariant],
}


def properties_of(plugin: Plugin) -> dict[str, Property]:
    """The properties that this plugin is held to, by name."""
    known = {theorem.__name__: theorem for theorem in CLAIMS[plugin.kind]}
    if unknown := set(plugin.declared("claims", ())) - known.keys():
        raise InputError(
            f"A {plugin.kind} plugin cannot claim {listing(unknown)}, only {listing(known)}. "
            "For a greedy method, write claims(order_dependent=True)."
        )
    always = {p.__name__: p for p in ALWAYS + [new_points] * (plugin.kind == "weighting")}
    if plugin.declared("order_dependent", False):
        del always["node_order"]
    return always | {name: known[name] for name in plugin.declared("claims", ())}
