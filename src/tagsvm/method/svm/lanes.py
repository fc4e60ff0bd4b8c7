"""A vector of `LANES` floats that Numba code holds in registers.

Every lane goes through the same instructions, so a value never depends on its neighbours or on its place
in a batch, which neither BLAS nor an auto-vectorised loop promises. LLVM maps the vector to any processor.
Offsets count elements from the start of a contiguous array, and are not checked.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, extending, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import lower_builtin, models, register_model, type_callable

# Four accumulators and their operands must fit the register file. Numba keys its cache by the same features.
_FEATURES = vars(config)["CPU_FEATURES"]
_AVX512 = "+avx512f" in (get_host_cpu_features() if _FEATURES is None else _FEATURES)
LANES = 64 if _AVX512 else 16
HALF = LANES // 2
SHORT_BYTES = 128 if _AVX512 else 64  # two registers, for matrices too small to cut into `LANES`
LINE = 16  # float32 values in a cache line
SQUARE = 16  # the side of the blocks that `transpose_square` moves
_INT = ir.IntType(32)
# Callers leave out an intrinsic's first parameter, which Numba's annotations do not say.
intrinsic: Callable[..., Any] = extending.intrinsic


def round_up(count: int, multiple: int) -> int:
    """The least multiple that is not below `count`."""
    return -(-count // multiple) * multiple


def aligned(shape: tuple[int, ...], dtype: type = np.float32) -> np.ndarray:
    """An uninitialised array that starts on a cache line."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.empty(size + 64, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(dtype).reshape(shape)


class Lanes(types.Type):
    """The Numba type. It supports + - * / with its like and with a scalar."""

    def __init__(self, dtype: types.Float, count: int = LANES) -> None:
        self.dtype = dtype
        self.count = count
        super().__init__(f"Lanes({dtype}, {count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(
            manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), kind.count)
        )


def _shuffle(builder: Any, a: Any, b: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_INT, len(order)), order))


def _operands(context: Any, builder: Any, kind: Lanes, given: Any, values: Any) -> list[Any]:
    """The values as vectors of one kind, with scalars repeated in every lane."""
    vectors = []
    for source, value in zip(given, values, strict=True):
        if not isinstance(source, Lanes):
            empty = ir.Constant(context.get_value_type(kind), ir.Undefined)
            first = builder.insert_element(empty, context.cast(builder, value, source, kind.dtype), _INT(0))
            value = _shuffle(builder, first, empty, [0] * kind.count)
        vectors.append(value)
    return vectors


def _first_lanes(*given: Any) -> Lanes | None:
    return next((kind for kind in given if isinstance(kind, Lanes)), None)


def _lanewise(emit: Callable[..., Any], *given: Any, kind: Lanes | None = None) -> Any:
    """The signature and code of an operation whose operands and result are vectors of one kind."""
    result: Any = kind or _first_lanes(*given)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *_operands(context, builder, result, signature.args, values))

    return result(*given), generate


def _define_operator(function: Callable[..., Any], instruction: str) -> None:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = _operands(context, builder, signature.return_type, signature.args, values)
        return getattr(builder, instruction)(*operands)

    type_callable(function)(lambda context: lambda a, b: _first_lanes(a, b))
    for pair in (Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes):
        lower_builtin(function, *pair)(generate)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


def _address(context: Any, builder: Any, kind: Any, array: Any, offset: Any, count: int) -> Any:
    """The pointer to `count` elements of an array, and their vector type."""
    vector = ir.VectorType(context.get_value_type(kind.dtype), count)
    element = builder.gep(context.make_array(kind)(context, builder, array).data, [offset])
    return builder.bitcast(element, vector.as_pointer())


def _fma(builder: Any, a: Any, b: Any, c: Any) -> Any:
    name = f"llvm.fmuladd.v{a.type.count}{a.type.element.intrinsic_name}"
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(a.type, [a.type] * 3), name)
    return builder.call(function, [a, b, c])


def _where_greater(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), then, otherwise)


def _load(array: Any, count: int) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, values[0], values[1], count), align=4)

    return Lanes(array.dtype, count)(array, types.intp), generate


@intrinsic
def load(typing: Any, array: Any, offset: Any) -> Any:
    """The `LANES` elements from `offset` on."""
    return _load(array, LANES)


@intrinsic
def load_half(typing: Any, array: Any, offset: Any) -> Any:
    """The `HALF` elements from `offset` on."""
    return _load(array, HALF)


@intrinsic
def short_count(typing: Any, array: Any) -> Any:
    """How many of the array's elements fill `SHORT_BYTES`, as a constant."""
    count = SHORT_BYTES * 8 // array.dtype.bitwidth
    return types.intp(array), lambda context, *_: context.get_constant(types.intp, count)


