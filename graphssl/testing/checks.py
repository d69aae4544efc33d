"""The functions that a plugin's author calls."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
lazy import pytest

from graphssl._utils.errors import InputError, listing
from graphssl._utils.options import check_count
from graphssl.plugin.registry import NameOrFunction, resolve
from graphssl.plugin.wrapper import Plugin
from graphssl.testing.case import Case
from graphssl.testing.message import failure_error
from graphssl.testing.properties.catalogue import CLAIMS, properties_of, property_named
from graphssl.testing.search import assert_holds, smallest_failure

EXAMPLES = 60  # for each property


def check(
    kind: str,
    method: NameOrFunction,
    /,
    *,
    examples: int = EXAMPLES,
    skip: Collection[str] = (),
    **options: Any,
) -> None:
    """Hold a plugin, given by name or as a function, to all its properties.

    Args:
        kind: "weighting", "rule", "coarsening" or "interpolation".
        examples: How many inputs to try for each property. They are the same in every run.
            A large graph counts as ten.
        skip: Properties that do not hold with these options.
        **options: The plugin's own.

    Raises:
        AssertionError: With the property's name, and the smallest failing input as code.
    """
    __tracebackhide__ = True  # pytest then shows the message, and not this file
    for name in _property_names(kind, method, options, skip):
        _check_property(kind, method, options, name, examples)


def check_weighting(method: NameOrFunction, /, **options: Any) -> None:
    """`check`, for a weighting."""
    __tracebackhide__ = True
    check("weighting", method, **options)


def check_rule(method: NameOrFunction, /, **options: Any) -> None:
    """`check`, for a rule."""
    __tracebackhide__ = True
    check("propagation", method, **options)


def check_coarsening(method: NameOrFunction, /, **options: Any) -> None:
    """`check`, for a coarsening."""
    __tracebackhide__ = True
    check("coarsening", method, **options)


def check_interpolation(method: NameOrFunction, /, **options: Any) -> None:
    """`check`, for an interpolation."""
    __tracebackhide__ = True
    check("interpolation", method, **options)


def as_tests(
    kind: str,
    method: NameOrFunction,
    /,
    *,
    examples: int = EXAMPLES,
    skip: Collection[str] = (),
    **options: Any,
) -> Any:
    """A pytest function with one case a property: `test_mine = as_tests("weighting", mine)`."""

    @pytest.mark.parametrize("name", _property_names(kind, method, options, skip))
    def test(name: str) -> None:
        __tracebackhide__ = True
        _check_property(kind, method, options, name, examples)

    return test


def replay(
    kind: str,
    method: NameOrFunction,
    name: str,
    G: Any,
    labels: Any,
    order: Any,
    X: Any,
    /,
    **options: Any,
) -> None:
    """Check one property on one input. A failed check prints a call of this."""
    plugin = _plugin(kind, method, options)
    case = Case(G, labels, order, None if X is None else np.array(X, float))
    assert_holds(property_named(plugin.kind, name), plugin, case)


def _plugin(kind: str, method: NameOrFunction, options: dict[str, Any]) -> Plugin:
    """The plugin, with its options checked and bound."""
    kind = "propagation" if kind == "rule" else kind
    if kind not in CLAIMS:
        raise InputError(f"There is no kind of plugin {kind!r}. They are: {listing(CLAIMS)}.")
    plugin = resolve(kind, method)
    # A rule's features come with each case, so they do not count as a missing option.
    supplied = {"features": None} if kind == "propagation" and plugin.takes("features") else {}
    plugin.options(supplied | options)
    return replace(plugin, function=partial(plugin.function, **options))


def _property_names(
    kind: str, method: NameOrFunction, options: dict[str, Any], skip: Collection[str]
) -> list[str]:
    names = properties_of(_plugin(kind, method, options))
    skipped = {skip} if isinstance(skip, str) else set(skip)
    if unknown := skipped - names.keys():
        raise InputError(f"There is no {listing(unknown)} to skip, only {listing(names)}.")
    # `permutation` joins these two properties, so it cannot hold once either is given up.
    if skipped & {"node_order", "class_symmetric"}:
        skipped.add("permutation")
    return [name for name in names if name not in skipped]


def _check_property(
    kind: str, method: NameOrFunction, options: dict[str, Any], name: str, examples: int
) -> None:
    __tracebackhide__ = True
    check_count("examples", examples, 1)
    plugin = _plugin(kind, method, options)
    tested = property_named(plugin.kind, name)
    failure = smallest_failure(tested, plugin, examples)
    if failure is not None:
        raise failure_error(tested, plugin, failure, method, options)
