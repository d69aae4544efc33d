"""Every built-in method. They use only graphssl's public names, and register as any plugin does."""

import graphssl
from graphssl_plugins.propagation.auto import auto
from graphssl_plugins.propagation.centred import centred
from graphssl_plugins.propagation.commute import commute
from graphssl_plugins.propagation.consistency import consistency
from graphssl_plugins.propagation.harmonic import harmonic
from graphssl_plugins.propagation.laplacian import laplacian
from graphssl_plugins.propagation.lnp import lnp
from graphssl_plugins.propagation.poisson import poisson


@graphssl.hookimpl
def register_rules(register: graphssl.Register) -> None:
    for rule in auto, centred, commute, consistency, harmonic, laplacian, lnp, poisson:
        register(rule)
