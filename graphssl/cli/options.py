"""From the text of `--name VALUE` to the option of the plugin that has it."""

from argparse import Namespace
from typing import Any

from graphssl._utils.errors import InputError, listing
from graphssl.cli.arguments import SWITCH, value
from graphssl.plugin.registry import installed, resolve
from graphssl.plugin.wrapper import Plugin

# What the core takes beside the plugins, with a value of each one's kind.
POINTS = {"rescale": None, "denoise": None, "search": ""}
LEVELS = {"levels": None, "coarse_weights": ""}
SOLVER = {"exact": True, "sweeps": 0}


def typed(a: Namespace) -> dict[str, Any]:
    """Each value as its option's default is: a switch, text, or else whatever it looks like."""
    if not getattr(a, "options", None):
        return {}
    plugins, options = _plugins(a), {}
    owners = {f"the {p.kind} plugin {p.name!r}": p.defaults for p in plugins}
    owners["the core"] = _core(a)
    for name, text in a.options.items():
        having = [p for p in plugins if p.takes(name)]
        if a.command != "check" and len({_stage(p) for p in having}) > 1:
            raise InputError(
                f"--{name} is an option of both {having[0].name!r} and {having[-1].name!r}. "
                "Set them from Python, where each has its own call."
            )
        defaults = [known[name] for known in owners.values() if name in known]
        if plugins and not (defaults or having):
            choices = (f"{owner} has {listing(known)}" for owner, known in owners.items() if known)
            raise InputError(
                f"There is no option {name!r}: {'; '.join(choices) or 'none has any'}."
            )
        options[name] = _like(defaults[0] if defaults else None, name, text)
    return options


def _like(default: object, name: str, text: str) -> Any:
    if not isinstance(default, bool):
        return text if isinstance(default, str) else value(text)
    if text.lower() not in SWITCH:
        raise InputError(f"--{name} must be yes or no, not {text!r}.")
    return SWITCH[text.lower()]


def _stage(plugin: Plugin) -> str:
    """A coarsening and an interpolation share their options."""
    return "coarsening" if plugin.kind == "interpolation" else plugin.kind


def weighting_of(a: Namespace) -> str | None:
    """Points always have one, and a graph may keep its own weights."""
    return str(a.weighting or "auto") if a.weighting or a.points else None


def has_levels(a: Namespace) -> bool:
    named = getattr(a, "coarsening", None) or getattr(a, "interpolation", None)
    return bool(named or a.command == "cluster" or getattr(a, "solver", None) == "multilevel")


def _core(a: Namespace) -> dict[str, Any]:
    levels = LEVELS | (SOLVER if a.command != "cluster" else {}) if has_levels(a) else {}
    return (POINTS if getattr(a, "points", False) else {}) | levels


def _plugins(a: Namespace) -> list[Plugin]:
    """Those that this command will run."""
    if a.command == "check":
        return [plugin for plugin in installed().plugins if plugin.name == a.name]
    names = [("weighting", weighting_of(a))]
    if a.command in ("classify", "evaluate"):
        rules = a.rule or ("centred" if getattr(a, "scheduler", None) else "auto")
        names += [("propagation", rule) for rule in ([rules] if isinstance(rules, str) else rules)]
    if has_levels(a):
        names += [("coarsening", a.coarsening or "strong_influence")]
        names += [("interpolation", a.interpolation or "smoothed")]
    return [resolve(kind, name) for kind, name in names if name]
