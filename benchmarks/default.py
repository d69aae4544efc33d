"""What the default rule costs."""

import warnings

from scipy import sparse

import graphssl
from benchmarks import inputs, protocol
from benchmarks.measure import best, duration, in_new_process, race, reset_peak, resident, table
from benchmarks.peers import by_graphlearning

SPARSE = "cora", "pubmed", "internet_as"  # smaller ones, with few edges for each node and class


def cost():
    header = "Graph", "Edges", "Classes", "graphssl", "Diffusion", "Speed-up", "Poisson", "Speed-up"
    return table(header, map(_cost, (*SPARSE, *protocol.LARGEST))) if inputs.DATA else None


def _cost(name):
    from sknetwork.classification import DiffusionClassifier

    data, rows, given = protocol.timed_case(name)
    M = sparse.csr_matrix(data.W, dtype=float)
    (ours, *peers), _ = race(
        lambda: graphssl.classify(data.W, given, unlabeled=-1).confidence,
        lambda: DiffusionClassifier().fit_predict(M, given),
        lambda: by_graphlearning("poisson", M, rows, data.y),
        least=1,
    )
    figures = (cell for peer in peers for cell in (duration(peer), f"{peer / ours:.2f}x"))
    return name, f"{M.nnz // 2:,}", data.classes, duration(ours), *figures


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
