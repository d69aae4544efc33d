"""The dense linear algebra of the patches `start` to `stop`, compiled."""

import numpy as np

from graphssl import Array, kernel


@kernel
def grams(
    start: int, stop: int, X: Array, centres: Array, neighbours: Array, ridge: float, G: Array
) -> None:
    k, d = neighbours.shape[1], X.shape[1]
    Z, full = np.zeros((k + 3, d)), np.zeros((k + 3, k + 3))  # padded to whole tiles
    for patch in range(start, stop):
        x = X[centres[patch]]
        for a in range(k):
            y, z = X[neighbours[patch, a]], Z[a]
            for j in range(d):
                z[j] = np.float64(y[j]) - np.float64(x[j])
        for a in range(0, k, 2):  # 2 x 2 tiles: each number that is loaded is used twice
            for b in range(0, a + 1, 2):
                p, q, r, s = Z[a], Z[a + 1], Z[b], Z[b + 1]
                pr = ps = qr = qs = 0.0
                for j in range(d):
                    pr += p[j] * r[j]
                    ps += p[j] * s[j]
                    qr += q[j] * r[j]
                    qs += q[j] * s[j]
                full[a, b], full[a, b + 1], full[a + 1, b], full[a + 1, b + 1] = pr, ps, qr, qs
        trace = 0.0
        for a in range(k):
            trace += full[a, a]
        scale = 1 / trace if trace > 0 else 1.0
        for a in range(k):
            for b in range(a):
                G[patch, a, b] = G[patch, b, a] = scale * full[a, b]
            G[patch, a, a] = scale * full[a, a] + ridge


@kernel
def minimise(
    start: int, stop: int, G: Array, patches: Array, free: Array, v: Array, gradient: Array
) -> None:
    """Solve `G v = 1` over the free variables, and take the gradient Gv - 1 of the others."""
    k = G.shape[1]
    L, x, support = np.empty((k, k)), np.empty(k), np.empty(k, np.uintp)
    for row in range(start, stop):
        g = G[patches[row]]
        size = 0
        for a in range(k):
            support[size] = a
            size += free[row, a]
        _solve_for_ones(g, support, size, L, x)
        for a in range(k):
            v[row, a] = 0.0
            gradient[row, a] = -1.0
        for place in range(size):
            a, value = support[place], x[place]
            v[row, a] = value
            for b in range(k):
                gradient[row, b] += value * g[a, b]
        for place in range(size):
            gradient[row, support[place]] = 0.0


@kernel
def _solve_for_ones(g: Array, support: Array, size: int, L: Array, x: Array) -> None:
    """Solve `g x = 1` on the first `size` rows of `support`, by elimination."""
    for a in range(size):
        x[a] = 1.0
        for b in range(a, size):
            L[a, b] = g[support[a], support[b]]
    for a in range(size):
        L[a, a] = inverse = 1 / L[a, a]
        for b in range(a + 1, size):
            factor = L[a, b] * inverse
            x[b] -= factor * x[a]
            for c in range(np.uintp(b), np.uintp(size)):
                L[b, c] -= factor * L[a, c]
    for a in range(size - 1, -1, -1):
        total = x[a]
        for b in range(np.uintp(a + 1), np.uintp(size)):
            total -= L[a, b] * x[b]
        x[a] = total * L[a, a]
