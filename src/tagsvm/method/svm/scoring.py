"""Decision values of many models on many images, with each kernel value computed once.

A model's terms are added in float64, in the order of its support vectors in the pool. So its scores are
the same to the last bit whatever the other models, the other images and the number of threads.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tagsvm.errors import InputError
from tagsvm.method.svm import blocks
from tagsvm.method.svm.compiling import compiled, inlined
from tagsvm.method.svm.kernels import Kernel, check_finite
from tagsvm.method.svm.lanes import (
    HALF,
    LANES,
    LINE,
    aligned,
    fma,
    item,
    keep_rolled,
    load_half,
    prefetch,
    round_up,
    store,
    widen,
)
from tagsvm.method.svm.threads import run_all
from tagsvm.method.svm.training import Model

BLOCK = 2048  # support vectors whose kernel values against one tile stay in the second-level cache
PANEL = 2  # blocks that stay in the last-level cache while a task's tiles pass them
IMAGES = 1024  # in one task
# Neighbouring models go through their support vectors together, as those of one training set share most.
TEAM = 3
_TeamSums = tuple[np.ndarray, np.ndarray, np.ndarray]


class _Terms(NamedTuple):
    """The sparse coefficients. Those of block b and team t lie at `starts[b, t]:starts[b, t + 1]`."""

    starts: np.ndarray
    offsets: np.ndarray  # of the term's values within its block
    coef: np.ndarray  # (terms, TEAM); 0 for a model that lacks the support vector


@inlined
def _load_team(sums: np.ndarray, at: int) -> _TeamSums:
    return load_half(sums, at), load_half(sums, at + LANES), load_half(sums, at + 2 * LANES)


@inlined
def _store_team(sums: np.ndarray, at: int, team: _TeamSums) -> None:
    store(sums, at, team[0])
    store(sums, at + LANES, team[1])
    store(sums, at + 2 * LANES, team[2])


@inlined
def _plus_term(team: _TeamSums, values: np.ndarray, coef: np.ndarray, at: int) -> _TeamSums:
    return (
        fma(values, item(coef, at), team[0]),
        fma(values, item(coef, at + 1), team[1]),
        fma(values, item(coef, at + 2), team[2]),
    )


@compiled
def _add_terms(
    starts: np.ndarray, offsets: np.ndarray, coef: np.ndarray, values: np.ndarray, sums: np.ndarray
) -> None:
    """Add one block's terms to `sums` (models in whole teams, LANES)."""
    for team in range(len(starts) - 1):
        at = team * TEAM * LANES
        for line in range(0, TEAM * LANES, LINE // 2):
            prefetch(sums, at + 2 * TEAM * LANES + line)
        # In halves, since the sums and a whole vector of values would not fit the registers.
        left, right = _load_team(sums, at), _load_team(sums, at + HALF)
        for term in range(starts[team], starts[team + 1]):
            prefetch(coef, (term + 64) * TEAM)
            prefetch(offsets, term + 128)
            offset = item(offsets, term)
            left = _plus_term(left, widen(load_half(values, offset)), coef, term * TEAM)
            keep_rolled()
            right = _plus_term(right, widen(load_half(values, offset + HALF)), coef, term * TEAM)
        _store_team(sums, at, left)
        _store_team(sums, at + HALF, right)


def _sparse_terms(models: Sequence[Model], teams: int) -> tuple[np.ndarray, _Terms]:
    """The pool rows that any model uses, and the terms over them."""
    supports = np.concatenate([model.support for model in models]).astype(np.intp)
    is_used = np.bincount(supports) > 0
    block, within = np.divmod(np.cumsum(is_used)[supports] - 1, BLOCK)
    owner = np.repeat(np.arange(len(models)), [len(model.support) for model in models])
    keys, term = np.unique((block * teams + owner // TEAM) * BLOCK + within, return_inverse=True)
    given = np.concatenate([model.coef for model in models])
    coef = np.bincount(term * TEAM + owner % TEAM, given, len(keys) * TEAM)
    used = np.flatnonzero(is_used)
    cells = np.arange(-(-len(used) // BLOCK))[:, None] * teams + np.arange(teams + 1)
    offsets = (keys % BLOCK * LANES).astype(np.int32)
    return used, _Terms(np.searchsorted(keys, cells * BLOCK), offsets, coef.reshape(-1, TEAM))


def _dense_terms(models: Sequence[Model], teams: int, width: int) -> _Terms:
    """Linear models as one block, whose values are the features themselves."""
    weights = np.zeros((teams * TEAM, width))
    for row, model in zip(weights, models, strict=False):
        if model.weights is not None:
            row[:] = model.weights
    coef = np.ascontiguousarray(weights.reshape(teams, TEAM, width).transpose(0, 2, 1)).reshape(-1, TEAM)
    offsets = np.tile(np.arange(width, dtype=np.int32) * LANES, teams)
    return _Terms(np.arange(teams + 1)[None] * width, offsets, coef)


@compiled
def _add_scores(sums: np.ndarray, scores: np.ndarray, first: int) -> None:
    """Add `sums` (tiles, models, LANES), rounded to float32, to the columns of `scores` from `first` on."""
    for model in range(len(scores)):
        for tile in range(len(sums)):
            target = scores[model, first + tile * LANES :]
            for lane in range(min(LANES, len(target))):
                target[lane] += np.float32(sums[tile, model, lane])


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
    if scores.shape != (len(models), len(x)):
        raise ValueError(f"`out` has the shape {scores.shape}, not {len(models), len(x)}.")
    if not len(models):
        return scores
    teams = -(-len(models) // TEAM)
    supports: list[np.ndarray] = []
    if kernel.kind == "linear":
        for model in models:
            if model.weights is not None:
                _check_width(len(model.weights), x)
        terms = _dense_terms(models, teams, x.shape[1])
    else:
        used, terms = _sparse_terms(models, teams)
        for at in range(0, len(used), BLOCK):
            _check_width(pool.shape[1], x)
            supports.append(blocks.padded(kernel.prepare(pool[used[at : at + BLOCK]]), blocks.GROUP))
    fill = blocks.chi2_block if kernel.kind == "chi2" else blocks.rbf_block
    bias = np.resize([model.bias for model in models], (teams * TEAM, 1))
    images = min(IMAGES, round_up(len(x) // threads + 1, LANES))

    def score_images(first: int) -> None:
        features = np.asarray(x[first : first + images])
        check_finite(features, "images to score", first)
        tiles = blocks.as_tiles(kernel.prepare(features))
        sums, values = aligned((len(tiles), len(bias), LANES), np.float64), aligned((BLOCK, LANES))
        sums[:] = bias
        if kernel.kind == "linear":
            for tile, tile_sums in zip(tiles, sums, strict=True):
                _add_terms(terms.starts[0], terms.offsets, terms.coef, tile, tile_sums)
        for panel in range(0, len(supports), PANEL):
            for tile, tile_sums in zip(tiles, sums, strict=True):
                for block, rows in enumerate(supports[panel : panel + PANEL], panel):
                    fill(rows, tile, values, 0, LANES)
                    _add_terms(terms.starts[block], terms.offsets, terms.coef, values, tile_sums)
        _add_scores(sums, scores, first)

    run_all(score_images, range(0, len(x), images), threads)
    return scores
