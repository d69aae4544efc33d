"""An array whose rows are spread over the bands, and which NumPy code passes through.

It has just what the solver uses: arithmetic row by row, and reductions. Dask's own array is lazy
and may move its chunks, while an iteration needs each step done once, beside the band's weights.

A piece is never changed. An operation "in place" swaps in new pieces, so that Dask can work out
again whatever a lost worker held.
"""

from collections.abc import Callable
from functools import partial
from operator import getitem, methodcaller
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from graphssl._utils.arrays import Array, largest, row_max, row_sums
from graphssl.distributed.cluster import Cluster, Held

ROW_BY_ROW = np.where, np.zeros_like, np.empty_like  # the functions that are not ufuncs


class Banded(NDArrayOperatorsMixin):
    """n or n x c numbers.

    Attributes:
        pieces: Each band's rows.
        sample: A host array of no rows, with the same columns and type.
    """

    def __init__(self, cluster: Cluster, pieces: Held, rows: int, sample: Array) -> None:
        self.cluster = cluster
        self.pieces = pieces
        self.sample = sample
        self.shape = (rows, *sample.shape[1:])

    def __len__(self) -> int:
        return self.shape[0]

    def like(self, pieces: Held, sample: Array) -> Banded:
        """Another array on the same bands."""
        return Banded(self.cluster, pieces, len(self), sample)

    # Row by row.

    def __array_ufunc__(
        self, ufunc: np.ufunc, method: str, *inputs: Any, out: tuple[Banded] | None = None
    ) -> Any:
        if method != "__call__":
            return NotImplemented
        if ufunc.nout > 1:
            return tuple(by_band(partial(_output, ufunc, k), *inputs) for k in range(ufunc.nout))
        result = by_band(ufunc, *inputs)
        if out is None:
            return result
        out[0].pieces = result.pieces
        return out[0]

    def __array_function__(
        self, function: Callable[..., Any], types: Any, arguments: Any, options: dict[str, Any]
    ) -> Any:
        if function in ROW_BY_ROW:
            return by_band(partial(function, **options), *arguments)
        if function is np.zeros:
            (_, *columns), dtype = arguments
            return by_band(lambda piece: np.zeros((len(piece), *columns), dtype, **options), self)
        if function is np.concatenate and options == {"axis": 1}:
            return by_band(lambda *pieces: np.concatenate(pieces, axis=1), *arguments[0])
        if function is np.copyto:
            target, source = arguments
            target.pieces = by_band(np.where, options["where"], source, target).pieces
            return None
        return NotImplemented

    def __getitem__(self, index: tuple[Any, ...]) -> Any:
        if index[0] != slice(None):
            raise IndexError("Only columns can be chosen, since the rows are spread over bands.")
        return by_band(getitem, self, index)

    def astype(self, dtype: type) -> Any:
        return by_band(methodcaller("astype", dtype), self)

    def copy(self) -> Banded:
        return self.like(self.pieces, self.sample)

    # Reductions.

    def max(self) -> Any:
        return self._reduced(np.max)

    def min(self) -> Any:
        return self._reduced(np.min)

    def sum(self) -> Any:
        return self._reduced(np.sum)

    def all(self) -> Any:
        return self._reduced(np.all)

    def any(self, axis: int | None = None) -> Any:
        return by_band(partial(np.any, axis=1), self) if axis == 1 else self._reduced(np.any)

    def _reduced(self, reduce: Callable[..., Any]) -> Any:
        found = self.cluster.collect(
            lambda piece: [reduce(piece)] if piece.size else [], self.pieces
        )
        return reduce([value for values in found for value in values])


def by_band(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function on each band's rows of the arguments. Those that are not Banded go whole."""
    banded = [argument for argument in arguments if isinstance(argument, Banded)]
    whole = {k: value for k, value in enumerate(arguments) if not isinstance(value, Banded)}
    call = partial(_call, function, whole)
    pieces = banded[0].cluster.map(call, *(array.pieces for array in banded))
    return banded[0].like(pieces, call(*(array.sample for array in banded)))


def _call(function: Callable[..., Array], whole: dict[int, Any], *pieces: Array) -> Array:
    arguments = list(pieces)
    for position, value in whole.items():
        arguments.insert(position, value)
    with np.errstate(all="ignore"):  # the solver looks for overflow itself
        return function(*arguments)


def _output(ufunc: np.ufunc, k: int, *inputs: Array) -> Array:
    return np.asarray(ufunc(*inputs)[k])


for _reduction in largest, row_max, row_sums:
    _reduction.register(Banded, partial(by_band, _reduction.dispatch(object)))