@intrinsic
def load_short(typing: Any, array: Any, offset: Any) -> Any:
    """The `short_count` elements from `offset` on."""
    return _load(array, SHORT_BYTES * 8 // array.dtype.bitwidth)


@intrinsic
def store(typing: Any, array: Any, offset: Any, vector: Any) -> Any:
    """Write the vector from `offset` on."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(
            values[2], _address(context, builder, array, values[0], values[1], vector.count), align=4
        )

    return types.void(array, types.intp, Lanes(array.dtype, vector.count)), generate


@intrinsic
def item(typing: Any, array: Any, offset: Any) -> Any:
    """One element, without the test for a negative index."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(
            builder.gep(context.make_array(array)(context, builder, values[0]).data, values[1:])
        )

    return array.dtype(array, types.intp), generate


@intrinsic
def prefetch(typing: Any, array: Any, offset: Any) -> Any:
    """Ask for an element's cache line, without waiting. An offset past the end does no harm."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.bitcast(
            _address(context, builder, array, values[0], values[1], 1), cgutils.voidptr_t
        )
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(0), _INT(3), _INT(1)])  # data to read, into every cache

    return types.void(array, types.intp), generate


@intrinsic
def keep_rolled(typing: Any) -> Any:
    """No instruction, but LLVM does not unroll a loop that holds it."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)

    return types.void(), generate


@intrinsic
def spread(typing: Any, value: Any) -> Any:
    """A scalar in every float32 lane."""
    return _lanewise(lambda builder, vector: vector, value, kind=Lanes(types.float32))


@intrinsic
def widen(typing: Any, vector: Any) -> Any:
    """Float32 lanes as float64."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.fpext(values[0], context.get_value_type(signature.return_type))

    return Lanes(types.float64, vector.count)(vector), generate


@intrinsic
def fma(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c."""
    return _lanewise(_fma, a, b, c)


@intrinsic
def where_greater(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where a > b, and `otherwise` in the rest."""
    return _lanewise(_where_greater, a, b, then, otherwise)


@intrinsic
def larger(typing: Any, a: Any, b: Any) -> Any:
    """The maximum in each lane."""
    return _lanewise(lambda builder, x, y: _where_greater(builder, x, y, x, y), a, b)


@intrinsic
def largest(typing: Any, vector: Any) -> Any:
    """The maximum over the lanes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        rest = values[0]
        while half := rest.type.count // 2:
            low, high = (_shuffle(builder, rest, rest, list(range(at, at + half))) for at in (0, half))
            rest = _where_greater(builder, low, high, low, high)
        return builder.extract_element(rest, _INT(0))

    return vector.dtype(vector), generate


@intrinsic
def exp2(typing: Any, exponent: Any) -> Any:
    """2 to a float32 power, which is clipped to [-120, 0]. Right to about one unit in the last place."""

    def emit(builder: Any, power: Any) -> Any:
        def constant(value: float) -> Any:
            return ir.Constant(power.type, [float(np.float32(value))] * LANES)

        power = _where_greater(builder, power, constant(-120), power, constant(-120))
        power = _where_greater(builder, constant(0), power, power, constant(0))
        # Adding 1.5 * 2^23 rounds to a whole number, and leaves it in the low bits.
        whole = builder.fadd(power, constant(1.5 * 2**23))
        fraction = builder.fsub(power, builder.fsub(whole, constant(1.5 * 2**23)))
        series = constant(math.log(2) ** 7 / math.factorial(7))
        for degree in reversed(range(7)):
            series = _fma(builder, series, fraction, constant(math.log(2) ** degree / math.factorial(degree)))
        bits = ir.VectorType(_INT, LANES)
        scale = builder.shl(builder.bitcast(whole, bits), ir.Constant(bits, [23] * LANES))
        return builder.bitcast(builder.add(builder.bitcast(series, bits), scale), power.type)

    return _lanewise(emit, exponent)


@intrinsic
def transpose_square(typing: Any, matrix: Any, source: Any, target: Any, stride: Any) -> Any:
    """Copy the `SQUARE` by `SQUARE` block at offset `source` to `target`, transposed."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        array, source_at, target_at, step = values

        def row(start: Any, index: int) -> Any:
            offset = builder.add(start, builder.mul(step, step.type(index)))
            return _address(context, builder, matrix, array, offset, SQUARE)

        half = SQUARE // 2
        zips = [[at + k // 2 + SQUARE * (k % 2) for k in range(SQUARE)] for at in (0, half)]
        rows = [builder.load(row(source_at, index), align=4) for index in range(SQUARE)]
        for _ in range(half.bit_length()):
            rows = [_shuffle(builder, rows[k], rows[k + half], order) for k in range(half) for order in zips]
        for index, vector in enumerate(rows):
            builder.store(vector, row(target_at, index), align=4)

    return types.void(matrix, types.intp, types.intp, types.intp), generate
