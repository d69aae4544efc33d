"""One graphssl plugin of each kind."""

import numpy as np
from scipy.sparse import diags_array

import graphssl


@graphssl.claims("symmetric", "keeps_edges", "translation_invariant")
def cauchy(edges, *, scale=1.0):
    """Heavy-tailed similarity."""
    graphssl.check_between("scale", scale, 0)
    return 1 / (1 + (edges.distance / (scale * edges.typical_scale)) ** 2)


@graphssl.row_by_row
@graphssl.claims("nonnegative", "maximum_principle", "scale_invariant")
def leaky_harmonic(graph, seeds, solve, *, leak=0.01):
    """The chance that a walk reaches each class's labels first, if it dies now and then."""
    graphssl.check_between("leak", leak, 0)
    return solve(seeds.Y, shift=leak * graph.degrees, fixed=seeds.labelled)


@graphssl.claims("scale_invariant")
def local_hubs(graph, keep):
    """Nodes whose degree is above their neighbours' mean, and whoever those do not cover."""
    W, d = graph.weights, graph.degrees
    coarse = keep | (d > 1.001 * (W @ d) / d)  # the margin keeps rounding from deciding ties
    return coarse | (W @ coarse == 0)


@graphssl.claims("local", "scale_invariant")
def equal_shares(graph, split):
    """A fine node is the plain mean of its coarse neighbours."""
    P = diags_array(1.0 * ~split.coarse) @ graph.weights.sign() + diags_array(1.0 * split.coarse)
    P = P.tocsr()[:, np.flatnonzero(split.coarse)]
    return diags_array(1 / P.sum(axis=1)) @ P


@graphssl.hookimpl
def register_weightings(register):
    register(cauchy)


@graphssl.hookimpl
def register_rules(register):
    register(leaky_harmonic)


@graphssl.hookimpl
def register_coarsenings(register):
    register(local_hubs)


@graphssl.hookimpl
def register_interpolations(register):
    register(equal_shares)
