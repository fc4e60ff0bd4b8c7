"""What jobs ask of a scheduler. The rates are rounded up from the full-size rehearsal's logs."""

import math
from typing import NamedTuple

from tagsvm.method.svm.memory import training_bytes

INTERPRETER_MB = 400
MAX_THREADS = 8


class Cost(NamedTuple):
    """`seconds` are of one core."""

    seconds: float
    memory_mb: int
    threads: int = 1


class Size(NamedTuple):
    """A data set's size, as far as it is known before it is read."""

    pool: int
    test: int
    concepts: int
    dimensions: int  # of all features together
    features: int

    @property
    def images(self) -> int:
        return self.pool + self.test


LIGHT = Cost(10, INTERPRETER_MB)


def _cost(seconds: float, memory_bytes: float, parallel: bool = False) -> Cost:
    threads = min(MAX_THREADS, math.ceil(seconds / 40)) if parallel else 1
    return Cost(LIGHT.seconds + seconds, INTERPRETER_MB + math.ceil(memory_bytes / 2**20), max(1, threads))


def per_image(size: Size) -> Cost:
    """Reading or stemming the tags."""
    return _cost(size.images * 6e-5, size.images * 1000)


def per_value(size: Size) -> Cost:
    """Reading the features."""
    values = size.images * size.dimensions
    return _cost(values * 3e-7, values * 8)


def per_picture(size: Size) -> Cost:
    """Computing features from pictures, which may be large or go through a network."""
    return _cost(size.images * 0.1, 2**31 + size.images * size.dimensions * 8, parallel=True)


def per_score(size: Size, passes: int = 1) -> Cost:
    """Going through each concept's scores."""
    return _cost(size.images * size.concepts * passes * 3e-7, size.images * 700)


def training(size: Size, n: int, kernel: str) -> Cost:
    """One training set of each concept."""
    samples, width = min(2 * n, size.pool), size.dimensions // max(1, size.features)
    if kernel == "linear":
        seconds, kind = samples * size.dimensions * (width + 100) * 1e-9, "linear"
    else:
        seconds, kind = samples**2 * size.features * (width + 300) * 3e-11, "rbf"
    mapped = size.images * size.dimensions * 4
    return _cost(seconds * size.concepts, training_bytes(kind, samples, 2 * width) + mapped)


def evaluation(size: Size, n: int, kernel: str, selections: int) -> Cost:
    """Scoring the test images with all models of one kernel."""
    models = 3 * selections * size.concepts
    vectors = models if kernel == "linear" else min(size.pool, 2 * n * size.concepts)
    seconds = size.test * (vectors * size.dimensions * 3e-11 + models * 2e-8)
    terms = 0 if kernel == "linear" else models * min(2 * n, size.pool) * (16 * size.features + 80)
    return _cost(
        seconds, min(2**30, models * size.test * 4) + size.images * size.dimensions * 8 + terms, True
    )


def refined(size: Size) -> Cost:
    """The refined recipe for all concepts."""
    seconds = size.images * (size.dimensions * 5e-7 + size.concepts * 2e-6)
    return _cost(seconds, size.images * (size.dimensions * 6 + size.concepts * 24 + 1000), parallel=True)
