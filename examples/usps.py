"""Figure 2 of Zhou and Schölkopf. Needs scikit-learn, matplotlib, 4 GB and a few minutes.

python usps.py USPS.npz PICTURE [DRAWS], where the file holds X, with pixels in [0, 1], and y.
"""

import sys

import matplotlib.pyplot as plt
import numpy as np
from sklearn.metrics import euclidean_distances
from sklearn.svm import SVC

import graphssl

data, picture, repeats = np.load(sys.argv[1]), sys.argv[2], int([*sys.argv, 100][3])
X, y = 2 * data["X"].astype(float) - 1, data["y"]
rng = np.random.default_rng(0)


def draw(count):
    """Random rows, until every class is among them."""
    while len(set(y[(rows := rng.choice(len(y), count, replace=False))])) < 10:
        pass
    return rows


def error(found, rows):
    return 100 * np.delete(found != y, rows).mean()


def random_walk(alpha, counts):
    """One inverse serves every draw."""
    green = graphssl.walks.green_matrix(graph, alpha, normalized=True)
    return {
        count: [
            error((np.eye(10)[y[rows]].T @ green[rows]).argmax(0), rows) for rows in draws[count]
        ]
        for count in counts
    }


def baselines(rows):
    """The nearest labelled digit, and one-against-the-rest SVMs of width 5."""
    squares = euclidean_distances(X, X[rows], squared=True)
    kernel = np.exp(-squares / (2 * 5**2))
    machines = [SVC(C=100, kernel="precomputed").fit(kernel[rows], y[rows] == c) for c in range(10)]
    margins = [kernel[:, m.support_] @ m.dual_coef_[0] + m.intercept_ for m in machines]
    return error(y[rows][squares.argmin(1)], rows), error(np.argmax(margins, 0), rows)


draws = {count: [draw(count) for _ in range(repeats)] for count in (10, 20, 30, 40, 50, 75, 100)}
graph = graphssl.from_points(X, None, weighting="gaussian", sigma=1.25)
walk = {
    alpha: random_walk(alpha, draws if alpha == 0.95 else [50])
    for alpha in (0.5, 0.7, 0.9, 0.95, 0.99)
}
nearest, svm = np.mean([list(map(baselines, sets)) for sets in draws.values()], axis=1).T
curves = {"random walk": np.mean(list(walk[0.95].values()), axis=1), "1-NN": nearest, "SVM": svm}
by_alpha = [np.mean(errors[50]) for errors in walk.values()]

figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.4), sharey=True, layout="constrained")
for name, curve in curves.items():
    left.plot(list(draws), curve, "o-", label=name)
    print(name, dict(zip(draws, curve.round(1).tolist(), strict=True)))
left.set(title="alpha = 0.95", xlabel="labelled digits", ylabel="error (%)", ylim=(0, None))
left.legend()
right.plot(list(walk), by_alpha, "o-")
right.set(title="50 labelled digits", xlabel="alpha")
print("by alpha", dict(zip(walk, np.round(by_alpha, 1).tolist(), strict=True)))
figure.savefig(picture, dpi=110)
