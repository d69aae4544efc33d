"""How the wide suite is scored. Its folder lies beside the one that GRAPHSSL_DATA names.

The draws of labels are those on which its peers were scored, so the two can be compared.
"""

import csv
from collections import defaultdict
from functools import cache
from statistics import mean
from typing import NamedTuple

import numpy as np

from benchmarks import inputs
from training.measures import calibration_error
from training.sources import load, sources

BUDGETS = "3 per class", "uneven", "2%", "20%"
AT_RANDOM = "2%", "20%"  # confidence is judged only where the labels are a random sample
DRAWS = 3
# The ten graphs with classes that have the most edges, on which speed is measured.
LARGEST = (
    "twitch_de", "wiki_crocodile", "blogcatalog", "fb100_johnshopkins_year",
    "bipartite_senate_bills", "amazon_computers", "walmart_trips", "tolokers",
    "fb100_cornell_year", "com_dblp",
)  # fmt: skip


class Marks(NamedTuple):
    score: float  # the mean of accuracy and macro-F1, in percent
    calibration_error: float


def source_named(name):
    return next(source for source in sources() if source.name == name)


def data_set(name, stripped=True):
    """Points, or a graph's largest component: by default without weights or direction."""
    data = load(source_named(name))
    if data.W is None:
        return data.renumbered()
    return (data.stripped() if stripped else data).largest_component()


def timed_case(name):
    """A data set, 2% of its rows, and its classes with -1 in all the other rows."""
    data = data_set(name)
    rows = labelled_rows(data.y, "2%", 0)
    return data, rows, inputs.only(data.y, rows)


@cache
def peers(kind):
    """For each data set and budget, each recorded method's score."""
    found = defaultdict(lambda: defaultdict(list))
    with open(inputs.DATA.parent / "suite" / "peers.tsv", encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            if row["kind"] == kind and not row["method"].startswith("graphssl"):
                score = (float(row["accuracy"]) + float(row["macro_f1"])) / 2
                found[row["data"], row["budget"]][row["method"]].append(score)
    return {row: {name: mean(s) for name, s in scores.items()} for row, scores in found.items()}


def names(kind):
    return sorted({name for name, _ in peers(kind)})


def labelled_rows(y, budget, seed):
    """Each class gets a label. Counts for each class leave at least half of it unlabelled."""
    rng = np.random.default_rng(seed)
    members = [np.flatnonzero(y == k) for k in range(y.max() + 1)]
    wanted = np.exp(rng.uniform(0, np.log(21), len(members))).astype(int)
    if budget != "uneven":
        wanted[:] = 1 if budget in AT_RANDOM else 3
    rows = np.concatenate(
        [
            rng.permutation(of_class)[: min(count, max(len(of_class) // 2, 1))]
            for of_class, count in zip(members, wanted, strict=True)
        ]
    )
    if budget in AT_RANDOM:
        known = np.flatnonzero(y >= 0)
        total = max(int(len(known) * float(budget.removesuffix("%")) / 100), 3 * len(members))
        more = max(min(total, len(known) // 2) - len(rows), 0)
        rows = np.append(rows, rng.choice(np.setdiff1d(known, rows), more, replace=False))
    return rows


def score(guesses, truth):
    """A guess of -1 is wrong."""
    from sklearn.metrics import f1_score

    macro_f1 = f1_score(truth, guesses, labels=np.unique(truth), average="macro")
    return 100 * (np.mean(guesses == truth) + macro_f1) / 2


def marks(y, budget, predict):
    """The means over the draws. `predict(rows)` gives every node's class and confidence."""
    found = []
    for seed in range(DRAWS):
        rows = labelled_rows(y, budget, seed)
        scored = (y >= 0) & (inputs.only(y, rows) < 0)
        guesses, confidence = (each[scored] for each in predict(rows))
        error = calibration_error(confidence, guesses == y[scored])
        found.append((score(guesses, y[scored]), error if budget in AT_RANDOM else np.nan))
    return Marks(*np.mean(found, axis=0))
