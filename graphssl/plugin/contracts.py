"""Check what plugins return. A broken contract is an error that names the plugin."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from scipy.sparse import csr_array, eye_array, issparse

from graphssl._utils.arrays import Array, Sparse, moved, row_sums, sources
from graphssl.graph.affinity import AffinityGraph
from graphssl.labels.scores import Logits, Scores
from graphssl.plugin.split import Split
from graphssl.plugin.wrapper import Plugin


def _numbers(plugin: Plugin, output: Any, shape: tuple[int, ...], like: Array) -> Array:
    """Real numbers of this shape, in the type that the plugin gave them."""
    try:
        array = moved(output, like)
    except TypeError, ValueError:
        array = np.asarray(None)
    if array.dtype.kind not in "biuf":
        raise plugin.broke(f"it must return an array of real numbers, not {type(output).__name__}")
    if array.shape != shape:
        raise plugin.broke(f"it must return the shape {shape}, not {array.shape}")
    return array


def _require(plugin: Plugin, holds: Array, nodes: Sequence[Hashable], failure: str) -> None:
    if not holds.all():
        raise plugin.broke(failure.format(repr(nodes[int(holds.argmin())])))


@contextmanager
def unchanged(plugin: Plugin, graph: AffinityGraph) -> Iterator[None]:
    """The weights' arrays are read-only, but some of SciPy's methods swap them for others."""
    W, known = graph.weights, set(vars(graph))
    before, data = dict(vars(W)), W.data
    try:
        yield
    finally:
        if W.data is not data and W.nnz + data.size and not _same_memory(W.data, data):
            W.__dict__.update(before)
            for derived in vars(graph).keys() - known:
                delattr(graph, derived)
            raise plugin.broke("it changed graph.weights, which is read-only; change a copy")


def _same_memory(a: Array, b: Array) -> bool:
    return a.size == b.size and bool(np.may_share_memory(a, b))


def checked_weights(
    plugin: Plugin, output: Any, source: Array, target: Array, nodes: Sequence[Hashable]
) -> Array:
    weights = _numbers(plugin, output, source.shape, like=source).astype(float, copy=False)
    if not (valid := (weights >= 0) & (weights < np.inf)).all():
        edge = int(valid.argmin())
        ends = nodes[int(source[edge])], nodes[int(target[edge])]
        raise plugin.broke(
            f"weights must be finite and nonnegative, and the edge {ends!r} got {weights[edge]}"
        )
    return weights


def checked_scores(
    plugin: Plugin, output: Any, nodes: Sequence[Hashable], classes: int, like: Array
) -> Scores:
    scaled = isinstance(output, Scores)
    shape = len(nodes), classes
    rows = _numbers(plugin, output.rows if scaled else output, shape, like)
    # Calibrated logits are only ever read in bands, so float32 ones need no copy of twice the size.
    if not (isinstance(output, Logits) and output.calibrated and rows.dtype == np.float32):
        rows = rows.astype(float, copy=False)
    scores: Scores = output if scaled else Scores.plain(rows)
    if isinstance(scores, Logits):
        scores = _checked_logits(plugin, scores, rows, nodes)
    finite = np.isfinite(row_sums(rows)) & np.isfinite(scores.exponent)
    _require(plugin, finite, nodes, "scores must be finite, and those of node {} are not")
    return scores


def _checked_logits(
    plugin: Plugin, logits: Logits, rows: Array, nodes: Sequence[Hashable]
) -> Logits:
    possible, trust = moved(logits.possible, rows), logits.trust
    if possible.dtype != bool or possible.shape not in (rows.shape, (1, rows.shape[1])):
        raise plugin.broke(f"the possible classes must be a mask of the shape {rows.shape}")
    if trust is not None:
        trust = _numbers(plugin, trust, (len(nodes),), like=rows)
        valid = (trust >= 0) & (trust <= 1)
        _require(plugin, valid, nodes, "trust must be from 0 to 1, and that of node {} is not")
    return Logits.of(rows, possible, calibrated=logits.calibrated, trust=trust)


def checked_split(plugin: Plugin, output: Any, graph: AffinityGraph, keep: Array) -> Split:
    split = output if isinstance(output, Split) else Split(output)
    coarse, W, nodes = np.asarray(split.coarse), graph.weights, graph.nodes
    if coarse.dtype != bool or coarse.shape != (len(graph),):
        raise plugin.broke(f"it must return a Split or a mask of {len(graph):,} booleans")
    _require(plugin, coarse | ~keep, nodes, "it dropped node {}, which must be kept")
    _require(plugin, coarse | (W @ coarse > 0), nodes, "fine node {} has no coarse neighbour")
    if split.aggregates is None:
        return Split(coarse)
    joins, own = np.asarray(split.aggregates), np.arange(len(graph))
    if joins.dtype.kind not in "iu" or joins.shape != own.shape:
        raise plugin.broke(f"aggregates must be {len(graph):,} row numbers")
    rows = sources(W)
    beside = np.zeros(len(graph), bool)
    beside[rows[(W.indices == joins[rows]) & coarse[W.indices]]] = True
    failure = (
        "node {} must join itself if it is coarse, and otherwise a coarse neighbour; "
        "aggregates are rows of the graph, and not numbers of groups"
    )
    _require(plugin, np.where(coarse, joins == own, beside), nodes, failure)
    return Split(coarse, joins)


def checked_interpolation(
    plugin: Plugin, output: Any, graph: AffinityGraph, split: Split
) -> Sparse:
    coarse = np.flatnonzero(split.coarse)
    if not issparse(output) or output.shape != (len(graph), len(coarse)):
        raise plugin.broke(f"it must return a sparse {len(graph):,} x {len(coarse):,} matrix")
    P, nodes = csr_array(output, dtype=float), graph.nodes
    holds = np.ones(len(graph), bool)
    holds[sources(P)[~(P.data >= 0)]] = False
    _require(plugin, holds, nodes, "P must be nonnegative, and the row of node {} is not")
    _require(plugin, abs(P.sum(axis=1) - 1) < 1e-9, nodes, "the row of node {} does not sum to 1")
    holds[coarse] = abs(P[coarse] - eye_array(len(coarse))).sum(axis=1) < 1e-9
    _require(plugin, holds, nodes, "the row of coarse node {} is not the identity's")
    return P
