"""A rule, its options and its solver, checked before any input is read."""

from dataclasses import dataclass
from typing import Any

from graphssl._utils.arrays import on_gpu
from graphssl._utils.errors import InputError
from graphssl.multilevel.settings import Multilevel
from graphssl.plugin.declarations import Direction
from graphssl.plugin.registry import NameOrFunction, resolve
from graphssl.plugin.wrapper import Plugin
from graphssl.solvers.choice import SolverChoice, check_solver

Rule = NameOrFunction


@dataclass(frozen=True)
class RuleSettings:
    plugin: Plugin
    options: dict[str, Any]
    solver: SolverChoice

    @classmethod
    def checked(
        cls, G: Any, rule: Rule, solver: SolverChoice, options: dict[str, Any]
    ) -> RuleSettings:
        """For the user's graph G, of which only its device is looked at."""
        plugin = resolve("propagation", rule)
        return cls(plugin, _checked_options(plugin, options), _checked_solver(G, plugin, solver))

    @property
    def on_gpu(self) -> bool:
        return self.solver == "gpu"

    @property
    def pushes(self) -> bool:
        return self.plugin.direction is Direction.FORWARD


def is_on_gpu(G: Any) -> bool:
    """Whether the user's matrix, or the weights of their AffinityGraph, are on a GPU."""
    return on_gpu(getattr(G, "weights", G))


def _checked_options(plugin: Plugin, options: dict[str, Any]) -> dict[str, Any]:
    if options.get("features") is None:
        options = {name: value for name, value in options.items() if name != "features"}
    elif not plugin.takes("features"):
        raise InputError(
            f"The rule {plugin.name!r} has no use for features. Classify with 'auto', or "
            "weight the edges by them with graphssl.from_networkx."
        )
    return plugin.options(options)


def _checked_solver(G: Any, plugin: Plugin, solver: SolverChoice) -> SolverChoice:
    check_solver(solver)
    if plugin.direction is Direction.BACKWARD and isinstance(solver, Multilevel):
        raise InputError(
            f"Multilevel needs a symmetric rule, and {plugin.name!r} follows edges one way. "
            "Use rule='consistency' on the same graph, as examples/lnp_multilevel.py does: it "
            "keeps the LNP weights, as W + Wᵀ."
        )
    if not is_on_gpu(G):
        return solver
    if solver not in ("auto", "gpu"):
        raise InputError(f"The graph is on a GPU, and solver={solver!r} runs on the CPU.")
    return "gpu"
