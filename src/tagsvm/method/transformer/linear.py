"""A linear layer whose weights are rounded to bytes, each output's by their own range."""

from typing import NamedTuple

import numpy as np

from tagsvm.method.svm.compiling import compiled
from tagsvm.method.svm.lanes import LANES, aligned
from tagsvm.method.transformer.products import count_nonzero, multiply_dense, multiply_sparse
from tagsvm.method.transformer.tokens import RoundedTokens

SPARSE_SHARE = 0.3  # of quads that are not zero; below it, skipping the others is faster


class Linear(NamedTuple):
    """`weight @ token + bias`. The numbers of inputs and outputs are multiples of 64."""

    panels: np.ndarray  # (outputs / LANES, inputs / 4, LANES) int32, each four signed bytes
    steps: np.ndarray  # (outputs,) the weight that a byte of 1 stands for
    totals: np.ndarray  # (outputs,) the sum of the bytes
    bias: np.ndarray

    @classmethod
    def of(cls, weight: np.ndarray, bias: np.ndarray) -> "Linear":
        """From float32 weights (outputs, inputs)."""
        outputs, inputs = weight.shape
        panels = aligned((outputs // LANES, inputs // 4, LANES), np.int32)
        steps, totals = _round_weights(weight, panels)
        return cls(panels, steps, totals, bias)

    def apply(self, tokens: RoundedTokens, add_to: np.ndarray | None = None) -> np.ndarray:
        """(tokens, outputs): a new array, or `add_to` with the result added."""
        quads = tokens.levels.view(np.int32)
        out = aligned((len(quads), len(self.bias))) if add_to is None else add_to
        is_sparse = count_nonzero(quads, tokens.zeros) < SPARSE_SHARE * quads.size
        (multiply_sparse if is_sparse else multiply_dense)(quads, tokens, self, out, add_to is not None)
        return out


@compiled
def _round_weights(weight: np.ndarray, panels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Without VNNI, two neighbouring products are added in 16 bits, and clipped without a word.

    So neighbours of one sign are kept to 128 together: 255 × 128 fits. That costs half a bit.
    """
    outputs, inputs = weight.shape
    steps = np.empty(outputs, np.float32)
    totals = np.empty(outputs, np.int32)
    levels = np.empty(inputs, np.int8)
    quads = levels.view(np.int32)
    for output in range(outputs):
        row = weight[output]
        # Sizes compare as their bits do, and only the maximum of integers is vectorised.
        peak = np.int32(0)
        for pair in range(inputs // 2):
            size = max(abs(row[2 * pair] + row[2 * pair + 1]), abs(row[2 * pair]), abs(row[2 * pair + 1]))
            peak = max(peak, np.float32(size).view(np.int32))
        step = max(np.int32(peak).view(np.float32) / np.float32(127), np.float32(1e-30))
        inverse = np.float32(1) / step
        total = np.int32(0)
        for column in range(inputs):
            level = np.int32(np.rint(row[column] * inverse))
            levels[column] = level
            total += level
        steps[output] = step
        totals[output] = total
        panel = panels[output // LANES]
        for quad in range(len(quads)):
            panel[quad, output % LANES] = quads[quad]
    return steps, totals
