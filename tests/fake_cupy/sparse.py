"""cupyx.scipy.sparse: CSR, CSC and COO, whose arrays are on the card."""

from functools import partial

import numpy as np
import scipy.sparse

from tests.fake_cupy.array import host_index, ndarray, operand, wrapped

COMPRESSED = "data", "indices", "indptr"
ARRAYS = {"csr": COMPRESSED, "csc": COMPRESSED, "coo": ("data", "row", "col")}
METHODS = {"astype", "copy", "diagonal", "dot", "maximum", "minimum", "multiply", "power", "sum"}
METHODS |= {"toarray", "tocoo", "tocsc", "tocsr", "transpose"}
IN_PLACE = {"eliminate_zeros", "sort_indices", "sum_duplicates"}


class Sparse:
    """Each operation is done by a SciPy matrix over the same memory."""

    __array_ufunc__ = None  # so that `dense @ sparse` comes here

    def __init__(self, source, shape=None, dtype=None):
        source = source.copy() if scipy.sparse.issparse(source) else _on_card(source)
        self._adopt(self._scipy_class(source, shape=shape, dtype=dtype))

    def _adopt(self, matrix):
        self.shape = matrix.shape
        for name in ARRAYS[self.format]:
            setattr(self, name, ndarray(getattr(matrix, name)))

    def _scipy(self):
        data, *where = (operand(getattr(self, name)) for name in ARRAYS[self.format])
        source = (data, tuple(where)) if self.format == "coo" else (data, *where)
        return self._scipy_class(source, shape=self.shape)

    def _call(self, name, *args, **kwargs):
        return _result(getattr(self._scipy(), name)(*map(_on_card, args), **kwargs))

    def _change(self, name):
        matrix = self._scipy()
        getattr(matrix, name)()
        self._adopt(matrix)

    def get(self):
        return self._scipy().copy()

    def __getattr__(self, name):
        if name in ("has_canonical_format", "has_sorted_indices", "ndim"):
            return getattr(self._scipy(), name)
        if name in METHODS:
            return partial(self._call, name)
        if name in IN_PLACE:
            return partial(self._change, name)
        raise AttributeError(f"A CuPy sparse matrix has no {name}, or sparse.py does not list it")

    @property
    def dtype(self):
        return self.data.dtype

    @property
    def nnz(self):
        return self.data.size

    @property
    def T(self):
        return self.transpose()

    def __getitem__(self, index):
        parts, _ = host_index(index)
        parts = tuple(part for part in parts if part is not ...)
        selected = self._scipy()[parts]
        picks_columns = len(parts) == 2 and isinstance(parts[1], np.ndarray | list)
        if picks_columns and getattr(selected, "format", None) == "csr":
            _reverse_each_row(selected)
        return _result(selected)

    def __matmul__(self, other):
        # cuSPARSE writes a dense product column by column.
        return _result(self._scipy() @ _on_card(other), "F")

    def __rmatmul__(self, other):
        return self._call("__rmatmul__", other)

    def __add__(self, other):
        return self._call("__add__", other)

    def __sub__(self, other):
        return self._call("__sub__", other)

    def __mul__(self, other):
        return self._call("__mul__", other)

    def __truediv__(self, other):
        return self._call("__truediv__", other)


def _reverse_each_row(matrix):
    """CuPy's threads race to store the columns that are picked, so their order cannot be used."""
    rows = np.repeat(np.arange(len(matrix.indptr) - 1), np.diff(matrix.indptr))
    order = np.lexsort((-matrix.indices, rows))
    matrix.data, matrix.indices = matrix.data[order], matrix.indices[order]


def _on_card(value):
    """An argument for SciPy. Arrays and matrices from the host are refused."""
    if isinstance(value, tuple):
        return tuple(map(_on_card, value))
    if isinstance(value, Sparse):
        return value._scipy()
    return value if isinstance(value, type | np.dtype) else operand(value)


def _result(value, order=None):
    if not scipy.sparse.issparse(value):
        return wrapped(value, order)
    matrix = object.__new__(CLASSES[type(value).__name__])
    matrix._adopt(value)
    return matrix


def _make_class(name):
    attributes = {"format": name[:3], "_scipy_class": getattr(scipy.sparse, name)}
    return type(name, (Sparse,), {"__module__": "cupyx.scipy.sparse", **attributes})


NAMES = [f"{form}_{kind}" for form in ARRAYS for kind in ("array", "matrix")]
CLASSES = {name: _make_class(name) for name in NAMES}
