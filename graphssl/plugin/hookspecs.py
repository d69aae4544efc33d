"""The four hooks through which a package offers methods.

Each hands over `register(function, name=None)`. The name defaults to the function's own.
"""

from collections.abc import Callable
from typing import Any, Protocol

import pluggy

hookspec = pluggy.HookspecMarker("graphssl")
hookimpl = pluggy.HookimplMarker("graphssl")


class Register(Protocol):
    def __call__(self, function: Callable[..., Any], name: str | None = None) -> None: ...


@hookspec
def register_weightings(register: Register) -> None:
    """Offer functions `(edges, *, options)` that return one weight an edge."""


@hookspec
def register_rules(register: Register) -> None:
    """Offer functions `(graph, seeds, solve, *, options)` that return n x c scores."""


@hookspec
def register_coarsenings(register: Register) -> None:
    """Offer functions `(graph, keep, *, options)` that return a Split."""


@hookspec
def register_interpolations(register: Register) -> None:
    """Offer functions `(graph, split, *, options)` that return a sparse matrix P."""
