"""What the features say of the classes.

No one regression suits texts, tables and images alike. So there are several, from stiff to
supple, and the network weighs them by how well each foretells the labels that it left out.
"""

import numpy as np
from scipy.sparse import issparse

from graphssl import Array
from graphssl_plugins.propagation.auto.evidence.anchors import Anchors
from graphssl_plugins.propagation.auto.evidence.descriptions import Descriptions, Matrix, padded
from graphssl_plugins.propagation.auto.evidence.regression import Ridge

TELLING = 32  # columns that the regression on the most telling ones keeps


def fit_features(
    descriptions: Descriptions, rows: Array, targets: Array, weights: Array
) -> tuple[Array, Array]:
    """Predictions as fits x c x n, each of usual size 1, and the log of the size that each had.

    Args:
        rows: The m labelled rows.
        targets: Their centred labels, m x c.
        weights: How much each counts.
    """
    anchors = Anchors(descriptions.as_given, rows, targets, weights)
    members = targets + 1 / targets.shape[1]

    def ridge(basis: Array, penalty: float) -> Array:
        size = float(np.einsum("ij,ij->", basis, basis)) / len(basis) + 1e-6
        fit = Ridge(basis[rows].T, targets, weights, penalty * size)
        predictions = fit(basis.T)
        predictions[:, rows] = fit.left_out
        return predictions

    of_own = [
        *anchors.linear(descriptions.X, penalties=[1.0, 0.02]),
        ridge(descriptions.whitened, penalty=0.1),
        anchors.smooth(descriptions.own, penalty=0.03),
        anchors.smooth(_telling(descriptions.X, rows, members, weights), penalty=0.03),
        anchors.smooth(_separating(descriptions.own, rows, members, weights), penalty=0.1),
    ]
    of_others = [ridge(descriptions.near, penalty=0.5), ridge(descriptions.context, penalty=1.0)]
    fits = np.stack([fit * descriptions.described for fit in of_own] + of_others)

    sizes = np.sqrt(np.einsum("kcn,kcn->k", fits, fits) / fits[0].size + 1e-5)
    fits = 3 * np.arcsinh(fits / (3 * sizes[:, None, None]))  # which draws in a wild prediction
    return fits, np.log(sizes * targets.shape[1] ** 0.5) / 2 + 0.5


def _telling(X: Matrix, rows: Array, members: Array, weights: Array) -> Array:
    """The columns that differ most between the classes, each scaled by how much.

    Like a decision tree, a fit to these is not misled by the many columns that say nothing.
    """
    members = members * weights[:, None]
    sizes = members.sum(axis=0) + 1e-9
    A = X[rows].astype(float)
    mean = A.T @ weights / weights.sum()
    variances = (A * A).T @ weights / weights.sum() - mean**2
    variances += 0.1 * np.asarray((X * X).mean(axis=0), float) + 1e-12
    between = (A.T @ members / sizes - mean[:, None]) ** 2 @ sizes / sizes.sum()
    explained = np.clip(between / variances, 0, 1)
    by_chance = min((len(sizes) - 1) / len(rows), 0.5)
    strengths = np.maximum(explained - by_chance / 2, 0) ** 2 + 0.01 * explained

    # A column fades to nothing as it nears the cut, so no tie there has to be broken.
    if len(strengths) > TELLING:
        strengths = strengths - np.partition(strengths, -TELLING - 1)[-TELLING - 1]
    kept = np.flatnonzero(strengths > 0)
    Z = X[:, kept].toarray() if issparse(X) else X[:, kept]
    Z = (Z - mean[kept].astype(np.float32)) / np.sqrt(variances[kept]).astype(np.float32)
    Z = padded(np.arcsinh(Z) * np.sqrt(strengths[kept]).astype(np.float32))
    return np.asarray(Z - Z.mean(axis=0))


def _separating(Z: Array, rows: Array, members: Array, weights: Array) -> Array:
    """Z in the metric in which each class is round, as in discriminant analysis."""
    A, k = Z[rows].astype(float), Z.shape[1]
    means = (members * weights[:, None]).T @ A / (members.T @ weights + 1e-9)[:, None]
    deviations = A - members @ means
    # All the nodes' covariance fills in for what few labels cannot show.
    overall = np.asarray(Z.T @ Z / len(Z), float)
    within = ((deviations.T * weights) @ deviations + 3 * k * overall) / (len(rows) + 3 * k)
    within += 0.01 * (np.trace(overall) / k + 1e-9) * np.eye(k)
    variances, directions = np.linalg.eigh(within)
    whitening = directions / np.sqrt(variances)

    # The directions in which the classes' means differ are then stretched.
    centres = (means - means.mean(axis=0)) @ whitening
    spreads, axes = np.linalg.eigh(centres.T @ centres / len(centres))
    stretch = np.sqrt(np.maximum(spreads, 0) + 0.3 * spreads.mean() + 1e-9)
    return np.asarray(Z @ (whitening @ axes * stretch).astype(np.float32))
