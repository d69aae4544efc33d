"""The array. It wraps a NumPy array instead of being one, so that NumPy cannot see into it."""

from functools import partial
from operator import attrgetter

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from tests.fake_cupy.signatures import METHODS, MISSING_UFUNCS, UFUNC_KEYWORDS, UFUNC_METHODS

SCALARS = bool, int, float, complex, np.bool_, np.number
COMPARISONS = np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal


class ndarray(NDArrayOperatorsMixin):
    __module__ = "cupy"  # which is how graphssl knows an array on a GPU
    __slots__ = ("memory",)
    __array_priority__ = 100

    dtype = property(attrgetter("memory.dtype"))
    itemsize = property(attrgetter("memory.itemsize"))
    nbytes = property(attrgetter("memory.nbytes"))
    ndim = property(attrgetter("memory.ndim"))
    shape = property(attrgetter("memory.shape"))
    size = property(attrgetter("memory.size"))
    strides = property(attrgetter("memory.strides"))

    def __init__(self, memory):
        if memory.dtype.char not in "?bBhHiIlLqQefdFD":
            raise ValueError(f"CuPy has no dtype {memory.dtype}")
        self.memory = memory

    def get(self, order="C"):
        return self.memory.copy(order)

    def __array__(self, dtype=None, copy=None):
        raise TypeError("A CuPy array does not turn into a NumPy array by itself: use .get()")

    def __getattr__(self, name):
        from tests.fake_cupy.functions import call_method

        if name in METHODS:
            return partial(call_method, name, self)
        raise AttributeError(f"A CuPy array has no {name}, or signatures.py does not list it")

    @property
    def T(self):
        return ndarray(self.memory.T)

    @property
    def flags(self):
        return Flags(self.memory.flags)

    def __array_function__(self, function, types, args, kwargs):
        from tests.fake_cupy.functions import call_function

        name = f"{function.__module__}.{function.__name__}".removeprefix("numpy.")
        return call_function(name, *args, **kwargs)

    def __array_ufunc__(self, ufunc, method, *inputs, **kwargs):
        _check_ufunc(ufunc, method, kwargs)
        if method == "at":
            return _scatter(ufunc, *inputs)
        if ufunc in COMPARISONS:  # NumPy hands over `np.float64(1) < array` with a 0-d array
            inputs = [a[()] if isinstance(a, np.ndarray) and not a.ndim else a for a in inputs]
        operands = [operand(a) for a in inputs]
        out = kwargs.get("out")
        if out:
            kwargs["out"] = tuple(map(operand, out))
        with np.errstate(all="ignore"):  # a GPU neither warns nor raises
            result = getattr(ufunc, method)(*operands, **kwargs)
        return out[0] if out else wrapped(result, "C")

    def __getitem__(self, index):
        index, copies = host_index(index)
        return wrapped(self.memory[index], "C" if copies else None)

    def __setitem__(self, index, value):
        index, scatters = host_index(index)
        if not scatters:  # a slice takes only a scalar from the host
            self.memory[index] = operand(value)
            return
        value = np.asarray(unwrapped(value)).astype(self.dtype)
        self.memory[index] = value
        stored = self.memory[index]
        if ((stored != value) & (value == value)).any():
            raise ValueError("An index repeats with different values, and a GPU may store either")

    def __len__(self):
        return len(self.memory)

    def __iter__(self):
        return (self[i] for i in range(len(self)))

    # There is no __index__, __round__ or __hash__: a 0-d array is not a Python number.
    def __bool__(self):
        return bool(self.memory)

    def __int__(self):
        return int(self.memory)

    def __float__(self):
        return float(self.memory)

    def __format__(self, spec):
        return format(self.memory, spec)

    def __repr__(self):
        return repr(self.memory)

    def __str__(self):
        return str(self.memory)

    def __reduce__(self):
        return wrapped, (self.get("A"),)


class Flags:
    """There is no `writeable`, to read or to set."""

    __slots__ = "c_contiguous", "f_contiguous"

    def __init__(self, flags):
        self.c_contiguous, self.f_contiguous = flags.c_contiguous, flags.f_contiguous


def wrapped(value, order=None):
    """A result of NumPy's as CuPy gives it: even a single number is an array."""
    if isinstance(value, (tuple, list)):
        return tuple(wrapped(part, order) for part in value)
    return None if value is None else ndarray(np.asarray(value, order=order))


def unwrapped(value):
    if isinstance(value, (tuple, list)):
        return type(value)(map(unwrapped, value))
    return value.memory if isinstance(value, ndarray) else value


def operand(value):
    """What a kernel can compute with: an array on the card, or a scalar."""
    if isinstance(value, ndarray):
        return value.memory
    if isinstance(value, SCALARS):
        return value
    kind = type(value)
    raise TypeError(f"CuPy cannot compute with a {kind.__module__}.{kind.__name__} on the host")


def host_index(index):
    """An index for NumPy, and whether it has arrays in it. CuPy uploads those from the host."""
    parts = [_index_part(part) for part in (index if isinstance(index, tuple) else [index])]
    has_arrays = any(isinstance(part, np.ndarray | list) for part in parts)
    if not has_arrays and ... not in parts:
        parts.append(...)  # so that one entry is a 0-d view
    return tuple(parts), has_arrays


def _index_part(part):
    if isinstance(part, slice):
        return slice(*unwrapped([part.start, part.stop, part.step]))
    return unwrapped(part)


def _check_ufunc(ufunc, method, kwargs):
    name = ufunc.__name__
    if name in MISSING_UFUNCS:
        raise TypeError(f"CuPy has no {name}")
    if method in UFUNC_METHODS and name not in UFUNC_METHODS[method]:
        raise TypeError(f"CuPy has no {name}.{method}")
    if unknown := kwargs.keys() - UFUNC_KEYWORDS:
        raise TypeError(f"CuPy's {name} has no parameter {unknown.pop()}")
    if len(kwargs.get("out", ())) > 1:
        raise TypeError("Through NumPy, CuPy takes only one array as out")


def _scatter(ufunc, target, index, values):
    """`ufunc.at`, which has only the types of CUDA's atomic operations."""
    target = operand(target)
    if target.itemsize < 4:
        raise TypeError(f"CuPy has no {ufunc.__name__}.at for {target.dtype}")
    index = operand(index)
    ufunc.at(target, index, operand(values))
    if target.dtype == float and ufunc is not np.add:
        with np.errstate(over="ignore"):  # CuPy's atomic maximum and minimum work in float32
            target[index] = target[index].astype(np.float32)
