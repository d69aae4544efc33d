"""Entries of an inverse: all of them by a dense factorisation, or a few through the solver."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from scipy.linalg import lapack

from graphssl._utils.arrays import Array, Sparse, largest, parts
from graphssl._utils.errors import InputError, SolverError
from graphssl._utils.memory import require_memory
from graphssl.graph.affinity import AffinityGraph
from graphssl.labels.nodes import rows_of
from graphssl.solvers.solve import solving
from graphssl.solvers.workspace import Workspace

AT_ONCE = 20  # columns
WORST_CONDITION = 1e11  # leaves five digits


def require_square(n: int) -> None:
    advice = "Pass nodes= or pairs= for only the entries that you need."
    require_memory(3 * 8 * n * n, f"A matrix for all pairs of {n:,} nodes", advice)


def inverse(A: Sparse) -> Array:
    """Of a positive definite matrix with a unit diagonal."""
    dense = A.toarray().T  # symmetric, and now in LAPACK's order
    factor, failed = lapack.dpotrf(dense, lower=True, clean=False, overwrite_a=True)
    if not failed:
        result, failed = lapack.dpotri(factor, lower=True, overwrite_c=True)
    if failed or not result.trace() < WORST_CONDITION:  # the trace bounds the largest eigenvalue
        raise SolverError(
            "The weights span too much for a dense inverse. Pass nodes= or pairs=, which go "
            "through the solver."
        )
    for block in parts(len(result), 128):  # LAPACK fills one triangle
        corner = np.tril(result[block, block])
        result[block, block] = corner + np.tril(corner, -1).T
        result[block, block.stop :] = result[block.stop :, block].T
    return np.asarray(result.T)


def chosen(graph: AffinityGraph, nodes: Iterable[Any] | None, pairs: Iterable[Any] | None) -> Array:
    """The rows of the first and of the second nodes: 2 x m x m for nodes, or 2 x m for pairs."""
    if nodes is not None and pairs is not None:
        raise InputError("Give only one of nodes and pairs.")
    if isinstance(nodes, str) or not isinstance(() if nodes is None else nodes, Iterable):
        raise InputError(f"nodes must be a collection of nodes, such as [{nodes!r}].")
    if nodes is not None:
        names = list(nodes)
        require_square(2 * len(names))
    else:
        assert pairs is not None
        listed = list(pairs)
        if any(isinstance(p, str) or not hasattr(p, "__len__") or len(p) != 2 for p in listed):
            raise InputError("pairs must be a collection of pairs of nodes, such as [(u, v)].")
        names = [node for pair in listed for node in pair]
    distinct = list(dict.fromkeys(names))
    row = dict(zip(distinct, rows_of(distinct, graph.nodes, "chosen"), strict=True))
    rows = np.array([row[name] for name in names], np.intp)
    return (
        rows.reshape(-1, 2).T if nodes is None else np.stack(np.meshgrid(rows, rows, indexing="ij"))
    )


def solved_entries(
    graph: AffinityGraph,
    right_side: Callable[[Array], Array],
    shift: Array | float,
    keys: Array,
    rows: Array,
) -> tuple[Array, Array]:
    """Row `rows[..., e]` of the solution for `keys[e]`, and its error. Each key is solved once."""
    distinct, column = np.unique(keys, return_inverse=True)
    column, entries, errors = column.reshape(keys.shape), np.zeros(rows.shape), np.zeros(rows.shape)
    batches = parts(len(distinct), AT_ONCE)
    with solving(Workspace(graph), "solving") as solve:
        system = solve.prepare(shift=shift, solves=max(len(batches), 1))
        for part in batches:
            U = system.solve(right_side(distinct[part]))
            assert U.error is not None
            here = (part.start <= column) & (column < part.stop)
            entries[..., here] = U.values[rows[..., here], column[here] - part.start]
            errors[..., here] = U.unscaled(U.error + 1e-15 * largest(U.rows))[rows[..., here]]
    return entries, errors


def steps_to(graph: AffinityGraph, i: Array, j: Array) -> Array:
    """Hitting times from their own equation, one solve a target. Nothing is subtracted."""
    times, own = np.zeros(len(i)), np.arange(len(graph))
    with solving(Workspace(graph), "solving") as solve:
        for target in np.unique(j):
            right = graph.degrees * (own != target) * (graph.components == graph.components[target])
            times[j == target] = solve(right[:, None], fixed=own == target).values[
                i[j == target], 0
            ]
    return times


def units(n: int, rows: Array) -> Array:
    """The columns of the identity."""
    E = np.zeros((n, len(rows)), order="F")
    E[rows, np.arange(len(rows))] = 1
    return E
