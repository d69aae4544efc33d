"""Minimise wᵀGw over w >= 0 with sum 1 (equation 3)."""

import numpy as np
import quadprog

from graphssl import Array, in_parallel, on_host

FEW = 100  # patches, which go to quadprog one by one
SLACK = 1e-12  # in the optimality conditions; the weights are then right to about 1e-9


def solve_programs(G: Array, compiled: bool) -> Array:
    """The weights of a stack of patches."""
    if len(G) <= FEW and isinstance(G, np.ndarray):
        return np.array([by_quadprog(one) for one in G])
    weights = by_kernel(G) if compiled else by_pivoting(G)
    for patch in np.flatnonzero(~optimal(G, weights)).tolist():
        weights[patch] = np.asarray(by_quadprog(on_host(G[patch])), like=G)
    return weights


def by_quadprog(G: Array) -> Array:
    k = len(G)
    constraints = np.eye(k, k + 1, 1)
    constraints[:, 0] = 1
    w, *_, active = quadprog.solve_qp(G, np.zeros(k), constraints, np.eye(1, k + 1)[0], meq=1)
    w[active[active > 1] - 2] = 0  # exactly, so that these are not edges
    return np.asarray(np.maximum(w, 0))


def by_pivoting(G: Array) -> Array:
    """`kernels.programs` in whole-array steps, which need no compiler and also run on a GPU."""
    v, eye = np.zeros(G.shape[:2], like=G), np.asarray(np.eye(G.shape[1]), like=G)
    patches, free = np.arange(len(G), like=G), v == 0
    for pivot in range(50):
        held = np.where(free[:, :, None] & free[:, None, :], G, eye)
        v[patches] = x = np.linalg.solve(held, free[:, :, None] * 1.0)[:, :, 0]
        wrong = np.where(free, x < 0, np.einsum("pab,pb->pa", G, x) < 1 - 1e-13)
        if pivot >= 10:
            wrong &= np.cumsum(wrong, axis=1) == 1
        again = np.flatnonzero(wrong.any(axis=1))
        patches, G, free = patches[again], G[again], (free ^ wrong)[again]
        if not len(patches):
            break
    return np.asarray(v / v.sum(axis=1, keepdims=True), like=v)


def by_kernel(G: Array) -> Array:
    from graphssl_plugins.weighting.lnp import kernels

    weights = np.empty(G.shape[:2])
    in_parallel(lambda start, stop: kernels.programs(start, stop, G, weights), len(G))
    return weights


def optimal(G: Array, w: Array) -> Array:
    """The KKT conditions: the gradient is level where w > 0, and no lower anywhere else."""
    gradient = np.einsum("pab,pb->pa", G, w)
    excess = gradient - np.einsum("pa,pa->p", w, gradient)[:, None]
    met = (w >= 0) & (excess >= -SLACK) & ((w == 0) | (excess <= SLACK))
    return np.asarray(met.all(axis=1), like=w)
