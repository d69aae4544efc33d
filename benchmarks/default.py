"""What the default rule costs."""

import warnings

from scipy import sparse

import graphssl
from benchmarks import inputs, protocol
from benchmarks.measure import best, duration, in_new_process, race, reset_peak, resident, table

TIMED = (
    "cora pubmed amazon_computers tolokers fb100_cornell_year internet_as walmart_trips com_dblp"
)


def cost():
    header = "Graph", "Nodes", "Classes", "graphssl", "DiffusionClassifier", "Ours over its"
    return table(header, map(_cost, TIMED.split())) if inputs.DATA else None


def _cost(name):
    from sknetwork.classification import DiffusionClassifier

    data = protocol.data_set(name)
    given = inputs.only(data.y, protocol.labelled_rows(data.y, "2%", 0))
    M = sparse.csr_matrix(data.W)
    (ours, theirs), _ = race(
        lambda: graphssl.classify(data.W, given, unlabeled=-1).confidence,
        lambda: DiffusionClassifier().fit_predict(M, given),
        rounds=3,
    )
    times = duration(ours), duration(theirs), f"{ours / theirs:.2f}"
    return name, f"{len(data):,}", data.classes, *times


def memory():
    header = "Nodes", "Classes", "Time", "Peak of the whole process"
    return table(header, (in_new_process(_memory, n, 100) for n in (100_000, 1_000_000)))


def _memory(n, c):
    warnings.simplefilter("ignore", graphssl.UnreachedWarning)
    W, y = inputs.social(n, c)
    given = inputs.only(y, inputs.draw(y, n // 100))
    reset_peak()
    seconds, _ = best(lambda: graphssl.classify(W, given, unlabeled=-1).confidence, warm=False)
    return f"{n:,}", c, duration(seconds), f"{resident('VmHWM') / 1e9:.2f} GB"
