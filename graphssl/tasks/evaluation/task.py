"""Compare rules by hiding the labels, a fold at a time."""

import time
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np

from graphssl._utils.arrays import on_host
from graphssl._utils.errors import InputError
from graphssl._utils.options import check_count
from graphssl.construction.features.scaled import NodeFeatures
from graphssl.graph.inputs import as_graph
from graphssl.inference import calibration
from graphssl.inference.problem import Problem
from graphssl.inference.settings import Rule, RuleSettings
from graphssl.labels.reading import read_labels
from graphssl.labels.scores import Logits
from graphssl.labels.values import Unset
from graphssl.labels.weights import read_weights
from graphssl.plugin.registry import resolve
from graphssl.tasks.evaluation.expectation import expected_accuracy, is_random_sample
from graphssl.tasks.evaluation.ranking import RankEvaluation, evaluate_ranking
from graphssl.tasks.evaluation.rules import Call, named, own_options
from graphssl.tasks.evaluation.score import Hidden, Score
from graphssl.tasks.evaluation.table import Evaluation

RULES = "auto", "centred", "consistency", "harmonic", "poisson"


def evaluate(
    G: Any,
    labels: Any = "label",
    rules: Rule | Iterable[Any] | Mapping[str, Any] | None = None,
    *,
    folds: int = 5,
    features: Any = None,
    priors: Any = None,
    label_weights: Any = None,
    weight: Hashable | None = "weight",
    self_loops: bool = False,
    unlabeled: object = Unset.UNSET,
    unknown: str = "error",
    **options: Any,
) -> Evaluation | RankEvaluation:
    """Hide the labels a fold at a time, and see how many of them each rule gets back.

    If the labels are all of one class, this is `evaluate_ranking`.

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
    given = as_graph(G, weight, self_loops)
    known = read_labels(labels, given.nodes, G, unlabeled, unknown)
    weights = read_weights(label_weights, known.rows, given.nodes, G, unknown)
    known = known._replace(weights=weights)
    sizes = np.bincount(on_host(known.columns))
    if sizes.max() < 2:
        raise InputError("No class has two labels, so none can be hidden and got back.")
    read = None if features is None else NodeFeatures.of(features, given.nodes, G)
    if len(known.classes) == 1:
        names = [given.nodes[row] for row in known.rows.tolist()]
        positives = names if weights is None else dict(zip(names, weights, strict=True))
        ranked = evaluate_ranking(given, positives, (), read, rules=rules, folds=folds, **options)
        ranked.ignored = known.ignored
        return ranked

    entries = named(options.pop("rule", RULES) if rules is None else rules)
    calls = {name: {"priors": priors} | options | entry for name, entry in entries.items()}
    if read is not None:
        _give_features(calls.values(), read)
    problems = {
        name: Problem.posed(_settings(G, call), G, given, known, call["priors"])
        for name, call in calls.items()
    }
    labelled = np.bincount(on_host(known.rows), minlength=len(given)) > 0
    random = is_random_sample(given.undirected.on_host, labelled)
    scores = {name: _score(problem, folds, random) for name, problem in problems.items()}
    table = Evaluation(scores, calls, int(sizes[sizes > 1].sum()), known.ignored)
    table.random_sample = random
    return table


def _give_features(calls: Iterable[Call], features: NodeFeatures) -> None:
    users = [call for call in calls if resolve("propagation", call["rule"]).takes("features")]
    if not users:
        raise InputError("None of these rules has a use for features.")
    for call in users:
        call.setdefault("features", features)


def _settings(G: Any, call: Call) -> RuleSettings:
    return RuleSettings.checked(G, call["rule"], call.get("solver", "auto"), own_options(call))


def _score(problem: Problem, folds: int, random: bool) -> Score:
    workspace = problem.workspace()
    whole = problem.answer(workspace)
    sharpness = calibration.sharpness(problem, whole)
    unlabelled = on_host(calibration.confidence(whole, sharpness)[~problem.seeds.labelled])
    calibrated = isinstance(whole.scores, Logits)
    del whole

    started, of_folds = time.perf_counter(), []
    for seeds, answer in problem.held_out(folds, workspace):
        confidence = calibration.confidence(answer, sharpness)
        found = seeds.columns, answer.columns[seeds.rows], confidence[seeds.rows]
        of_folds.append([on_host(array) for array in found])
    seconds = (time.perf_counter() - started) / len(of_folds)
    hidden = Hidden(*map(np.concatenate, zip(*of_folds, strict=True)))
    expected = expected_accuracy(hidden, unlabelled, calibrated, random)
    return Score(problem.seeds.classes, hidden, expected, seconds)
