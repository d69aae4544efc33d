"""A long walk, and then a few rounds in which neighbours vote."""

import numpy as np

from graphssl import (
    AffinityGraph,
    Array,
    Logits,
    Scores,
    Seeds,
    Solve,
    balanced,
    check_count,
    claims,
    row_sums,
    softmax,
)
from graphssl_plugins.propagation.beliefs import (
    TINY,
    beliefs,
    contrast,
    labels_on_top,
    log_shares,
    mean,
    reachable,
)

# The weights of a round's terms. docs/default.md says how they were chosen.
VOTES, FADING, ECHO = 5.3, 0.43, 1.35
WALK, SURE, OWN, SHARE = 0.8, 15.0, 4.8, 2.15
SHARPNESS = 0.25
# The powers by which a class's votes are divided: of its share, its own power and all classes'.
RARE, QUIET, LEVEL = 0.44, 0.27, 0.23
MANY = 0.36  # and the power of the number of classes by which they are multiplied
FAINT = 2e-3  # votes that vary less than this are not magnified
ABSORBED = 0.2  # labels end walks, so that these are short wherever labels are dense
NOISE = 1e-4  # a lead this small is within the solver's error


@claims("scale_invariant", "class_symmetric")
def sharpened(
    graph: AffinityGraph, seeds: Seeds, solve: Solve, *, alpha: float | None = None, rounds: int = 5
) -> Logits:
    """The centred walk, then `rounds` of votes. The fewer labels, the longer the walk."""
    check_count("rounds", rounds)
    possible = reachable(graph, seeds)
    contested = graph.reach(seeds.labelled) & (possible.sum(axis=1) > 1)
    nodes = contested / max(int(contested.sum()), 1)
    if alpha is None:
        alpha = 1 - max(0.1 * float(nodes[seeds.rows].sum()), 0.001)
    solve.note(alpha=alpha)
    solve.keep(alpha=alpha)
    shift = graph.walk_shift(alpha) + ABSORBED * graph.degrees * seeds.labelled
    lean = _lean(graph, seeds, solve(seeds.Y, shift=shift), possible)
    lean *= WALK
    logits = lean * 0.75
    if contested.any():
        votes = Votes(graph, nodes)
        for past in range(rounds):
            q = beliefs(logits, seeds, possible)
            logits = votes(q, VOTES * FADING**past)
            logits += SHARE * log_shares(q, seeds, nodes)
            logits += lean
            q *= OWN
            logits += q
    logits = contrast(logits)
    logits *= SHARPNESS
    solve.finish(converged=True)  # the rule is so many rounds, and not their limit
    return Logits.of(labels_on_top(logits, seeds), possible)


def _lean(graph: AffinityGraph, seeds: Seeds, U: Scores, possible: Array) -> Array:
    """Which way the walk leans, beyond the labels' own shares.

    A faint lean counts nearly as much as a strong one, so that far nodes have a say.
    """
    mass = seeds.by_component((U * graph.degrees[:, None]).values)
    F = U.rows * (seeds.shares / np.maximum(mass, 1e-300))
    F /= np.maximum(row_sums(F), 1e-300)[:, None]
    if seeds.priors is None:
        F -= seeds.shares
        F /= np.maximum(seeds.shares * F.shape[1], TINY) ** 0.5
        F += 10 * NOISE * seeds.shares  # a tie leans to the class with more labels
    else:
        tilted = balanced(Logits.of(np.log(F + 1e-300), possible), seeds, graph)
        F = softmax(tilted.rows, possible)
    size = np.sqrt(row_sums(contrast(F) ** 2))
    unit = np.maximum(size - NOISE / 3, 0) / (size**2 + NOISE**2)
    F *= (F.shape[1] ** 0.5 * unit + SURE * size)[:, None]
    return F


class Votes:
    """How much more of each class a node's neighbours have than any node's would."""

    def __init__(self, graph: AffinityGraph, nodes: Array) -> None:
        self.graph, self.nodes = graph, nodes
        ends = nodes * (graph.degrees / graph.degrees.max())
        self.ends = ends / max(float(ends.sum()), 1e-300)
        # A node with many neighbours hears more, and is listened to more.
        self.voice = np.diff(graph.weights.indptr)[:, None] ** (1 / 3)
        self.trust = (self.voice / 2) ** 1.2
        self.heard = np.maximum(graph.average(self.voice), 1)
        self.echo = np.minimum(ECHO * graph.returns[:, None], 0.5)

    def __call__(self, q: Array, weight: float) -> Array:
        H = self.graph.average(q * self.voice)
        H /= self.heard
        usual = mean(H, self.ends)
        H -= self.echo * (q - usual)  # what its neighbours believe only because it does
        H -= usual
        H /= (usual + TINY) ** RARE
        # A class whose votes vary little is small or diffuse, and would be drowned by the others.
        power = np.einsum("i,ij,ij->j", self.nodes, contrast(H), H) + FAINT
        H *= weight * min(H.shape[1], 8) ** MANY / (power**QUIET * power.mean() ** LEVEL)
        H *= self.trust
        return H
