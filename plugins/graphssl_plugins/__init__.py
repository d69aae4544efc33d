"""Every built-in method. They use only graphssl's public names, and register as any plugin does."""

import graphssl
from graphssl_plugins.coarsening.aggregation import aggregation
from graphssl_plugins.coarsening.heavy_edge import heavy_edge
from graphssl_plugins.coarsening.strong_influence import strong_influence
from graphssl_plugins.interpolation.constant import constant
from graphssl_plugins.interpolation.smoothed import smoothed
from graphssl_plugins.interpolation.weighted_average import weighted_average
from graphssl_plugins.propagation.auto import auto
from graphssl_plugins.propagation.centred import centred
from graphssl_plugins.propagation.commute import commute
from graphssl_plugins.propagation.compatibility import compatibility
from graphssl_plugins.propagation.consistency import consistency
from graphssl_plugins.propagation.harmonic import harmonic
from graphssl_plugins.propagation.laplacian import laplacian
from graphssl_plugins.propagation.lnp import lnp
from graphssl_plugins.propagation.logistic import logistic
from graphssl_plugins.propagation.mbo import mbo
from graphssl_plugins.propagation.p_laplace import p_laplace
from graphssl_plugins.propagation.pagerank import pagerank
from graphssl_plugins.propagation.poisson import poisson
from graphssl_plugins.propagation.wnll import wnll
from graphssl_plugins.weighting.adamic_adar import adamic_adar
from graphssl_plugins.weighting.auto import auto_weights
from graphssl_plugins.weighting.binary import binary
from graphssl_plugins.weighting.cosine import cosine
from graphssl_plugins.weighting.gaussian import gaussian
from graphssl_plugins.weighting.jaccard import jaccard
from graphssl_plugins.weighting.lnp import lnp_weights
from graphssl_plugins.weighting.self_tuning import self_tuning


@graphssl.hookimpl
def register_rules(register: graphssl.Register) -> None:
    linear = centred, commute, consistency, harmonic, laplacian, lnp, poisson, wnll
    for rule in *linear, mbo, p_laplace, pagerank, auto, compatibility, logistic:
        register(rule)


@graphssl.hookimpl
def register_weightings(register: graphssl.Register) -> None:
    for weighting in adamic_adar, binary, cosine, gaussian, jaccard, self_tuning:
        register(weighting)
    register(auto_weights, "auto")
    register(lnp_weights, "lnp")


@graphssl.hookimpl
def register_coarsenings(register: graphssl.Register) -> None:
    for coarsening in aggregation, heavy_edge, strong_influence:
        register(coarsening)


@graphssl.hookimpl
def register_interpolations(register: graphssl.Register) -> None:
    for interpolation in constant, smoothed, weighted_average:
        register(interpolation)
