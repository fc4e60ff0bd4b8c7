"""What ten times the pool, or ten times the test set, costs the paper's recipe on the rehearsal."""

import time
from collections.abc import Callable

import numpy as np

from benchmarks import rehearsal
from benchmarks.paper_sets import DATA
from tagsvm.data.collection.concepts import read_concepts
from tagsvm.data.official.datasets import OFFICIAL
from tagsvm.data.official.features import read_features
from tagsvm.data.official.readers import read_images
from tagsvm.method.recipe.catalogue import RECIPES
from tagsvm.method.recipe.interface import Pool, PoolFeature


def _compare(what: str, rows: np.ndarray, work: Callable[[np.ndarray], object]) -> None:
    seconds = []
    for part in (rows[::10], rows[::10], rows):  # the first run compiles
        start = time.perf_counter()
        work(part)
        seconds.append(time.perf_counter() - start)
    _, small, large = seconds
    print(
        f"{what}, a tenth and all of {len(rows):,}: {small:.2f} and {large:.2f} s, {large / small:.1f} times"
    )


def main() -> None:
    rehearsal.enter()
    images = read_images(DATA, "mirflickr")
    values = np.concatenate([block for _, block in read_features(DATA, "mirflickr", len(images.ids))[0]])
    concepts = read_concepts(OFFICIAL["mirflickr"].terms)

    def train(rows: np.ndarray) -> object:
        return RECIPES["paper"](Pool(images.tags.take(rows), {"edges": PoolFeature(values)}, rows), concepts)

    pool = np.flatnonzero(~images.is_test)
    _compare("Pool, from tags to models", pool, train)
    trained = train(pool[::10])
    _compare("Test set, scores", np.arange(100_000), lambda rows: trained.scores({"edges": values[rows]}))


if __name__ == "__main__":
    main()
