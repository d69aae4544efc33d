"""Minimise wᵀGw over w >= 0 with sum 1 (equation 3), for a stack of patches."""

import numpy as np
import quadprog

from graphssl import Array, in_parallel, on_host
lazy from graphssl_plugins.weighting.lnp import kernels

FEW = 100  # patches, which go to quadprog one by one
ROUNDS = 12  # of pivoting, after which a patch is likely to be in a cycle
ROUNDING = 1e-13  # a gradient this little below 0 counts as 0


def solve_programs(G: Array, compiled: bool) -> Array:
    """The weights of each patch. quadprog solves a small stack, and what pivoting leaves over."""
    if len(G) <= FEW and isinstance(G, np.ndarray):
        return np.array([by_quadprog(patch) for patch in G])
    weights, unsolved = by_pivoting(G, compiled)
    if len(unsolved):
        solutions = [by_quadprog(patch) for patch in on_host(G[unsolved])]
        weights[unsolved] = np.asarray(np.array(solutions), like=G)
    return weights


def by_quadprog(G: Array) -> Array:
    """The weights of one patch, by the dual method of Goldfarb and Idnani."""
    k = len(G)
    # The first constraint is the equality sum(w) = 1. The other k are w >= 0.
    constraints = np.eye(k, k + 1, 1)
    constraints[:, 0] = 1
    bounds = np.eye(1, k + 1)[0]
    w, *_, active = quadprog.solve_qp(G, np.zeros(k), constraints, bounds, meq=1)
    # A weight at its bound must be exactly 0, or it would be an edge. quadprog counts from 1.
    w[active[active > 1] - 2] = 0
    return np.asarray(np.maximum(w, 0))


def by_pivoting(G: Array, compiled: bool) -> tuple[Array, Array]:
    """The weights by block principal pivoting, and the patches that it did not solve.

    The weights are v over its sum, where v minimises ½ vᵀGv - 1ᵀv over v >= 0. Each round guesses
    which variables are free, holds the others at 0, and moves every variable that breaks the
    optimality conditions to the other side. That takes few rounds, but it can cycle.
    """
    minimise = _minimise_compiled if compiled else _minimise
    solution = np.zeros(G.shape[:2], like=G)
    unsolved = np.arange(len(G), like=G)
    free = np.ones_like(solution, bool)
    for _ in range(ROUNDS):
        v, gradient = minimise(G, unsolved, free)
        solution[unsolved] = v
        # A free variable must not be negative, and a held one must not gain by growing.
        wrong = (v < 0) | (gradient < -ROUNDING)
        again = np.flatnonzero(wrong.any(axis=1))
        unsolved = unsolved[again]
        free = (free ^ wrong).take(again, axis=0)
        if not len(unsolved):
            break
    solution /= np.einsum("pa->p", solution)[:, None]
    return solution, unsolved


def _minimise(G: Array, patches: Array, free: Array) -> tuple[Array, Array]:
    """For these patches, the best v that is 0 where not `free`, and the gradient Gv - 1 there.

    The gradient of a free variable is returned as exactly 0.
    """
    G = G[patches]
    identity = np.asarray(np.eye(G.shape[1]), like=G)
    # With a row and a column of the identity for each held variable, all systems have one size.
    systems = np.where(free[:, :, None] & free[:, None, :], G, identity)
    v = np.linalg.solve(systems, free[:, :, None].astype(float))[:, :, 0]
    gradient = np.einsum("pab,pb->pa", G, v) - 1
    return v, np.where(free, 0, gradient)


def _minimise_compiled(G: Array, patches: Array, free: Array) -> tuple[Array, Array]:
    """`_minimise` on all cores. It skips the held variables, which are often most of them."""
    v, gradient = np.empty(free.shape), np.empty(free.shape)
    in_parallel(
        lambda start, stop: kernels.minimise(start, stop, G, patches, free, v, gradient),
        len(patches),
        size=free.size * G.shape[1] * 10,
    )
    return v, gradient
