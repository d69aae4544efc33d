"""Cross-validation that keeps the whole graph and hides only labels."""

import time
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from graphssl._utils.arrays import on_host
from graphssl._utils.errors import InputError
from graphssl._utils.options import check_count
from graphssl._utils.summary import Summary
from graphssl.graph.inputs import as_graph
from graphssl.inference.problem import Problem
from graphssl.inference.settings import Rule, RuleSettings
from graphssl.labels.reading import read_labels
from graphssl.labels.values import Unset
from graphssl.plugin.registry import resolve

RULES = "auto", "centred", "consistency", "harmonic", "poisson"


class Score(NamedTuple):
    """One rule's results on the hidden labels. One that no other label reaches counts as wrong."""

    accuracy: float
    error: float  # the standard error of the accuracy
    balanced: float  # the mean of the classes' accuracies
    unreached: int
    seconds: float  # a fold


class Evaluation(dict[str, Score]):
    """A `Score` for each rule, by name, with the best first.

    Attributes:
        rules: By the same names, the keywords with which `classify` runs each.
        tested: How many labels were hidden.
    """

    def __init__(
        self, scores: Mapping[str, Score], rules: dict[str, dict[str, Any]], tested: int
    ) -> None:
        super().__init__(sorted(scores.items(), key=lambda item: -item[1].accuracy))
        self.rules, self.tested = rules, tested

    @property
    def best(self) -> str:
        """The name of the most accurate rule."""
        return next(iter(self))

    def to_frame(self) -> Any:
        """A pandas DataFrame indexed by rule."""
        import pandas as pd

        return pd.DataFrame(list(self.values()), pd.Index(list(self), name="rule"))

    def _summary(self) -> Summary:
        rows = [
            (name, f"{a:.1%}", f"{e:.1%}", f"{b:.1%}", f"{unreached:,}", f"{seconds:.3f}")
            for name, (a, e, b, unreached, seconds) in self.items()
        ]
        title = f"Evaluation: {self.tested:,} labels hidden in turn"
        header = "rule", "accuracy", "± error", "balanced", "unreached", "seconds"
        users = [name for name in self if self.rules[name].get("features") is not None]
        return Summary(title, header, rows, [f"Features: used by {', '.join(users)}"] * bool(users))

    def __repr__(self) -> str:
        return str(self._summary())

    def _repr_html_(self) -> str:
        return self._summary().html()


def evaluate(
    G: Any,
    labels: Any = "label",
    rules: Rule | Iterable[Any] | Mapping[str, Any] | None = None,
    *,
    folds: int = 5,
    features: Any = None,
    priors: Any = None,
    weight: Hashable | None = "weight",
    self_loops: bool = False,
    unlabeled: object = Unset.UNSET,
    unknown: str = "error",
    **options: Any,
) -> Evaluation:
    """Hide the labels a fold at a time, and see how many of them each rule gets back.

    Args:
        rules: What to compare: rules, or dicts of `classify`'s options with a "rule" among them.
            Give a mapping to name them yourself. By default, five of the built-in rules.
        folds: How many parts the labels are dealt into. A class's only label is never hidden.
        features: For those of the rules that take them.
        **options: For every rule, such as `solver`. `rule=` here is short for a list of one.

    >>> import networkx as nx
    >>> labels = {0: "a", 1: "a", 2: "a", 7: "b", 8: "b", 9: "b"}
    >>> evaluate(nx.barbell_graph(5, 0), labels, ["auto", {"rule": "commute", "alpha": 0.5}]).best
    'auto'
    """
    check_count("folds", folds, 2)
    entries = _named(options.pop("rule", RULES) if rules is None else rules)
    calls = {name: {"priors": priors} | options | entry for name, entry in entries.items()}
    if features is not None:
        users = [c for c in calls.values() if resolve("propagation", c["rule"]).takes("features")]
        if not users:
            raise InputError("None of these rules has a use for features.")
        for call in users:
            call.setdefault("features", features)
    settings = {name: _settings(G, call) for name, call in calls.items()}
    given = as_graph(G, weight, self_loops)
    known = read_labels(labels, given.nodes, G, unlabeled, unknown)
    sizes = np.bincount(on_host(known.columns))
    if sizes.max() < 2:
        raise InputError("No class has two labels, so none can be hidden and got back.")
    scores = {
        name: _score(Problem.posed(settings[name], G, given, known, call["priors"]), folds)
        for name, call in calls.items()
    }
    return Evaluation(scores, calls, int(sizes[sizes > 1].sum()))


def _named(rules: Any) -> dict[str, dict[str, Any]]:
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


def _name(entry: dict[str, Any]) -> str:
    rule = resolve("propagation", entry["rule"]).name
    options = [
        f"{name}={value!r}" if np.isscalar(value) or value is None else name
        for name, value in (getattr(entry["rule"], "keywords", {}) | entry).items()
        if name != "rule"
    ]
    return f"{rule}({', '.join(options)})" if options else rule


def _settings(G: Any, call: dict[str, Any]) -> RuleSettings:
    options = {k: v for k, v in call.items() if k not in ("rule", "solver", "priors")}
    return RuleSettings.checked(G, call["rule"], call.get("solver", "auto"), options)


def _score(problem: Problem, folds: int) -> Score:
    started = time.perf_counter()
    pairs = [
        (on_host(hidden.columns), on_host(answer.columns[hidden.rows]))
        for hidden, answer in problem.held_out(folds)
    ]
    seconds = (time.perf_counter() - started) / len(pairs)
    truth, guess = map(np.concatenate, zip(*pairs, strict=True))
    right, sizes = truth == guess, np.bincount(truth)
    recalls = np.bincount(truth, right)[sizes > 0] / sizes[sizes > 0]
    hedged = (right.sum() + 1) / (len(right) + 2)  # so that 10 out of 10 still has an error
    error = np.sqrt(hedged * (1 - hedged) / len(right))
    return Score(
        float(right.mean()), float(error), float(recalls.mean()), int((guess < 0).sum()), seconds
    )
