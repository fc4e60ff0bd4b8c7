"""Products of byte matrices, with the processor's own instructions. The sums are exact integers.

Four neighbouring bytes travel as one int32, a "quad". A panel interleaves the quads of `LANES` outputs.
"""

from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features

from tagsvm.method.svm.compiling import compiled, inlined
from tagsvm.method.svm.lanes import LANES, Lanes, fma, intrinsic, item, keep_rolled, load, store

TILE = 6  # tokens whose sums stay in registers
_CACHE_LINE = 16  # in quads
_ONES = 0x01010101
_I8, _I16, _I32 = map(ir.IntType, (8, 16, 32))


def _call(builder: Any, name: str, result: ir.Type, *operands: Any) -> Any:
    signature = ir.FunctionType(result, [operand.type for operand in operands])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), operands)


def _pick(builder: Any, a: Any, b: Any, order: Any) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_I32, len(order)), list(order)))


def _repeat(builder: Any, value: Any, count: int) -> Any:
    one = builder.insert_element(ir.VectorType(_I32, 1)(ir.Undefined), value, _I32(0))
    return _pick(builder, one, one, [0] * count)


def _vnni(builder: Any, sums: Any, levels: Any, weights: Any) -> Any:
    name = f"llvm.x86.avx512.vpdpbusd.{32 * sums.type.count}"
    # LLVM has since changed these operands from quads to bytes, but still reads the older form.
    quads = (builder.bitcast(operand, sums.type) for operand in (levels, weights))
    return _call(builder, name, sums.type, sums, *quads)


def _x86(builder: Any, sums: Any, levels: Any, weights: Any) -> Any:
    """Adds neighbouring products in 16 bits, which `Linear` keeps from overflowing."""
    add_bytes, add_words = {
        16: ("avx512.pmaddubs.w.512", "avx512.pmaddw.d.512"),
        8: ("avx2.pmadd.ub.sw", "avx2.pmadd.wd"),
        4: ("ssse3.pmadd.ub.sw.128", "sse2.pmadd.wd"),
    }[sums.type.count]
    words = ir.VectorType(_I16, 2 * sums.type.count)
    pairs = _call(builder, f"llvm.x86.{add_bytes}", words, levels, weights)
    ones = words([1] * words.count)
    return builder.add(sums, _call(builder, f"llvm.x86.{add_words}", sums.type, pairs, ones))


def _arm(builder: Any, sums: Any, levels: Any, weights: Any) -> Any:
    return _call(builder, "llvm.aarch64.neon.sdot.v4i32.v16i8", sums.type, sums, levels, weights)


def _portable(builder: Any, sums: Any, levels: Any, weights: Any) -> Any:
    def alternate(vector: Any) -> list[Any]:
        return [_pick(builder, vector, vector, range(first, vector.type.count, 2)) for first in (0, 1)]

    words = ir.VectorType(_I16, weights.type.count)
    pairs = builder.add(*alternate(builder.mul(builder.sext(levels, words), builder.sext(weights, words))))
    return builder.add(sums, builder.add(*(builder.sext(half, sums.type) for half in alternate(pairs))))


def _best_instructions() -> tuple[Any, int]:
    """The code for the processor that Numba compiles for, and the number of quads in one of its registers."""
    chosen = vars(config)
    features = get_host_cpu_features() if chosen["CPU_FEATURES"] is None else chosen["CPU_FEATURES"]
    for feature, code, register in [
        ("+avx512vnni", _vnni, 16),
        ("+avxvnni", _vnni, 8),
        ("+avx512bw", _x86, 16),
        ("+avx2", _x86, 8),
        ("+ssse3", _x86, 4),
    ]:
        if feature in features.split(","):
            return code, register
    # On Arm, LLVM knows of dot products from the processor's name.
    name = chosen["CPU_NAME"] or binding.get_host_cpu_name()
    return _arm if name.startswith(("apple-m", "neoverse")) else _portable, 4


_DOT, _REGISTER = _best_instructions()
# Only x86 multiplies unsigned bytes by signed ones. Elsewhere, flipping a level's top bit takes 128 away.
_SHIFT = 0 if _DOT in (_vnni, _x86) else 128


@intrinsic
def _add_products(typing: Any, sums: Any, quad: Any, weights: Any) -> Any:
    """Add to each lane the dot product of four levels, each less `_SHIFT`, and the lane's four weights."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        shifted = builder.xor(values[1], _I32(_SHIFT * _ONES))
        register = ir.VectorType(_I8, 4 * _REGISTER)
        repeated = builder.bitcast(_repeat(builder, shifted, _REGISTER), register)
        parts = []
        for start in range(0, LANES, _REGISTER):
            lanes = range(start, start + _REGISTER)
            own = builder.bitcast(_pick(builder, values[2], values[2], lanes), register)
            parts.append(_DOT(builder, _pick(builder, values[0], values[0], lanes), repeated, own))
        while len(parts) > 1:
            halves = zip(parts[::2], parts[1::2], strict=True)
            parts = [_pick(builder, low, high, range(2 * low.type.count)) for low, high in halves]
        return parts[0]

    return sums(sums, types.int32, weights), generate


@intrinsic
def _no_sums(typing: Any) -> Any:
    whole: Any = types.int32  # `Lanes` is annotated for floats
    return Lanes(whole)(), lambda *_: ir.VectorType(_I32, LANES)(None)


@intrinsic
def _centred(typing: Any, sums: Any, zero: Any, totals: Any) -> Any:
    """The sums as if the level `zero` were 0, as float32. `totals` are the sums of their weights."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        factor = _repeat(builder, builder.sub(values[1], _I32(_SHIFT)), LANES)
        difference = builder.sub(values[0], builder.mul(factor, values[2]))
        return builder.sitofp(difference, context.get_value_type(signature.return_type))

    return Lanes(types.float32)(sums, types.int32, totals), generate


