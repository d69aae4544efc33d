"""A row of a block as one SIMD value, for numba kernels.

numba leaves a short loop over the classes scalar. With `Lanes`, a row stays in vector registers,
and `+`, `-` and `*` act on all of it. The width is part of the type, so `load` and `zero` are given
it as a tuple, of one of two kinds:

- For a float64 block, any flat tuple whose length is the block's width, which is 1 or even.
- For a float32 block of any width, a window: one tuple of consecutive columns for each vector, as
  in `((0, 1, 2, 3), (3, 4, 5, 6))`. Vectors may overlap, so none needs to reach past the row's end.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import (
    intrinsic as _intrinsic,
    lower_builtin,
    models,
    register_model,
    type_callable,
)

intrinsic: Callable[[Callable[..., Any]], Any] = _intrinsic
word = cgutils.int32_t


class Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, width: Any) -> None:
        """From the numba type of a width."""
        self.windowed = isinstance(width[0], types.BaseTuple)
        if self.windowed:
            self.number, element = types.float32, ir.FloatType()
            counts = [len(columns) for columns in width]
        else:
            self.number, element = types.float64, ir.DoubleType()
            # Parts of four and two, because LLVM takes one vector of ten apart into scalars.
            counts = [4] * (len(width) // 4) + [2] * (len(width) % 4 // 2) or [1]
        self.width = sum(counts)
        self.alignment = self.number.bitwidth // 8
        self.parts = ir.LiteralStructType([ir.VectorType(element, n) for n in counts])
        super().__init__(f"Lanes({self.number}, {counts})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, lanes.parts)


def _addresses(context: Any, builder: Any, block: Any, args: Any, lanes: Lanes) -> list[Any]:
    """Where each part of a row lies. `args` are the block, the row and, for float32, the window."""
    array = context.make_array(block)(context, builder, args[0])
    if lanes.windowed:
        row_length = builder.extract_value(array.shape, 1)
        starts = [builder.extract_value(args[2], [k, 0]) for k in range(len(lanes.parts))]
    else:
        row_length = args[1].type(lanes.width)
        starts = [word(4 * k) for k in range(len(lanes.parts))]
    row = builder.gep(array.data, [builder.mul(args[1], row_length)])
    return [
        builder.bitcast(builder.gep(row, [start]), part.as_pointer())
        for start, part in zip(starts, lanes.parts, strict=True)
    ]


@intrinsic
def zero(_: Any, width: Any) -> Any:
    lanes = Lanes(width)
    return lanes(width), lambda *_: lanes.parts(None)


@intrinsic
def load(_: Any, block: Any, row: Any, width: Any) -> Any:
    """`block[row]`, of a row-major block."""
    lanes = Lanes(width)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        places = _addresses(context, builder, block, args, lanes)
        parts = [builder.load(place, align=lanes.alignment) for place in places]
        return cgutils.make_anonymous_struct(builder, parts)

    return lanes(block, types.intp, width), generate


@intrinsic
def store(_: Any, block: Any, row: Any, lanes: Any) -> Any:
    """`block[row] = lanes`."""
    return types.void(block, types.intp, lanes), _generate_store


@intrinsic
def store_window(_: Any, block: Any, row: Any, window: Any, lanes: Any) -> Any:
    """`block[row, window] = lanes`."""
    return types.void(block, types.intp, window, lanes), _generate_store


def _generate_store(context: Any, builder: Any, signature: Any, args: Any) -> None:
    block, *_, lanes = signature.args
    for k, place in enumerate(_addresses(context, builder, block, args, lanes)):
        builder.store(builder.extract_value(args[-1], k), place, align=lanes.alignment)


@intrinsic
def prefetch(_: Any, block: Any, row: Any, width: Any) -> Any:
    """Start to fetch `block[row]` into the cache."""
    lanes = Lanes(width)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        places = _addresses(context, builder, block, args, lanes)
        # Two parts of float64 fill one cache line, and a window's parts may lie anywhere.
        for place in places if lanes.windowed else places[::2]:
            line = builder.bitcast(place, cgutils.voidptr_t)
            builder.call(fetch, [line, word(0), word(3), word(1)])

    return types.void(block, types.intp, width), generate


def _define(symbol: Any, combine: Callable[[Any, Any, Any], Any]) -> None:
    """Teach numba `symbol(lanes, lanes)` and `symbol(float, lanes)`."""

    def result(left: Any, right: Any) -> Any:
        return right if isinstance(right, Lanes) and left in (right, right.number) else None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        parts = []
        for k, part in enumerate(args[1].type):
            if args[0].type == args[1].type:
                left = builder.extract_value(args[0], k)
            else:
                first = builder.insert_element(part(None), args[0], word(0))
                left = builder.shuffle_vector(first, first, ir.VectorType(word, part.count)(None))
            parts.append(combine(builder, left, builder.extract_value(args[1], k)))
        return cgutils.make_anonymous_struct(builder, parts)

    type_callable(symbol)(lambda _: result)
    lower_builtin(symbol, Lanes, Lanes)(generate)
    lower_builtin(symbol, types.Float, Lanes)(generate)


def peak(so_far: Any, lanes: Any) -> Any:
    """`maximum(so_far, abs(lanes))`."""
    raise TypeError("peak runs only inside a kernel")


def _peak(builder: Any, best: Any, part: Any) -> Any:
    for value in part, builder.fneg(part):
        best = builder.select(builder.fcmp_ordered(">", value, best), value, best)
    return best


def flush(floor: Any, lanes: Any) -> Any:
    """`where(abs(lanes) < floor, 0, lanes)`."""
    raise TypeError("flush runs only inside a kernel")


def _flush(builder: Any, floor: Any, part: Any) -> Any:
    below = builder.fcmp_ordered("<", part, floor)
    above = builder.fcmp_ordered(">", part, builder.fneg(floor))
    return builder.select(builder.and_(below, above), part.type(None), part)


_define(peak, _peak)
_define(flush, _flush)
_define(operator.add, lambda builder, x, y: builder.fadd(x, y, flags=["contract"]))
_define(operator.sub, lambda builder, x, y: builder.fsub(x, y, flags=["contract"]))
_define(operator.mul, lambda builder, x, y: builder.fmul(x, y, flags=["contract"]))
