"""Slow, obvious versions of the rules, in exact rational arithmetic."""

from fractions import Fraction

import networkx as nx
import numpy as np

exactly = np.vectorize(Fraction, otypes=[object])


def solve(A, B):
    M = np.hstack([A, B])
    for i in range(len(A)):
        M[i] = M[i] / M[i, i]
        for j in range(len(A)):
            if j != i and M[j, i]:
                M[j] = M[j] - M[j, i] * M[i]
    return M[:, len(A) :]


def exact_scores(G, labels, rule, alpha=0.9, mu=1.0):
    """The rule's scores, and for each node the gap under which two of them are a tie."""
    W = exactly(nx.to_numpy_array(G))
    np.fill_diagonal(W, Fraction(0))
    if G.is_directed() and rule != "lnp":
        W = W + W.T
    classes = sorted(set(labels.values()))
    Y = exactly([[int(labels.get(node) == name) for name in classes] for node in G])
    if rule == "wnll":
        importance = np.where(Y.any(axis=1), Fraction(len(G), len(labels)), Fraction(1))
        W, rule = W * (importance[:, None] + importance), "harmonic"
    F, tie = np.zeros(Y.shape), np.zeros(len(Y))
    for part in nx.connected_components(nx.from_numpy_array((W + W.T) > 0)):
        rows = sorted(part)
        if Y[rows].any():
            scores, sizes = _connected(W[np.ix_(rows, rows)], Y[rows], rule, alpha, mu)
            F[rows], tie[rows] = scores, sizes
    return F, tie


def _connected(W, Y, rule, alpha, mu):
    alpha, mu = Fraction(0.99 if rule == "centred" else alpha), Fraction(mu)
    eye, labelled = exactly(np.eye(len(W))), Y.sum(axis=1) > 0
    L, d = np.diag(W.sum(axis=1)) - W, exactly([total or 1 for total in W.sum(axis=1).tolist()])
    shares, root = Y.sum(axis=0) / Y.sum(), exactly(np.sqrt(d.astype(float)))[:, None]
    if rule == "poisson":
        B = (Y - shares) * labelled[:, None]
        F = np.vstack([0 * B[:1], solve(L[1:, 1:], B[1:])])
        F = F - d @ F / d.sum()
        return F, abs(F).max() / 10**6
    F = {
        "centred": lambda: solve(np.diag(d) - alpha * W, Y),
        "commute": lambda: solve(np.diag(d) - alpha * W, Y),
        "consistency": lambda: (1 - alpha) * root * solve(np.diag(d) - alpha * W, root * Y),
        "harmonic": lambda: solve(np.where(labelled[:, None], eye, L), Y),
        "laplacian": lambda: mu * solve(mu * eye + L, Y),
        "lnp": lambda: (1 - alpha) * solve(eye - alpha * W / d[:, None], Y),
    }[rule]()
    tie = F.max(axis=1) / 1000
    return (F - F.sum(axis=1)[:, None] * shares if rule == "centred" else F), tie


def clear(F, tie):
    """The rows that are not ties."""
    if F.shape[1] == 1:
        return tie > 0
    second, best = np.sort(F, axis=1)[:, -2:].T
    return best - second > tie
