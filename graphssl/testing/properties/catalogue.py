"""Which properties a plugin is held to, and on which inputs."""

from collections.abc import Callable
from dataclasses import dataclass

from graphssl._utils.errors import InputError, listing
from graphssl.plugin.declarations import Direction
from graphssl.plugin.wrapper import Plugin
from graphssl.testing import inputs
from graphssl.testing.case import Case
from graphssl.testing.properties import (
    general,
    multilevel,
    reach,
    rows,
    scores,
    symmetry,
    weightings,
)


@dataclass(frozen=True)
class Property:
    """A statement about a plugin, and how to test it.

    Attributes:
        assert_holds: Raises if the statement is false of this plugin on this case.
        batches: The cases to try, given the plugin and the number of examples.
        needs_features: Never try it on a case without its features.
        hint: What usually mends a failure.
    """

    assert_holds: Callable[[Plugin, Case], None]
    batches: Callable[[Plugin, int], list[inputs.Batch]] = inputs.small
    needs_features: bool = False
    hint: str = ""

    @property
    def name(self) -> str:
        return self.assert_holds.__name__


ALWAYS = [
    Property(general.inputs_unchanged),
    Property(general.contract),
    Property(general.determinism),
]
NODE_ORDER = Property(
    general.node_order, hint="If it is greedy, declare @graphssl.claims(order_dependent=True)."
)
NEW_POINTS = Property(
    weightings.new_points,
    needs_features=True,
    hint="Take scales from edges.once or edges.local_scale, or raise an InputError.",
)
DIRECTION = Property(reach.direction, inputs.twin_chains)
ROW_BY_ROW = Property(
    rows.row_by_row,
    inputs.small_without_features,
    hint="Take no sum, mean or maximum over the nodes, or remove @graphssl.row_by_row.",
)
FAR_NODES = Property(
    reach.far_nodes,
    inputs.large,
    hint="Return the Scores that solve gives: plain numbers underflow far from the labels, and a "
    "fixed number of steps never gets there.",
)
PERMUTATION = Property(
    symmetry.permutation,
    inputs.small_and_large,
    hint="Treat tied classes and tied nodes alike, or declare "
    "@graphssl.claims(order_dependent=True).",
)
CLAIMS = {
    "weighting": [
        Property(weightings.row_stochastic, needs_features=True),
        Property(weightings.symmetric, needs_features=True),
        Property(weightings.keeps_edges, needs_features=True),
        Property(general.scale_invariant, needs_features=True),
        Property(weightings.translation_invariant, needs_features=True),
        Property(weightings.rotation_invariant, needs_features=True),
    ],
    "propagation": [
        Property(
            scores.nonnegative, hint="Even rounding counts: it decides the classes of far nodes."
        ),
        Property(scores.row_stochastic),
        Property(scores.maximum_principle),
        Property(general.scale_invariant),
        Property(symmetry.class_symmetric),
    ],
    "coarsening": [Property(multilevel.aggregates), Property(general.scale_invariant)],
    "interpolation": [
        Property(multilevel.local),
        Property(multilevel.piecewise_constant),
        Property(general.scale_invariant),
    ],
}


def properties_of(plugin: Plugin) -> dict[str, Property]:
    """The properties that this plugin is held to, by name. Those on large graphs come last."""
    is_rule = plugin.kind == "propagation"
    ignores_order = not plugin.declared("order_dependent", False)
    chosen = list(ALWAYS)
    if ignores_order:
        chosen.append(NODE_ORDER)
    if plugin.kind == "weighting":
        chosen.append(NEW_POINTS)
    if is_rule and plugin.direction is not Direction.BOTH:
        chosen.append(DIRECTION)
    if is_rule and plugin.declared("row_by_row", False):
        chosen.append(ROW_BY_ROW)
    chosen += _claimed(plugin)
    if is_rule:
        chosen.append(FAR_NODES)
    if is_rule and ignores_order:
        chosen.append(PERMUTATION)
    return {each.name: each for each in chosen}


def property_named(kind: str, name: str) -> Property:
    """Any property of this kind of plugin, whether or not a given plugin is held to it."""
    unclaimed = [*ALWAYS, NODE_ORDER, NEW_POINTS, DIRECTION, ROW_BY_ROW, FAR_NODES, PERMUTATION]
    known = {each.name: each for each in unclaimed + CLAIMS[kind]}
    if name not in known:
        raise InputError(f"There is no property {name!r}.")
    return known[name]


def _claimed(plugin: Plugin) -> list[Property]:
    known = {theorem.name: theorem for theorem in CLAIMS[plugin.kind]}
    names = plugin.declared("claims", ())
    if unknown := set(names) - known.keys():
        raise InputError(
            f"A {plugin.kind} plugin cannot claim {listing(unknown)}, only {listing(known)}. "
            "For a greedy method, write claims(order_dependent=True)."
        )
    return [known[name] for name in names]