@intrinsic
def _prefetch(typing: Any, array: Any, offset: Any) -> Any:
    """Ask for an element's cache line, which may lie past the array's end."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        element = builder.gep(context.make_array(array)(context, builder, values[0]).data, values[1:])
        address = builder.bitcast(element, _I8.as_pointer())
        # For reading, into the second-level cache, as data.
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _I32(0), _I32(2), _I32(1))

    return types.void(array, types.intp), generate


@inlined
def _prefetch_share(panel: np.ndarray, share: int, shares: int) -> None:
    """The weights exceed every cache, so the next panel is fetched bit by bit during this one."""
    lines = panel.size // (_CACHE_LINE * shares) + 1
    for line in range(share * lines, (share + 1) * lines):
        _prefetch(panel, panel.size + line * _CACHE_LINE)


@inlined
def _finish(
    centred: Any, token: int, column: int, tokens: Any, layer: Any, out: np.ndarray, add: bool
) -> None:
    result = fma(centred * item(tokens.steps, token), load(layer.steps, column), load(layer.bias, column))
    at = token * out.shape[1] + column
    store(out, at, load(out, at) + result if add else result)


@inlined
def _tile_sums(quads: np.ndarray, first: int, panel: np.ndarray) -> tuple[Any, ...]:
    """The sums of `TILE` tokens from `first` on. Past the end, the last token is repeated."""
    depth = quads.shape[1]
    last = len(quads) - 1
    sum0 = sum1 = sum2 = sum3 = sum4 = sum5 = _no_sums()
    for quad in range(depth):
        keep_rolled()
        weights = load(panel, quad * LANES)
        sum0 = _add_products(sum0, item(quads, first * depth + quad), weights)
        sum1 = _add_products(sum1, item(quads, min(first + 1, last) * depth + quad), weights)
        sum2 = _add_products(sum2, item(quads, min(first + 2, last) * depth + quad), weights)
        sum3 = _add_products(sum3, item(quads, min(first + 3, last) * depth + quad), weights)
        sum4 = _add_products(sum4, item(quads, min(first + 4, last) * depth + quad), weights)
        sum5 = _add_products(sum5, item(quads, min(first + 5, last) * depth + quad), weights)
    return sum0, sum1, sum2, sum3, sum4, sum5


@compiled
def multiply_dense(quads: np.ndarray, tokens: Any, layer: Any, out: np.ndarray, add: bool) -> None:
    """Write or add a `Linear` layer's outputs for `RoundedTokens`, whose levels are `quads`."""
    for index in range(len(layer.panels)):
        panel = layer.panels[index]
        column = index * LANES
        for first in range(0, len(quads), TILE):
            _prefetch_share(panel, first // TILE, len(quads) // TILE + 1)
            sums = _tile_sums(quads, first, panel)
            for token in range(first, min(first + TILE, len(quads))):
                centred = _centred(sums[token - first], item(tokens.zeros, token), load(layer.totals, column))
                _finish(centred, token, column, tokens, layer, out, add)


@compiled
def count_nonzero(quads: np.ndarray, zeros: np.ndarray) -> int:
    """The number of quads that stand for anything but four zeros."""
    count = 0
    for token in range(len(quads)):
        blank = np.int32(zeros[token] * _ONES)
        for quad in range(quads.shape[1]):
            count += quads[token, quad] != blank
    return count


@compiled
def multiply_sparse(quads: np.ndarray, tokens: Any, layer: Any, out: np.ndarray, add: bool) -> None:
    """The same bits as `multiply_dense`, from the quads that are not zero."""
    places = np.empty(quads.size, np.int32)
    values = np.empty(quads.size, np.int32)
    starts = np.zeros(len(quads) + 1, np.int64)
    count = np.uint64(0)
    for token in range(len(quads)):
        blank = np.int32(tokens.zeros[token] * _ONES)
        for quad in range(quads.shape[1]):
            places[count] = quad * LANES
            values[count] = quads[token, quad]
            count += np.uint64(quads[token, quad] != blank)
        starts[token + 1] = count
    for index in range(len(layer.panels)):
        panel = layer.panels[index]
        for token in range(len(quads)):
            _prefetch_share(panel, token, len(quads))
            sums = totals = _no_sums()
            for entry in range(starts[token], starts[token + 1]):
                weights = load(panel, item(places, entry))
                sums = _add_products(sums, item(values, entry), weights)
                totals = _add_products(totals, (1 + _SHIFT) * _ONES, weights)
            centred = _centred(sums, item(tokens.zeros, token), totals)
            _finish(centred, token, index * LANES, tokens, layer, out, add)
