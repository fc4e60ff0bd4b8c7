"""Decision values of many models on many images, with each kernel value computed once.

A model's terms are added in float64, in the order of its support vectors in the pool. So its scores are
the same to the last bit whatever the other models, the other images and the number of threads.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tagsvm.errors import InputError
from tagsvm.method.svm import blocks
from tagsvm.method.svm.compiling import compiled
from tagsvm.method.svm.kernels import Kernel, check_finite
from tagsvm.method.svm.lanes import LANES, aligned, fma, item, load, round_up, store, widen
from tagsvm.method.svm.threads import run_all
from tagsvm.method.svm.training import Model

BLOCK = 512  # support vectors whose kernel values against one tile stay in the second-level cache
PANEL = 8  # blocks that stay in the last-level cache while a task's tiles pass them
IMAGES = 1024  # in one task


class _Terms(NamedTuple):
    """The sparse coefficients. Those of block b and model m lie at `starts[b, m]:starts[b, m + 1]`."""

    starts: np.ndarray
    offsets: np.ndarray  # of the term's values within its block
    coef: np.ndarray


@compiled
def _add_terms(
    starts: np.ndarray, offsets: np.ndarray, coef: np.ndarray, values: np.ndarray, sums: np.ndarray
) -> None:
    """Add one block's terms to `sums` (models, LANES)."""
    for model in range(len(sums)):
        if starts[model] < starts[model + 1]:
            total = load(sums, model * LANES)
            for term in range(starts[model], starts[model + 1]):
                total = fma(widen(load(values, item(offsets, term))), item(coef, term), total)
            store(sums, model * LANES, total)


def _sparse_terms(models: Sequence[Model]) -> tuple[np.ndarray, _Terms]:
    """The pool rows that any model uses, and the terms over them."""
    used, position = np.unique(np.concatenate([model.support for model in models]), return_inverse=True)
    owner = np.repeat(np.arange(len(models)), [len(model.support) for model in models])
    block, within = np.divmod(position, BLOCK)
    keys = (block * len(models) + owner) * BLOCK + within
    order = np.argsort(keys, kind="stable")
    cells = np.arange(0, len(used), BLOCK)[:, None] // BLOCK * len(models) + np.arange(len(models) + 1)
    coef = np.concatenate([model.coef for model in models], dtype=np.float64)
    offsets = (within[order] * LANES).astype(np.int32)
    return used.astype(np.intp), _Terms(np.searchsorted(keys[order], cells * BLOCK), offsets, coef[order])


def _dense_terms(models: Sequence[Model], width: int) -> _Terms:
    """Linear models as one block, whose values are the features themselves."""
    weights = [np.zeros(width) if model.weights is None else model.weights for model in models]
    offsets = np.tile(np.arange(width, dtype=np.int32) * LANES, len(models))
    return _Terms(
        np.arange(len(models) + 1)[None] * width, offsets, np.concatenate(weights, dtype=np.float64)
    )


def _check_width(expected: int, x: np.ndarray) -> None:
    if x.shape[1] != expected:
        raise InputError(
            f"The model was trained on {expected} values per image, but these features have {x.shape[1]}. "
            "Score the feature that it was trained on."
        )


def score(
    models: Sequence[Model],
    kernel: Kernel,
    pool: np.ndarray,
    x: np.ndarray,
    threads: int = 1,
    out: np.ndarray | None = None,
) -> np.ndarray:
    """The float32 decision values (len(models), len(x)) on raw features, added to `out` if it is given.

    Each model's `support` indexes the raw features `pool`, which linear models do not read.
    """
    scores = np.zeros((len(models), len(x)), np.float32) if out is None else out
    if not len(models):
        return scores
    supports: list[np.ndarray] = []
    if kernel.kind == "linear":
        for model in models:
            if model.weights is not None:
                _check_width(len(model.weights), x)
        terms = _dense_terms(models, x.shape[1])
    else:
        used, terms = _sparse_terms(models)
        for at in range(0, len(used), BLOCK):
            _check_width(pool.shape[1], x)
            supports.append(blocks.padded(kernel.prepare(pool[used[at : at + BLOCK]]), blocks.GROUP))
    fill = blocks.chi2_block if kernel.kind == "chi2" else blocks.rbf_block
    bias = np.array([model.bias for model in models])[:, None]
    images = min(IMAGES, round_up(len(x) // threads + 1, LANES))

    def score_images(first: int) -> None:
        features = np.asarray(x[first : first + images])
        check_finite(features, "images to score", first)
        tiles = blocks.as_tiles(kernel.prepare(features))
        sums, values = aligned((len(tiles), len(models), LANES), np.float64), aligned((BLOCK, LANES))
        sums[:] = bias
        if kernel.kind == "linear":
            for tile, tile_sums in zip(tiles, sums, strict=True):
                _add_terms(terms.starts[0], terms.offsets, terms.coef, tile, tile_sums)
        for panel in range(0, len(supports), PANEL):
            for tile, tile_sums in zip(tiles, sums, strict=True):
                for block, rows in enumerate(supports[panel : panel + PANEL], panel):
                    fill(rows, tile, values, 0, LANES)
                    _add_terms(terms.starts[block], terms.offsets, terms.coef, values, tile_sums)
        target = scores[:, first : first + images]
        by_model = sums.transpose(1, 0, 2).astype(np.float32, order="C").reshape(len(models), -1)
        target += by_model[:, : target.shape[1]]

    run_all(score_images, range(0, len(x), images), threads)
    return scores
