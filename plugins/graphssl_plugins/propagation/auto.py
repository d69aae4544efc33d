"""The default: one of four rules, chosen by the labels."""

from collections.abc import Callable
from functools import partial

import numpy as np

from graphssl import (
    AffinityGraph,
    Array,
    InputError,
    Logits,
    NodeFeatures,
    Seeds,
    Solve,
    claims,
    on_host,
)
from graphssl_plugins.propagation.compatibility import compatibility
from graphssl_plugins.propagation.context import context
from graphssl_plugins.propagation.logistic import logistic
from graphssl_plugins.propagation.mixing import Mixing, alike
from graphssl_plugins.propagation.sharpened import sharpened

Candidate = Callable[[AffinityGraph, Seeds, Solve], Logits]
LIKELY = ["context", "sharpened"]
FOLDS = 3
TELLING, ENOUGH = 30, 1000  # hidden labels
WEAK = 0.15  # homophily
COLLAPSE = 0.15  # of the mean of the classes' accuracies
CLEAR = 1.5  # standard errors by which a rule must beat an earlier one


@claims("scale_invariant", "class_symmetric")
def auto(
    graph: AffinityGraph,
    seeds: Seeds,
    solve: Solve,
    *,
    features: NodeFeatures | None = None,
    chose: str | None = None,
) -> Logits:
    """The default, which has nothing to tune. The report says what it chose; `chose` insists."""
    rules: dict[str, Candidate] = {
        "sharpened": sharpened,
        "compatibility": partial(compatibility, features=features),
    }
    if features is not None:
        rules |= {rule.__name__: partial(rule, features=features) for rule in (context, logistic)}
    if chose is None:
        names = _candidates(Mixing(graph, seeds), features is not None)
        if features is not None and names == LIKELY and not alike(graph, features):
            names = ["sharpened", "context", "logistic"]  # at most one of the two tells the class
        chose = _best({name: rules[name] for name in names}, graph, seeds, solve, features)
    elif chose not in list(rules):
        raise InputError(f"chose must be one of {', '.join(rules)}, not {chose!r}.")
    solve.forget()
    solve.note(chose=chose)
    solve.keep(chose=chose)
    found = rules[chose](graph, seeds, solve)
    if features is None or found.possible.any(axis=1).all():
        return found
    # Where no path leads to a label, only the features can speak.
    reached, other = (
        found.possible.any(axis=1, keepdims=True),
        rules["context"](graph, seeds, solve),
    )
    pairs = (found.rows, other.rows), (found.possible, other.possible)
    return Logits.of(*(np.where(reached, a, np.asarray(b, like=a)) for a, b in pairs))


def _candidates(mixing: Mixing, described: bool) -> list[str]:
    """The rules worth trying, the likeliest first."""
    # Three hops blur any likeness, so there only many labels, or a dislike, are a sign.
    weak = WEAK if mixing.hops == 1 else 0.02 if mixing.labels >= 50 else -WEAK
    if mixing.pairs < 5 or mixing.homophily >= weak:
        return LIKELY if described else ["sharpened"]
    surely = mixing.homophily + 1.5 / mixing.pairs**0.5 < max(weak, 0) * 0.75
    if not described:
        return ["compatibility", "sharpened"] if surely else ["sharpened", "compatibility"]
    if surely:
        return ["logistic", "compatibility", "context"]
    return ["context", "logistic", "compatibility", "sharpened"]


def _best(
    rules: dict[str, Candidate],
    graph: AffinityGraph,
    seeds: Seeds,
    solve: Solve,
    features: NodeFeatures | None,
) -> str:
    """By cross-validation. Few labels prove little, so a later rule must be clearly better."""
    best, *others = rules
    if not others:
        return best
    hits: dict[str, list[int]] = {name: [] for name in rules}
    classes: list[int] = []
    for kept, hidden in seeds.folds(graph, FOLDS, features):
        classes += hidden.columns.tolist()
        for name in best, *others:
            hits[name] += _hits(rules[name](graph, kept, solve), hidden).tolist()
        if len(classes) >= TELLING:  # a rule that is behind by now will not be clearly ahead
            others = [name for name in others if sum(hits[name]) > sum(hits[best])]
        if len(classes) >= ENOUGH or not others:
            break
    sizes = np.bincount(classes, minlength=1)
    for name in others if classes else ():
        gains = np.subtract(hits[name], hits[best])
        # If most labels are of one class, a rule could win by giving up on the others.
        balanced = (gains / sizes[classes]).sum() / np.count_nonzero(sizes)
        if gains.sum() > CLEAR * np.sqrt(abs(gains).sum()) and balanced > -COLLAPSE:
            best = name
    return best


def _hits(found: Logits, hidden: Seeds) -> Array:
    hidden = hidden.moved(found.rows)
    possible = np.broadcast_to(found.possible, found.rows.shape)[hidden.rows]
    guesses = np.where(possible, found.rows[hidden.rows].round(4), -np.inf).argmax(axis=1)
    return np.asarray(on_host((guesses == hidden.columns) & possible.any(axis=1)), int)
