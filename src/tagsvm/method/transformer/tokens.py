"""Rounding tokens to bytes, each token by its own range, and the operations that come just before that."""

import math
from typing import NamedTuple

import numpy as np

from tagsvm.method.svm.compiling import compiled, compiled_sums, inlined
from tagsvm.method.svm.lanes import LANES, exp2, fma, larger, largest, load, spread, store, where_greater

EPSILON = 1e-6  # added to a layer norm's variance
# GELU in its tanh form is x / (1 + 2^-t), with t = x (linear + cubic x²).
_GELU_LINEAR = 2 * math.sqrt(2 / math.pi) / math.log(2)
_GELU_CUBIC = 0.044715 * _GELU_LINEAR


class RoundedTokens(NamedTuple):
    """A token's values are `step * (levels - zero)`. Zero is exact, as some layers hold little else."""

    levels: np.ndarray  # (tokens, width) uint8
    steps: np.ndarray
    zeros: np.ndarray  # int32


@inlined
def _empty(tokens: np.ndarray) -> RoundedTokens:
    count = len(tokens)
    return RoundedTokens(
        np.empty(tokens.shape, np.uint8), np.empty(count, np.float32), np.empty(count, np.int32)
    )


@inlined
def _round_into(result: RoundedTokens, token: int, values: np.ndarray) -> None:
    above = below = spread(0)
    for at in range(0, len(values), LANES):
        above = larger(above, load(values, at))
        below = larger(below, 0 - load(values, at))
    # One level is spare, so that zero can lie on a level.
    step = max((largest(above) + largest(below)) / np.float32(254), np.float32(1e-30))
    inverse = np.float32(1) / step
    zero = np.ceil(largest(below) * inverse)
    levels = result.levels[token]
    for at in range(len(values)):
        levels[at] = np.int32(values[at] * inverse + (zero + np.float32(0.5)))
    result.steps[token] = step
    result.zeros[token] = zero


@compiled
def rounded(tokens: np.ndarray) -> RoundedTokens:
    """Float32 tokens (tokens, width), as they are."""
    result = _empty(tokens)
    for token in range(len(tokens)):
        _round_into(result, token, tokens[token])
    return result


@compiled_sums
def _mean_and_scale(values: np.ndarray) -> tuple[np.float32, np.float32]:
    """Summed in float64, so that the processor's order of summing does not show."""
    total = squares = 0.0
    for at in range(len(values)):
        value = np.float64(values[at])
        total += value
        squares += value * value
    mean = total / len(values)
    return np.float32(mean), np.float32(1 / math.sqrt(squares / len(values) - mean * mean + EPSILON))


@compiled
def layer_norm(tokens: np.ndarray, gain: np.ndarray, bias: np.ndarray) -> RoundedTokens:
    """Each token standardised, times `gain`, plus `bias`."""
    result = _empty(tokens)
    values = np.empty(tokens.shape[1], np.float32)
    for token in range(len(tokens)):
        row = tokens[token]
        mean, scale = _mean_and_scale(row)
        for at in range(0, len(values), LANES):
            store(values, at, fma((load(row, at) - mean) * scale, load(gain, at), load(bias, at)))
        _round_into(result, token, values)
    return result


@compiled
def gelu(tokens: np.ndarray) -> RoundedTokens:
    """The activation function."""
    result = _empty(tokens)
    values = np.empty(tokens.shape[1], np.float32)
    for token in range(len(tokens)):
        row = tokens[token]
        for at in range(0, len(values), LANES):
            x = load(row, at)
            t = x * fma(x * x, _GELU_CUBIC, _GELU_LINEAR)
            small = exp2(0 - larger(t, 0 - t))
            store(values, at, x * where_greater(x, 0, spread(1), small) / (1 + small))
        _round_into(result, token, values)
    return result
