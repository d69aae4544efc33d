"""What `evaluate` found."""

from typing import Any

import numpy as np
from matplotlib import pyplot

from graphssl._utils.errors import InputError
from graphssl.tasks.evaluation.ranking import RankEvaluation
from graphssl.tasks.evaluation.score import Score
from graphssl.tasks.evaluation.table import Evaluation

MOST_CLASSES = 40  # in a confusion table; those with the most labels are shown
MOST_WITH_COUNTS = 15
FEWEST_LABELS = 10  # at the left end of a coverage curve, where one label would swing it


def evaluation(table: Evaluation | RankEvaluation, *, ax: Any = None) -> Any:
    """Each rule's accuracy, balanced accuracy and expected accuracy, or how well each ranks."""
    ax = ax or _axes(7, 1.4 + 0.5 * len(table))
    rows = np.arange(len(table))

    def percent(measure: str) -> list[float]:
        return [100 * getattr(score, measure) for score in table.values()]

    if isinstance(table, Evaluation):
        accuracy, error = percent("accuracy"), percent("error")
        ax.errorbar(accuracy, rows - 0.2, xerr=error, fmt="o", capsize=3, label="accuracy")
        others = {"balanced": "balanced", "expected_accuracy": "expected on the unlabelled"}
    else:
        others = {"average_precision": "average precision", "in_top_100": "in the top 100"}
    for (measure, label), offset, marker in zip(others.items(), (0, 0.2), "Ds", strict=True):
        ax.plot(percent(measure), rows + offset, marker, markersize=4, label=label)
    ax.set_yticks(rows, map(str, table), parse_math=False)
    ax.set(xlabel=f"%, from {table.tested:,} hidden labels", ylim=(len(table) - 0.4, -0.6))
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, frameon=False)
    ax.grid(axis="x", alpha=0.3)
    return ax


def confusion(score: Score | Evaluation, *, ax: Any = None) -> Any:
    """Which classes are taken for which, under one rule or the best. Darker is more of a row."""
    if not isinstance(score, Score):
        score = _of_classes(score)[score.best]
    shown = np.sort(np.argsort(-score.confusion.sum(axis=1), kind="stable")[:MOST_CLASSES])
    counts = score.confusion[np.ix_(shown, shown)]
    shares = counts / np.maximum(score.confusion[shown].sum(axis=1, keepdims=True), 1)
    side = 4.5 + 0.15 * len(shown)
    ax = ax or _axes(side, side)
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    if len(shown) <= MOST_WITH_COUNTS:
        for true, given in np.argwhere(counts):
            colour = "white" if shares[true, given] > 0.55 else "black"
            ax.text(given, true, f"{counts[true, given]:,}", ha="center", va="center", color=colour)
    names = [str(score.classes[column])[:30] for column in shown]
    ax.set_xticks(range(len(shown)), names, rotation=45, ha="right", parse_math=False)
    ax.set_yticks(range(len(shown)), names, parse_math=False)
    ax.set(xlabel="class given", ylabel="true class")
    return ax


def coverage(table: Evaluation, *, ax: Any = None) -> Any:
    """For each rule, the accuracy of its surest answers against how many they are."""
    ax = ax or _axes(7, 4.5)
    lines = []
    for score in _of_classes(table).values():
        _, covered, accuracy = score.coverage
        enough = covered * table.tested >= min(FEWEST_LABELS, table.tested / 2)
        lines += ax.plot(
            100 * covered[enough],
            100 * accuracy[enough],
            marker="o",
            markevery=[-1] * bool(enough.any()),
        )
    ax.set(
        xlabel="% of the hidden labels that get a class, surest first",
        ylabel="% of those that are right",
    )
    for text in ax.legend(lines, list(table), frameon=False).get_texts():
        text.set_parse_math(False)  # a rule's name is text, even with a $ in it
    ax.grid(alpha=0.3)
    return ax


def _of_classes(table: object) -> Evaluation:
    if not isinstance(table, Evaluation):
        raise InputError("This draws what evaluate returns for two classes or more.")
    return table


def _axes(width: float, height: float) -> Any:
    return pyplot.figure(figsize=(width, height), layout="constrained").gca()
