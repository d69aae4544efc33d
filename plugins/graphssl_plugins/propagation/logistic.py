import numpy as np
lazy from scipy.optimize import minimize

from graphssl import (
    AffinityGraph,
    Array,
    Logits,
    NodeFeatures,
    Seeds,
    Solve,
    check_between,
    claims,
    on_host,
    serial_blas,
    softmax,
)
from graphssl_plugins.propagation.beliefs import contrast, labels_on_top


@claims("scale_invariant", "class_symmetric")
def logistic(
    graph: AffinityGraph, seeds: Seeds, solve: Solve, *, features: NodeFeatures, ridge: float = 1.0
) -> Logits:
    """Logistic regression on each node's own features, for when the edges say nothing."""
    check_between("ridge", ridge, 0)
    seeds = seeds.moved(on_host(seeds.rows))
    X, Y = features.standard, seeds.weighted
    weights = Y.sum(axis=1, keepdims=True)
    # A column that no labelled node has gets no weight, and most words are such.
    used = np.flatnonzero(abs(X[seeds.rows]).sum(axis=0))
    given, anything = X[seeds.rows][:, used], np.ones((1, Y.shape[1]), bool)
    transposed = given.T

    def loss(flat: Array) -> tuple[float, Array]:
        B, bias = np.split(flat.reshape(-1, Y.shape[1]), [-1])
        P = softmax(np.asfortranarray(given @ B + bias), anything)
        residuals = weights * P - Y
        gradient = np.vstack([transposed @ residuals + ridge * B, residuals.sum(axis=0)])
        return ridge * (B * B).sum() / 2 - (Y * np.log(P + 1e-300)).sum(), gradient.ravel()

    start = np.zeros((len(used) + 1) * Y.shape[1])
    with serial_blas():
        fit = minimize(
            loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-9, "maxiter": 300}
        )
    solve.finish(converged=fit.success)
    B = fit.x.reshape(-1, Y.shape[1])
    logits = contrast(np.asfortranarray(X[:, used] @ B[:-1] + B[-1]))
    return Logits.of(labels_on_top(logits, seeds), anything & features.described.any())
