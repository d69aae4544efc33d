"""A result as a small table: how many nodes each class was given, and how many it got."""

import numpy as np

from graphssl._utils.arrays import Array
from graphssl._utils.summary import Summary
from graphssl.inference.problem import Answer

MOST_CLASSES = 12


def overview(answer: Answer, columns: Array) -> Summary:
    """`columns` are the answer's own, less those of the nodes that abstained."""
    classes = answer.seeds.classes
    given = np.bincount(answer.seeds.columns, minlength=len(classes)).tolist()
    without_class, *totals = np.bincount(columns + 1, minlength=len(classes) + 1).tolist()
    unreached = int((answer.columns < 0).sum())
    title = f"Result: {len(columns):,} nodes, {sum(given):,} labelled, {unreached:,} unreached"
    if without_class > unreached:
        title += f", {without_class - unreached:,} too unsure"

    largest_first = sorted(range(len(classes)), key=lambda j: -totals[j])
    shown = sorted(largest_first[:MOST_CLASSES])
    rows = [(str(classes[j]), f"{given[j]:,}", f"{totals[j] - given[j]:,}") for j in shown]
    notes = [str(answer.report)]
    if len(shown) < len(classes):
        notes.insert(0, f"and {len(classes) - len(shown):,} smaller classes")
    return Summary(title, ("class", "given", "predicted"), rows, notes)
