"""Find methods by name. Built-in ones come through the same entry points as any other."""

import warnings
from collections.abc import Callable
from functools import cache, partial
from importlib.metadata import entry_points
from typing import Any

import pluggy

from graphssl._utils.errors import InputError, PluginError, PluginWarning, listing
from graphssl.plugin import hookspecs
from graphssl.plugin.wrapper import THE_CALLER, Plugin

NameOrFunction = str | Callable[..., Any]  # how a user chooses a method
HOOKS = {
    "weighting": "register_weightings",
    "propagation": "register_rules",
    "coarsening": "register_coarsenings",
    "interpolation": "register_interpolations",
}


class Registry:
    """The methods of every provider.

    pluggy's own loader stops at the first provider that fails and skips a repeated name silently,
    so providers are added one at a time.
    """

    def __init__(self) -> None:
        self.plugins: list[Plugin] = []
        self.failures: list[str] = []

    def add(self, provider: str, namespace: object) -> None:
        """Take all of a provider's methods or, if one of its hooks fails, none."""
        manager = pluggy.PluginManager("graphssl")
        manager.add_hookspecs(hookspecs)
        manager.register(namespace, provider)
        manager.check_pending()  # a misspelt hook
        found = []

        def register(kind: str, function: Callable[..., Any], name: str | None = None) -> None:
            if not callable(function) or not isinstance(name, str | None):
                raise PluginError("register takes a function, and then its name if that differs.")
            found.append(Plugin(kind, name or function.__name__, function, provider))

        for kind, hook in HOOKS.items():
            getattr(manager.hook, hook)(register=partial(register, kind))
        if not found:
            raise PluginError(
                f"{provider} registers nothing. It needs a function of its own that is marked "
                "@graphssl.hookimpl, has a hook's name, and calls register(...)."
            )
        self.plugins = [p for p in self.plugins if p.provider != provider]  # a cell run again
        known = {(p.kind, p.name, p.function) for p in self.plugins}
        self.plugins += [p for p in found if (p.kind, p.name, p.function) not in known]

    def find(self, kind: str, name: str) -> Plugin:
        matches = [p for p in self.plugins if (p.kind, p.name) == (kind, name)]
        if len(matches) > 1:
            raise PluginError(
                f"The {kind} plugin {name!r} is offered by both {matches[0].provider} and "
                f"{matches[1].provider}. Uninstall one, or pass the function itself."
            )
        if not matches:
            names = listing(p.name for p in self.plugins if p.kind == kind)
            message = f"There is no {kind} plugin {name!r}. The choices are: {names}."
            raise (PluginError if self.failures else InputError)(
                " ".join([message, *self.failures])
            )
        return matches[0]


@cache
def installed() -> Registry:
    registry = Registry()
    for entry in entry_points(group="graphssl"):
        provider = f"{entry.dist.name if entry.dist else entry.name} ({entry.value})"
        try:
            registry.add(provider, entry.load())
        except (Exception, SystemExit) as error:
            failure = f"The plugin {entry.name!r} of {provider} failed to load: {error!r}."
            registry.failures.append(failure)
            warnings.warn(failure, PluginWarning, stacklevel=2)
    return registry


def resolve(kind: str, method: object) -> Plugin:
    """The plugin that a name or a callable stands for."""
    if isinstance(method, str):
        return installed().find(kind, method)
    if isinstance(method, Plugin):
        return method
    if not callable(method):
        raise InputError(f"A {kind} plugin is given as a name or a function, not as {method!r}.")
    inner = method.func if isinstance(method, partial) else method
    return Plugin(kind, getattr(inner, "__name__", type(inner).__name__), method, THE_CALLER)


def available() -> dict[str, dict[str, Plugin]]:
    """Every installed method, by kind and name.

    >>> available()["propagation"]["harmonic"]
    <propagation plugin 'harmonic' from graphssl-nx (graphssl_plugins)>
    """
    registry = installed()
    names = sorted({(p.kind, p.name) for p in registry.plugins})
    return {
        kind: {name: registry.find(kind, name) for its_kind, name in names if its_kind == kind}
        for kind in HOOKS
    }


def register(namespace: object) -> None:
    """Add the hooks of a module or an object that is not installed, as in a notebook."""
    installed().add(getattr(namespace, "__name__", type(namespace).__name__), namespace)
