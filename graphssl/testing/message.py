"""The message of a failed check: what went wrong, and code that repeats it."""

import sys
from functools import partial
from typing import Any

from graphssl._utils.errors import InputError
from graphssl.plugin.registry import NameOrFunction, available
from graphssl.plugin.wrapper import Plugin
from graphssl.testing.properties.catalogue import Property
from graphssl.testing.search import Failure


def failure_error(
    tested: Property,
    plugin: Plugin,
    failure: Failure,
    method: NameOrFunction,
    options: dict[str, Any],
) -> AssertionError:
    """The error to raise. `method` and `options` are the plugin as the user gave it."""
    # The kit's and the core's messages explain themselves. Any other error needs its traceback.
    explained = isinstance(failure.error, AssertionError | InputError)
    cause = str(failure.error) if explained else repr(failure.error)
    lines = [
        f"The {plugin.kind} plugin {plugin.name!r} fails the property {tested.name!r}: {cause}"
    ]
    if tested.hint:
        lines.append(tested.hint)
    lines += ["", "To see it again:", "", *_replay_code(tested, plugin, failure, method, options)]
    error = AssertionError("\n".join(lines))
    error.__cause__ = None if explained else failure.error
    return error


def _replay_code(
    tested: Property,
    plugin: Plugin,
    failure: Failure,
    method: NameOrFunction,
    options: dict[str, Any],
) -> list[str]:
    reference, definition = _reference(plugin, method)
    arguments = [repr(plugin.kind), reference, repr(tested.name), "G, labels, order, X"]
    options = getattr(method, "keywords", {}) | options
    arguments += [f"{option}={value!r}" for option, value in options.items()]
    return [
        "import networkx as nx",
        "import numpy as np",
        "from math import inf, nan",
        "from graphssl.testing import replay",
        *definition,
        failure.case.code(),
        f"replay({', '.join(arguments)})",
    ]


def _reference(plugin: Plugin, method: NameOrFunction) -> tuple[str, list[str]]:
    """An expression for the plugin, and the lines that must come before it."""
    if isinstance(method, str) or method in available()[plugin.kind].values():
        return repr(plugin.name), []
    function = method.func if isinstance(method, partial) else method
    module_name = getattr(function, "__module__", "")
    exported = getattr(sys.modules.get(module_name), plugin.name, None)
    if exported is function and module_name != "__main__":
        return plugin.name, [f"from {module_name} import {plugin.name}"]
    name = plugin.name if plugin.name.isidentifier() else "plugin"
    return name, [f"# {name} is your function, which cannot be imported by name."]
