"""The decorators by which a method says what it does. `Plugin.declared` reads them back."""

from collections.abc import Callable
from enum import Enum
from typing import Any

from graphssl._utils.errors import InputError
from graphssl._utils.options import check_flag


class Direction(Enum):
    """Which way a rule's labels travel on a directed graph."""

    BOTH = "both ways, on W + Wᵀ"
    BACKWARD = "against the edges: a node absorbs from the nodes that it points to"
    FORWARD = "along the edges: a node pushes to the nodes that it points to"


def follows_edges[F: Callable[..., Any]](rule: F) -> F:
    """Mark a rule under which a node absorbs from the nodes that it points to, as in `lnp`.

    It gets a directed graph as it is, and not as W + Wᵀ.
    """
    return _with_direction(rule, Direction.BACKWARD)


def pushes_along_edges[F: Callable[..., Any]](rule: F) -> F:
    """Mark a rule under which a node pushes to the nodes that it points to, as in `pagerank`.

    It gets a directed graph as it is, and its `solve` solves with the transpose of L.
    """
    return _with_direction(rule, Direction.FORWARD)


def _with_direction[F: Callable[..., Any]](rule: F, direction: Direction) -> F:
    if vars(rule).setdefault("direction", direction) is not direction:
        raise InputError("A rule is either follows_edges or pushes_along_edges, and not both.")
    return rule


def row_by_row[F: Callable[..., Any]](rule: F) -> F:
    """Mark a rule that solves once, and otherwise works on each node's row alone.

    Such a rule takes no sum, mean or maximum over the nodes, and so can run on Dask, where it is
    given a few rows at a time.
    """
    vars(rule)["row_by_row"] = True
    return rule


def in_bands[F: Callable[..., Any]](rule: F) -> F:
    """Mark a rule that can be given one band of the graph's rows, and so can run on Dask.

    It takes every sum over the nodes through `graph.band`, and returns calibrated `Logits`.
    """
    vars(rule)["in_bands"] = True
    return rule


def needs_memory[F: Callable[..., Any]](
    size: Callable[[int, int, bool], float],
) -> Callable[[F], F]:
    """State a rule's peak memory in bytes, as a function of the size of the job.

    It is given the numbers of nodes and of classes, and whether there are features or points.
    A job that would not fit is refused before the rule starts. A rule that does not say is taken
    to need six n x c arrays of float64, and the room for a solve.
    """
    if not callable(size):
        raise InputError("This takes a function: @needs_memory(lambda n, c, _: 16 * n * c).")

    def declare(rule: F) -> F:
        vars(rule)["memory_need"] = size
        return rule

    return declare


def claims[F: Callable[..., Any]](
    *theorems: str, order_dependent: bool = False, linear: bool = True
) -> Callable[[F], F]:
    """Name further properties that `graphssl.testing` is to check of a plugin.

    `order_dependent` excuses it from giving the same answer whatever the order of the nodes.
    `linear=False` says that a rule's scores are not linear in the labels, so `regress` refuses it.
    """
    check_flag("order_dependent", order_dependent)
    check_flag("linear", linear)
    if not all(isinstance(theorem, str) for theorem in theorems):
        raise InputError(
            'claims takes names, each on its own: @claims("symmetric", "keeps_edges").'
        )

    def declare(function: F) -> F:
        declared = vars(function)
        declared["claims"] = (*theorems, *declared.get("claims", ()))
        declared["order_dependent"] = order_dependent or declared.get("order_dependent", False)
        declared["linear"] = linear and declared.get("linear", True)
        return function

    return declare
