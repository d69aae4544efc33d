"""Gaussian weights need the right sigma. Linear neighborhood propagation has none to choose.

Needs scikit-learn and matplotlib. Run it with the name of the picture to write.
"""

import sys
import warnings

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_digits

import graphssl

X, y = load_digits(return_X_y=True)
rng = np.random.default_rng(0)
draws = [
    {row: digit for digit in range(10) for row in rng.choice(np.flatnonzero(y == digit), 3, False)}
    for _ in range(5)
]
# A tiny sigma cuts points off. They count as wrong.
warnings.simplefilter("ignore", graphssl.UnreachedWarning)


def accuracy(graph):
    right = [
        np.delete(graphssl.classify(graph, labels, rule="consistency").columns == y, list(labels))
        for labels in draws
    ]
    return 100 * np.mean(right)


sigmas, ks = [0.5, 1, 2, 3, 5, 7, 10, 15, 30, 100], [5, 7, 10, 15, 20, 30, 50]
gaussian = [accuracy(graphssl.from_points(X, None, weighting="gaussian", sigma=s)) for s in sigmas]
lnp = [accuracy(graphssl.from_points(X, k, weighting="lnp")) for k in ks]

figure, (left, right) = plt.subplots(1, 2, sharey=True, figsize=(8, 3.2), layout="constrained")
left.semilogx(sigmas, gaussian, "o-", color="tab:orange")
left.set(title="Gaussian weights, complete graph", xlabel="sigma", ylabel="accuracy (%)")
right.plot(ks, lnp, "o-")
right.set(title="LNP weights, k nearest neighbours", xlabel="k", ylim=(0, 100))
figure.suptitle("1,797 handwritten digits, 3 labels a class, mean of 5 draws")
figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "bandwidth.png", dpi=110)
for name, accuracies in ("Gaussian", gaussian), ("LNP", lnp):
    print(f"{name}: from {min(accuracies):.0f}% to {max(accuracies):.0f}%")
