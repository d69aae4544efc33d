"""How to coarsen: two plugins, their options, and the formula for the coarse weights."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack

from graphssl._utils.arrays import Array, Sparse, frozen, sources
from graphssl._utils.errors import InputError, PluginError, listing
from graphssl._utils.options import check_count
from graphssl._utils.threads import in_parallel
from graphssl.graph.affinity import AffinityGraph
from graphssl.graph.matrices import assemble
from graphssl.plugin.contracts import checked_interpolation, checked_split, unchanged
from graphssl.plugin.registry import NameOrFunction, resolve
from graphssl.plugin.split import Split
from graphssl.plugin.wrapper import misplaced

COARSE_WEIGHTS = "galerkin", "iterated"


class Scheme:
    def __init__(
        self,
        coarsening: NameOrFunction,
        interpolation: NameOrFunction,
        coarse_weights: str,
        levels: int | None,
        options: dict[str, Any],
    ) -> None:
        if coarse_weights not in COARSE_WEIGHTS:
            choices = listing(COARSE_WEIGHTS)
            raise InputError(f"coarse_weights must be one of {choices}, not {coarse_weights!r}.")
        check_count("levels", 0 if levels is None else levels)
        self.levels, self.coarse_weights = levels, coarse_weights
        self.coarsening = resolve("coarsening", coarsening)
        self.interpolation = resolve("interpolation", interpolation)
        plugins = self.coarsening, self.interpolation
        self.options = [
            p.options({k: v for k, v in options.items() if p.takes(k)}) for p in plugins
        ]
        known = self.options[0] | self.options[1]
        if unknown := options.keys() - known.keys():
            raise InputError(
                f"Neither {self.coarsening.name!r} nor {self.interpolation.name!r} has the option "
                f"{listing(unknown)}. Their options are: {listing(known)}.{misplaced(unknown)}"
            )

    def split(self, graph: AffinityGraph, keep: Array, level: int) -> Split:
        with _at(level), unchanged(self.coarsening, graph):
            output = self.coarsening(graph, frozen(keep), **self.options[0])
            return checked_split(self.coarsening, output, graph, keep)

    def interpolate(self, graph: AffinityGraph, split: Split, level: int) -> Sparse:
        with _at(level), unchanged(self.interpolation, graph):
            output = self.interpolation(graph, split, **self.options[1])
            return checked_interpolation(self.interpolation, output, graph, split)

    def weights(self, W: Sparse, P: Sparse, galerkin: Sparse) -> Sparse:
        """The coarse graph: equation 8, which is -PᵀLP, where it is positive; or equation 9."""
        return _edges(-galerkin if self.coarse_weights == "galerkin" else project(P, W @ P))


@contextmanager
def _at(level: int) -> Iterator[None]:
    try:
        yield
    except PluginError as error:
        raise PluginError(f"At level {level}: {error}") from None


def laplacian(W: Sparse) -> Sparse:
    """L = D - W. It takes signed weights too, and its rows sum to 0 whatever W's diagonal is."""
    if W.diagonal().any():
        W = W - diags_array(W.diagonal())
    return diags_array(W @ np.ones(W.shape[0]), format="csr") - W


def product(A: Sparse, B: Sparse) -> Sparse:
    """A B on all cores: SciPy's product releases the GIL."""
    pieces = {}

    def work(start: int, stop: int) -> None:
        span = slice(A.indptr[start], A.indptr[stop])
        arrays = A.data[span], A.indices[span], A.indptr[start : stop + 1] - A.indptr[start]
        pieces[start] = csr_array(arrays, shape=(stop - start, A.shape[1])) @ B

    in_parallel(work, A.shape[0], 10 * A.nnz)
    return vstack([pieces[k] for k in sorted(pieces)], "csr") if len(pieces) > 1 else pieces[0]


def project(P: Sparse, MP: Sparse) -> Sparse:
    """PᵀMP for a symmetric M, made symmetric to the last bit."""
    M = product(P.T.tocsr(), MP).T.tocsr()  # transposing sorts the rows
    return (M + M.T.tocsr()) / 2


def _edges(M: Sparse) -> Sparse:
    rows = sources(M)
    kept = np.flatnonzero((M.data > 0) & (rows != M.indices))
    return assemble(M.data[kept], M.indices[kept], np.bincount(rows[kept], minlength=M.shape[0]))
