"""Figure 1 of Zhou and Schölkopf, on two rings that stand in for their unpublished data.

The recipe was found by searching for one that shows the effect. Needs matplotlib.
"""

import sys

import matplotlib.pyplot as plt
import numpy as np

import graphssl

rings = [radius * np.exp(2j * np.pi * np.arange(n) / n) for radius, n in ((2, 60), (3.2, 20))]
X = np.concatenate(rings).view(float).reshape(-1, 2)
X = X + np.random.default_rng(0).normal(scale=0.03, size=X.shape)
graph, labels = graphssl.from_points(X, None, weighting="gaussian", sigma=0.25), {0: 0, 60: 1}
variants = {
    "(b) unnormalised commute times": {"rule": "commute", "alpha": 0.99},
    "(c) unnormalised derivative": {"rule": "laplacian", "mu": 1 / 99},
    "(d) normalised": {"rule": "consistency", "alpha": 0.99},
    "(e) diagonal kept": {"rule": "consistency", "alpha": 0.99, "diagonal": 1},
    "(f) fitting only the labels": {"rule": "consistency", "alpha": 0.99, "fit": "labelled"},
}
found = {name: graphssl.classify(graph, labels, **rule).columns for name, rule in variants.items()}
accuracies = {name: np.mean(columns == (np.arange(80) >= 60)) for name, columns in found.items()}

figure, plots = plt.subplots(2, 3, figsize=(9, 6), layout="constrained")
colours = np.array(["tab:blue", "tab:orange", "lightgrey"])
panels = {"(a) the two labels": np.full(80, 2)} | found
for plot, (name, columns) in zip(plots.flat, panels.items(), strict=True):
    plot.scatter(*X.T, c=colours[columns], s=18)
    plot.scatter(*X[list(labels)].T, c=colours[:2], marker="*", s=220, edgecolors="black")
    plot.set_title(f"{name}: {accuracies[name]:.0%}" if name in found else name, fontsize=10)
    plot.set(aspect="equal", xticks=[], yticks=[])
figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "toy_problem.png", dpi=100)
