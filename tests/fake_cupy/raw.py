"""RawModule. It reads a kernel's declaration in the CUDA source, and checks each launch by it.

A card checks nothing: a kernel gets bare addresses, and misreads an array of another type.
"""

import re
from dataclasses import dataclass
from math import prod

import numpy as np

from tests.fake_cupy import kernels
from tests.fake_cupy.array import ndarray

# The dtypes that a pointer may be given. `Bits` is also how a kernel reads a double's bits.
DTYPES = {
    "bool": [np.bool_],
    "int": [np.int32],
    "float": [np.float32],
    "double": [np.float64],
    "Bits": [np.uint64, np.float64],
}
STRIDED = {"P", "test"}  # pointers that come with a stride, which their kernels check


@dataclass
class Launch:
    blocks: int
    shape: tuple  # of a block of threads
    template: dict  # the template's arguments by name

    @property
    def threads(self):
        return self.blocks * prod(self.shape)


class RawModule:
    def __init__(self, *, code, name_expressions):
        self.code, self.names = code, name_expressions

    def get_function(self, name):
        assert name in self.names, f"{name} was not compiled"
        return Kernel(self.code, name)


class Kernel:
    def __init__(self, code, instance):
        self.name, _, values = instance.removesuffix(">").partition("<")
        declaration = re.search(
            rf"(?:template <([^>]*)>\s*)?__global__ void (?:\S+ )?{self.name}\(([^)]*)\)", code
        )
        assert declaration, f"there is no kernel {self.name}"
        template, parameters = (_words(text or "") for text in declaration.groups())
        values = re.findall(r"\w+", values)
        assert len(values) == len(template), f"{instance} does not fit its template"
        self.template = {words[-1]: value for words, value in zip(template, values, strict=True)}
        self.parameters = parameters

    def __call__(self, grid, shape, arguments):
        (blocks,) = grid
        assert blocks > 0, "a launch needs a block"
        assert 0 < prod(shape) <= 1024, f"a block cannot have the shape {shape}"
        count = len(self.parameters)
        assert len(arguments) == count, f"{self.name} takes {count} arguments"
        pairs = zip(self.parameters, arguments, strict=True)
        by_name = {name: self._checked(kind, name, value) for (kind, name), value in pairs}
        with np.errstate(all="ignore"):
            getattr(kernels, self.name)(Launch(blocks, shape, self.template), **by_name)

    def _checked(self, kind, name, value):
        what = f"{name} of {self.name}"
        if kind == "Index":
            assert type(value) in (int, np.int64), f"{what} must be a 64-bit integer"
            return value
        element = kind.removesuffix("*")
        dtypes = DTYPES[self.template.get(element, element)]
        assert isinstance(value, ndarray), f"{what} must be on the card"
        assert value.dtype.type in dtypes, f"{what} must be {dtypes[0].__name__}"
        assert name in STRIDED or value.memory.flags.c_contiguous, f"{what} must be contiguous"
        return value.memory


def _words(declarations):
    """From "const int* a, Index n" to [["int*", "a"], ["Index", "n"]]."""
    bare = re.sub(r"\b(const|volatile|__restrict__)\b", "", declarations)
    return [declaration.split() for declaration in bare.split(",") if declaration.strip()]
