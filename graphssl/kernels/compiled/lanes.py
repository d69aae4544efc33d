"""A row of a block as one SIMD value, for numba kernels.

numba leaves a short loop over the classes scalar. With `Lanes`, a row stays in vector registers,
and `+`, `-` and `*` act on all of it. The width is even and is part of the type: it is the length
of the tuple that `load` and `zero` are given.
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
    def __init__(self, width: int) -> None:
        # Parts of four and two, because LLVM takes one vector of ten apart into scalars.
        counts = [4] * (width // 4) + [2] * (width % 4 // 2)
        self.width = width
        self.parts = ir.LiteralStructType([ir.VectorType(ir.DoubleType(), n) for n in counts])
        super().__init__(f"Lanes({width})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, lanes.parts)


def _addresses(context: Any, builder: Any, block: Any, args: Any, lanes: Lanes) -> list[Any]:
    """Where each part of a row lies."""
    data = context.make_array(block)(context, builder, args[0]).data
    row = builder.gep(data, [builder.mul(args[1], args[1].type(lanes.width))])
    return [
        builder.bitcast(builder.gep(row, [word(4 * k)]), part.as_pointer())
        for k, part in enumerate(lanes.parts)
    ]


@intrinsic
def zero(_: Any, width: Any) -> Any:
    lanes = Lanes(len(width))
    return lanes(width), lambda *_: lanes.parts(None)


@intrinsic
def load(_: Any, block: Any, row: Any, width: Any) -> Any:
    """`block[row]`, of a row-major float64 block."""
    lanes = Lanes(len(width))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        places = _addresses(context, builder, block, args, lanes)
        return cgutils.make_anonymous_struct(builder, [builder.load(p, align=8) for p in places])

    return lanes(block, types.intp, width), generate


@intrinsic
def store(_: Any, block: Any, row: Any, lanes: Any) -> Any:
    """`block[row] = lanes`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        for k, place in enumerate(_addresses(context, builder, block, args, lanes)):
            builder.store(builder.extract_value(args[2], k), place, align=8)

    return types.void(block, types.intp, lanes), generate


@intrinsic
def prefetch(_: Any, block: Any, row: Any, width: Any) -> Any:
    """Start to fetch `block[row]` into the cache."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for place in _addresses(context, builder, block, args, Lanes(len(width)))[::2]:
            line = builder.bitcast(place, cgutils.voidptr_t)
            builder.call(fetch, [line, word(0), word(3), word(1)])

    return types.void(block, types.intp, width), generate


def _define(symbol: Any, combine: Callable[[Any, Any, Any], Any]) -> None:
    """Teach numba `symbol(lanes, lanes)` and `symbol(float, lanes)`."""

    def result(left: Any, right: Any) -> Any:
        return right if isinstance(right, Lanes) and left in (right, types.float64) else None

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
    lower_builtin(symbol, types.float64, Lanes)(generate)


def peak(so_far: Any, lanes: Any) -> Any:
    """`maximum(so_far, abs(lanes))`."""
    raise TypeError("peak runs only inside a kernel")


def _peak(builder: Any, best: Any, part: Any) -> Any:
    for value in part, builder.fneg(part):
        best = builder.select(builder.fcmp_ordered(">", value, best), value, best)
    return best


_define(peak, _peak)
_define(operator.add, lambda builder, x, y: builder.fadd(x, y, flags=["contract"]))
_define(operator.sub, lambda builder, x, y: builder.fsub(x, y, flags=["contract"]))
_define(operator.mul, lambda builder, x, y: builder.fmul(x, y, flags=["contract"]))
