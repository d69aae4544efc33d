"""Linear neighborhood propagation's weights (Zhang and Wang, section 2).

gram      each patch's matrix G, equation 2
program   the quadratic programs, equation 3: by quadprog, or many at once by pivoting
kernels   the dense linear algebra of those two, compiled for large inputs
wide      patches with too many neighbours to form G
"""

import numpy as np

from graphssl import Array, Edges, InputError, claims
from graphssl_plugins.weighting.lnp.gram import gram_matrices
from graphssl_plugins.weighting.lnp.program import solve_programs
from graphssl_plugins.weighting.lnp.wide import wide_patch

WIDE = 200  # neighbours
NUMBERS = 2**21  # of Gram matrices held at once
CACHED = 2**20  # the same for compiled code, so that they stay in the cache from round to round
SMALL = 2**22  # steps of work that NumPy gets through before numba could be imported


@claims("row_stochastic", "scale_invariant", "translation_invariant", "rotation_invariant")
def lnp_weights(edges: Edges) -> Array:
    """The nonnegative weights, summing to 1, that best rebuild each node from its neighbours."""
    X = edges.features
    if X is None:
        raise InputError(
            "The weighting 'lnp' rebuilds each node's features, so it needs features=."
        )
    weights = np.zeros(len(edges), like=edges.target)
    counts = np.diff(edges.indptr)
    work = len(edges) * (X.size // X.shape[0] + 10 * len(edges) // len(counts))
    compiled = work > SMALL and isinstance(weights, np.ndarray)
    numbers = CACHED if compiled else NUMBERS
    for k in np.unique(counts[counts > 0]).tolist():
        starts = edges.indptr[:-1][counts == k]
        step = max(numbers // k**2, 1)
        for first in range(0, len(starts), step):
            places = starts[first : first + step, None] + np.arange(k, like=starts)
            centres, neighbours = edges.source[places[:, 0]], edges.target[places]
            if k > WIDE:
                for row, centre, around in zip(places, centres, neighbours, strict=True):
                    weights[row] = wide_patch(X, centre, around)
            else:
                G = gram_matrices(X, centres, neighbours, compiled)
                weights[places] = solve_programs(G, compiled)
    return weights
