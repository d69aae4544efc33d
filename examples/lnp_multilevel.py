"""Zhang and Wang's whole framework: LNP weights from points, and then the multilevel scheme."""

import numpy as np

import graphssl

# Three interleaved spirals, with two labels each.
rng = np.random.default_rng(0)
y, along = np.arange(6000) % 3, rng.uniform(0.3, 1, 6000)
angle = 6 * along + 2 * np.pi * y / 3
X = along[:, None] * np.c_[np.cos(angle), np.sin(angle)] + rng.normal(scale=0.02, size=(6000, 2))
labels = dict(enumerate(y[:6].tolist()))

graph = graphssl.from_points(X, k=10, weighting="lnp")
hierarchy = graphssl.coarsen(graph, keep=labels, levels=3)
print(hierarchy)

# LNP's weights point one way. A symmetric rule, which Multilevel needs, uses W + Wᵀ.
single, exact = (
    graphssl.classify(graph, labels, rule="consistency", alpha=0.99, solver=solver)
    for solver in (graphssl.Multilevel(levels=3, exact=False), graphssl.Multilevel(levels=3))
)
for result in single, exact:
    print(f"{np.mean(result.columns == y):.1%} right with {result.report}")
