"""ElementwiseKernel. It checks the arguments' types, and knows graphssl's few lines of C."""

import re

import numpy as np

from tests.fake_cupy.array import operand

FOLD = re.compile(
    r"y = (?P<start>\S+); for \(long long j = 0; j < c; j\+\+\) "
    r"\{ double x = block\[i \* c \+ j\]; y = (?P<step>.+); \}"
)
STEPS = {
    "fmax(y, x)": lambda y, x, j: np.fmax(y, x),
    "fmax(y, fabs(x))": lambda y, x, j: np.fmax(y, abs(x)),
    "y + fabs(x)": lambda y, x, j: y + abs(x),
    "x && j < y ? j : y": lambda y, x, j: np.where((x != 0) & (j < y), j, y),
}


class ElementwiseKernel:
    def __init__(self, inputs, outputs, operation, name):
        self.parameters = [words.split()[-2:] for words in f"{inputs}, {outputs}".split(",")]
        self.operation, self.name = operation, name

    def __call__(self, *arguments):
        if len(arguments) != len(self.parameters):
            raise TypeError(f"{self.name} takes {len(self.parameters)} arguments")
        values = {}
        for (dtype, name), argument in zip(self.parameters, arguments, strict=True):
            values[name] = value = operand(argument)
            is_generic = len(dtype) == 1
            if isinstance(value, np.ndarray) and not is_generic and value.dtype != dtype:
                raise TypeError(f"{name} of {self.name} must be {dtype}")
        with np.errstate(all="ignore"):
            if self.operation == "y += sign * x":
                values["y"] += values["sign"] * values["x"]
            elif fold := FOLD.fullmatch(self.operation):
                _fold(fold["start"], STEPS[fold["step"]], **values)
            else:
                raise NotImplementedError(f"Add a NumPy equivalent of: {self.operation}")
        return arguments[-1]


def _fold(start, step, block, c, y):
    y[:] = c if start == "c" else float(start)
    for j, x in enumerate(block.reshape(len(y), c).T):
        y[:] = step(y, x.astype(float), j)
