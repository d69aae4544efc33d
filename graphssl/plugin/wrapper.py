"""One method, as the core calls it: a function with a name, a provider and options."""

import inspect
from annotationlib import Format
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from graphssl._utils.errors import InputError, PluginError, SolverError, listing
from graphssl.plugin.declarations import Direction

THE_CALLER = "the caller"  # the provider of a function that is passed in place of a name
ARGUMENTS = {
    "weighting": ("edges",),
    "propagation": ("graph", "seeds", "solve"),
    "coarsening": ("graph", "keep"),
    "interpolation": ("graph", "split"),
}


# Parameters of the functions that pass options on, which a plugin's own would be mistaken for.
LEVELS = "G k keep weight coarsening interpolation coarse_weights levels exact sweeps"
RESERVED = {
    "weighting": "G X k radius neighbors nodes metric weighting rescale denoise search weight "
    "features self_loops edge_type type_weights",
    "propagation": "G labels values rule rules folds priors min_confidence solver weight "
    "self_loops unlabeled unknown label_weights",
    "coarsening": LEVELS,
    "interpolation": LEVELS,
}
ELSEWHERE = {
    "weighting": "A weighting is chosen where the graph is made: from_networkx or from_points.",
    "coarsening": "Choose a coarsening by solver=graphssl.Multilevel(coarsening=...).",
    "interpolation": "Choose an interpolation by solver=graphssl.Multilevel(interpolation=...).",
}


def misplaced(options: Collection[str]) -> str:
    """Where these options do go, if that is known."""
    return "".join(f" {ELSEWHERE[name]}" for name in options if name in ELSEWHERE)


@dataclass(frozen=True)
class Plugin:
    """A method of one of the four kinds. Calling it calls its function."""

    kind: str
    name: str
    function: Callable[..., Any]
    provider: str

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        try:
            return self.function(*arguments, **options)
        except Exception as error:
            if not isinstance(error, InputError | SolverError):
                error.add_note(f"This was raised inside the {repr(self)[1:-1]}.")
            raise

    def __repr__(self) -> str:
        return f"<{self.kind} plugin {self.name!r} from {self.provider}>"

    def declared(self, name: str, default: Any) -> Any:
        """What a decorator has said of the function, even if it is wrapped in partials."""
        function = self.function
        while not hasattr(function, name) and hasattr(function, "func"):
            function = function.func
        return getattr(function, name, default)

    @property
    def installed(self) -> bool:
        """Whether it was registered, and not just passed in as a function."""
        return self.provider != THE_CALLER

    @property
    def direction(self) -> Direction:
        """Which way a rule's labels travel on a directed graph."""
        return Direction(self.declared("direction", Direction.BOTH))

    @cached_property
    def _parameters(self) -> list[inspect.Parameter]:
        # A plugin's annotations may name types that it imports only for its type checker.
        signature = inspect.signature(self.function, annotation_format=Format.FORWARDREF)
        arguments = ARGUMENTS[self.kind]
        try:
            taken = signature.bind_partial(*arguments).arguments
        except TypeError:
            raise self.broke(f"it must take ({', '.join(arguments)})") from None
        options = [p for p in signature.parameters.values() if p.name not in taken]
        free = {p.name for p in options}.difference(getattr(self.function, "keywords", ()))
        if clashes := free.intersection(RESERVED[self.kind].split()):
            raise self.broke(
                f"graphssl itself takes {listing(clashes)}, so no option may be so named"
            )
        return options

    @property
    def defaults(self) -> dict[str, Any]:
        named = (p for p in self._parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL))
        return {p.name: p.default for p in named}

    @property
    def signature(self) -> str:
        """The options and their defaults."""
        return ", ".join(str(p.replace(annotation=p.empty)) for p in self._parameters)

    def takes(self, option: str) -> bool:
        return any(p.name == option or p.kind is p.VAR_KEYWORD for p in self._parameters)

    def options(self, given: dict[str, Any]) -> dict[str, Any]:
        """The plugin's defaults, overridden by `given`. A misspelt option is an error."""
        options = self.defaults
        if unknown := [name for name in given if not self.takes(name)]:
            raise InputError(
                f"The {self.kind} plugin {self.name!r} has no option {listing(unknown)}. "
                f"Its options are: {listing(options)}.{misplaced(unknown)}"
            )
        # A float32 would otherwise round what the plugin computes from it.
        options |= {k: v.item() if isinstance(v, np.generic) else v for k, v in given.items()}
        if needed := [name for name, value in options.items() if value is inspect.Parameter.empty]:
            raise InputError(f"The {self.kind} plugin {self.name!r} needs {listing(needed)}.")
        return options

    def broke(self, condition: str) -> PluginError:
        return PluginError(
            f"The {self.kind} plugin {self.name!r} from {self.provider} "
            f"broke its contract: {condition}."
        )
