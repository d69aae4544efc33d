"""The rules to compare, from the forms in which users list them."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from graphssl._utils.errors import InputError
from graphssl.plugin.registry import resolve

Call = dict[str, Any]  # the keywords with which a rule is run


def named(rules: Any) -> dict[str, Call]:
    if (
        isinstance(rules, str)
        or callable(rules)
        or (isinstance(rules, Mapping) and "rule" in rules)
    ):
        rules = [rules]
    if not isinstance(rules, Iterable):
        raise InputError(f"rules must be a list or a mapping of rules, not {rules!r}.")
    listed = rules.values() if isinstance(rules, Mapping) else rules
    entries = [{"rule": "auto", **r} if isinstance(r, Mapping) else {"rule": r} for r in listed]
    names = list(rules if isinstance(rules, Mapping) else map(_name, entries))
    if not names or len(set(names)) < len(names):
        raise InputError("Give at least one rule, and no two of one name. A mapping names them.")
    return dict(zip(names, entries, strict=True))


def _name(entry: Call) -> str:
    rule = resolve("propagation", entry["rule"]).name
    options = [
        f"{name}={value!r}" if np.isscalar(value) or value is None else name
        for name, value in (getattr(entry["rule"], "keywords", {}) | entry).items()
        if name != "rule"
    ]
    return f"{rule}({', '.join(options)})" if options else rule


def own_options(call: Call) -> dict[str, Any]:
    """Those of the keywords that go to the rule itself."""
    return {name: value for name, value in call.items() if name not in ("rule", "solver", "priors")}
