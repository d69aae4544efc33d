"""Search for the smallest input on which a plugin breaks a property."""

import sys
import warnings
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from hypothesis import HealthCheck, Phase, given, settings

from graphssl._utils.errors import InputError, SolverError, UnreachedWarning, listing
from graphssl.plugin.registry import available, resolve
from graphssl.plugin.wrapper import Plugin
from graphssl.testing.case import Case, cases
from graphssl.testing.properties import ALWAYS, CLAIMS, Property, new_points, properties_of
from graphssl.testing.running import forms

NameOrFunction = str | Callable[..., Any]
EXAMPLES = 60  # a property
EXTREME = 1e6  # a ratio of weights
SHRINKING = 150  # inputs that are tried after the first failure
HINTS = {
    "node_order": "\nIf it is greedy, declare @graphssl.claims(order_dependent=True).",
    "nonnegative": "\nEven rounding counts: it decides the classes of far nodes.",
    "new_points": "\nTake scales from edges.once or edges.local_scale, or raise an InputError.",
}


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
        skip: Properties that do not hold with these options.
        **options: The plugin's own.

    Raises:
        AssertionError: With the property's name, and the smallest failing input as code.
    """
    __tracebackhide__ = True  # pytest then shows the message, and not this file
    for name in _names(kind, method, options, skip):
        _search(kind, method, options, name, examples)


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
    import pytest

    @pytest.mark.parametrize("name", _names(kind, method, options, skip))
    def test(name: str) -> None:
        __tracebackhide__ = True
        _search(kind, method, options, name, examples)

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
    _holds(_property(plugin, name), plugin, Case(G, labels, order, X and np.array(X, float)))


def _plugin(kind: str, method: NameOrFunction, options: dict[str, Any]) -> Plugin:
    kind = "propagation" if kind == "rule" else kind
    if kind not in CLAIMS:
        raise InputError(f"There is no kind of plugin {kind!r}. They are: {listing(CLAIMS)}.")
    plugin = resolve(kind, method)
    supplied = {"features": None} if kind == "propagation" and plugin.takes("features") else {}
    plugin.options(supplied | options)
    return replace(plugin, function=partial(plugin.function, **options))


def _names(
    kind: str, method: NameOrFunction, options: dict[str, Any], skip: Collection[str]
) -> list[str]:
    names, skipped = (
        properties_of(_plugin(kind, method, options)),
        {skip} if isinstance(skip, str) else set(skip),
    )
    if unknown := skipped - names.keys():
        raise InputError(f"There is no {listing(unknown)} to skip, only {listing(names)}.")
    return [name for name in names if name not in skipped]


def _property(plugin: Plugin, name: str) -> Property:
    return {p.__name__: p for p in [*ALWAYS, new_points, *CLAIMS[plugin.kind]]}[name]


def _holds(claim: Property, plugin: Plugin, case: Case) -> None:
    with (
        warnings.catch_warnings(action="ignore", category=UnreachedWarning),
        np.errstate(all="ignore"),
    ):
        for form in (
            forms(plugin, case) if claim in ALWAYS or plugin.kind == "propagation" else [case]
        ):
            claim(plugin, form)


def _search(
    kind: str, method: NameOrFunction, options: dict[str, Any], name: str, examples: int
) -> None:
    __tracebackhide__ = True
    plugin = _plugin(kind, method, options)
    claim = _property(plugin, name)
    # Verdicts are remembered, so that a plugin that fails by chance still shrinks.
    failures: dict[str, Exception] = {}
    found: list[Case] = []
    left = SHRINKING

    def fails(case: Case) -> bool:
        try:
            if case.code() not in failures:
                _holds(claim, plugin, case)
        except Exception as error:
            weights = [weight for *_, weight in case.G.edges(data="weight")] or [1]
            # That is the solver's right, and no fault of the plugin's.
            if not (isinstance(error, SolverError) and max(weights) > EXTREME * min(weights)):
                failures[case.code()] = error
        return case.code() in failures

    @settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate, Phase.shrink],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    @given(cases(plugin.kind, features=plugin.kind == "weighting" or plugin.takes("features")))
    def search(case: Case) -> None:
        nonlocal left
        left -= bool(found)
        if fails(case) if left > 0 else case.code() in failures:
            found.append(case)
            raise AssertionError

    try:
        search()
    except Exception:
        if not found:
            raise
    title = f"The {plugin.kind} plugin {plugin.name!r} fails the property {name!r}"
    if found:
        # Hypothesis shrinks weights well, but seldom finds which node to leave out.
        while smaller := next(filter(fails, found[-1].smaller()), None):
            found.append(smaller)
        error = failures[smallest := found[-1].code()]
        ours = isinstance(
            error, AssertionError | InputError
        )  # anything else has a useful traceback
        cause = f"{error if ours else repr(error)}{HINTS.get(name, '')}"
        code = _replay_code(plugin, method, options, name, smallest)
        raise AssertionError(f"{title}: {cause}\n\nTo see it again:\n\n{code}") from (
            None if ours else error
        )


def _replay_code(
    plugin: Plugin, method: NameOrFunction, options: dict[str, Any], name: str, case: str
) -> str:
    lines = [
        "import networkx as nx",
        "from math import inf, nan",
        "from graphssl.testing import replay",
    ]
    function = method.func if isinstance(method, partial) else method
    options = getattr(method, "keywords", {}) | options
    module = sys.modules.get(getattr(function, "__module__", ""))
    if isinstance(method, str) or method in available()[plugin.kind].values():
        reference = repr(plugin.name)
    elif (
        module and getattr(module, plugin.name, None) is function and module.__name__ != "__main__"
    ):
        lines.append(f"from {module.__name__} import {(reference := plugin.name)}")
    else:
        reference = plugin.name if plugin.name.isidentifier() else "plugin"
        lines.append(f"# {reference} is your function, which cannot be imported by name.")
    arguments = [repr(plugin.kind), reference, repr(name), "G, labels, order, X"]
    arguments += [f"{option}={value!r}" for option, value in options.items()]
    return "\n".join([*lines, case, f"replay({', '.join(arguments)})"])
