"""From the text of `--name VALUE` to an option of a plugin, or of the function that runs it."""

from argparse import Namespace
from inspect import Parameter
from typing import Any

from graphssl._utils.errors import InputError, listing
from graphssl.cli.defaults import (
    CLASSIFY,
    CLUSTER,
    FROM_POINTS,
    MULTILEVEL,
    Signature,
)
from graphssl.cli.flags import SWITCH, value
from graphssl.plugin.registry import installed, resolve
from graphssl.plugin.wrapper import Plugin
lazy from graphssl.tasks.ranking.scoring import plugin_name


def typed(arguments: Namespace) -> dict[str, Any]:
    """Each value as its option's default is: a switch, text, or else whatever it looks like."""
    if not getattr(arguments, "options", None):
        return {}
    plugins, core = _plugins(arguments), _core_options(arguments)
    owners = {f"the {plugin.kind} plugin {plugin.name!r}": plugin.defaults for plugin in plugins}
    owners["the core"] = {name: parameter.default for name, parameter in core.items()}
    options = {}
    for name, text in arguments.options.items():
        takers = [plugin for plugin in plugins if plugin.takes(name)]
        if arguments.command != "check" and len(set(map(_stage, takers))) > 1:
            raise InputError(
                f"--{name} is an option of both {takers[0].name!r} and {takers[-1].name!r}. "
                "Set them from Python, where each has its own call."
            )
        defaults = [known[name] for known in owners.values() if name in known]
        if plugins and not (defaults or takers):
            choices = (f"{owner} has {listing(known)}" for owner, known in owners.items() if known)
            raise InputError(
                f"There is no option {name!r}: {'; '.join(choices) or 'none has any'}."
            )
        if name in core and core[name].annotation == bool | None:
            options[name] = None if text.lower() == "none" else _switch(name, text)
        else:
            options[name] = _like(defaults[0] if defaults else None, name, text)
    return options


def _like(default: object, name: str, text: str) -> Any:
    if isinstance(default, bool):
        return _switch(name, text)
    return text if isinstance(default, str) else value(text)


def _switch(name: str, text: str) -> bool:
    if text.lower() not in SWITCH:
        raise InputError(f"--{name} must be yes or no, not {text!r}.")
    return SWITCH[text.lower()]


def _stage(plugin: Plugin) -> str:
    """A coarsening and an interpolation share their options."""
    return "coarsening" if plugin.kind == "interpolation" else plugin.kind


def pairs(texts: list[str] | None, flag: str, example: str) -> dict[str, float] | None:
    """The values of a flag that takes NAME=NUMBER."""
    try:
        split = [text.rsplit("=", 1) for text in texts or ()]
        return {name: float(number) for name, number in split} or None
    except ValueError:
        raise InputError(f"{flag} takes pairs such as {example}.") from None


def rules_of(arguments: Namespace) -> list[str]:
    """The rules of --rule, or else the default of the function that will classify."""
    if arguments.command == "rank":
        return [plugin_name(arguments.rule)]
    if arguments.rule:
        return [arguments.rule] if isinstance(arguments.rule, str) else list(arguments.rule)
    return [CLASSIFY.default("rule")]


def weighting_of(arguments: Namespace) -> str | None:
    """Points always have one, and a graph may keep its own weights."""
    default = FROM_POINTS.default("weighting") if arguments.points else None
    weighting: str | None = arguments.weighting or default
    return weighting


def has_levels(arguments: Namespace) -> bool:
    """Whether the command builds a hierarchy."""
    if arguments.command == "cluster" or getattr(arguments, "solver", None) == "multilevel":
        return True
    return any(getattr(arguments, kind, None) for kind in ("coarsening", "interpolation"))


def point_options(arguments: Namespace) -> dict[str, Parameter]:
    """With --points, the parameters of `from_points` that the command has no flag for."""
    if not getattr(arguments, "points", False):
        return {}
    # --k is absent from the arguments unless it is given, and an array cannot be typed.
    return _without_flags(FROM_POINTS, arguments, "k", "neighbors")


def _core_options(arguments: Namespace) -> dict[str, Parameter]:
    """What graphssl's own functions take beside the plugins."""
    options = point_options(arguments)
    if has_levels(arguments):
        options |= _without_flags(_hierarchy_builder(arguments), arguments)
    return options


def _without_flags(function: Signature, arguments: Namespace, *others: str) -> dict[str, Parameter]:
    taken = {*vars(arguments), *others}
    return {name: p for name, p in function.parameters().items() if name not in taken}


def _hierarchy_builder(arguments: Namespace) -> Signature:
    return CLUSTER if arguments.command == "cluster" else MULTILEVEL


def _plugins(arguments: Namespace) -> list[Plugin]:
    """Those that this command will run."""
    if arguments.command == "check":
        return [plugin for plugin in installed().plugins if plugin.name == arguments.name]
    plugins = []
    if weighting := weighting_of(arguments):
        plugins.append(resolve("weighting", weighting))
    if arguments.command in ("classify", "evaluate", "explain", "rank"):
        plugins += [resolve("propagation", rule) for rule in rules_of(arguments)]
    if has_levels(arguments):
        for kind in "coarsening", "interpolation":
            name = getattr(arguments, kind) or _hierarchy_builder(arguments).default(kind)
            plugins.append(resolve(kind, name))
    return plugins
