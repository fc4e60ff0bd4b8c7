"""The refined recipe beside its baselines: the table of docs/recipe.md.

Needs the sample collections under TAGSVM_TEST_DATA. Features are computed once, and then come from the cache.
"""

import argparse
import csv
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from tagsvm.data.collection.concepts import read_concepts
from tagsvm.data.collection.images import read_images
from tagsvm.data.official.datasets import OFFICIAL
from tagsvm.method.evaluation import average_precision
from tagsvm.method.matching import MIN_MATCHES, Keywords
from tagsvm.method.recipe.catalogue import RECIPES
from tagsvm.method.recipe.interface import Concepts, NotApplicable, Pool, Trained
from tagsvm.method.seeds import generator
from tagsvm.tool.arguments import thread_count
from tagsvm.tool.features import training_features
from tagsvm.tool.lexicons import read_lexicons
from tagsvm.tool.pool import TaggedPhotos

COLUMNS = {  # the collection and its features
    "3k, siglip2": ("mirflickr-3k", "siglip2"),
    "10k, siglip2": ("mirflickr-10k", "siglip2"),
    "10k, dinov2": ("mirflickr-10k", "dinov2"),
    "10k, colour and edge": ("mirflickr-10k", "colour_histogram,edge_histogram,colour_moments"),
    "NUS, siglip2": ("nuswide-1k", "siglip2"),
    "NUS, built-in": ("nuswide-1k", "built-in"),
}
FOLDS = 3

Recipe = Callable[[Pool, Concepts], Trained]


def paper(pool: Pool, concepts: Concepts) -> Trained:
    wordnet, brown = read_lexicons()
    return RECIPES["paper"](
        pool, concepts, n=len(pool) // 10, corpus=brown, synonyms=wordnet.concept_synonyms
    )


def without_text(pool: Pool, concepts: Concepts) -> Trained:
    features = {name: replace(one, embed_text=None) for name, one in pool.features.items()}
    if features.keys() == {name for name, one in pool.features.items() if not one.embed_text}:
        raise NotApplicable("No feature has a text side.")
    return RECIPES["refined"](replace(pool, features=features), concepts)


def nonsense(pool: Pool, concepts: Concepts) -> Trained:
    """Every tag and term becomes a word that means nothing, as a pet's name does to the text side."""
    if not any(one.embed_text for one in pool.features.values()):
        raise NotApplicable("No feature has a text side.")

    def garbled(words):
        return [
            "".join(generator(0, key).choice(list("bdgklmnprtvzaeiou"), 8))
            for key in pool.keywords.keys(words)
        ]

    renamed = {name: garbled(terms) for name, terms in concepts.items()}
    return RECIPES["refined"](replace(pool, tags=pool.tags.rename(garbled)), renamed)


ROWS: dict[str, Recipe] = {
    RECIPES["paper"].label: paper,
    **{
        RECIPES[name].label: RECIPES[name]
        for name in ("logistic", "neighbour_voting", "zero_shot", "refined")
    },
    "The same without the text": without_text,
    "The same with nonsense for tags": nonsense,
    RECIPES["ceiling"].label: RECIPES["ceiling"],
}


class Sample:
    """A collection's photos, all in one pool, from which each split takes its own."""

    def __init__(self, folder: Path, features: str) -> None:
        photos = TaggedPhotos(folder, reviewed=False)
        threads = thread_count(None)
        loaded = training_features(folder, features, False, photos.ids, threads)
        self.folder = folder
        self.train = photos.pool_rows
        labels = read_images(folder).labels
        if (folder / "concepts.yaml").exists():
            self.concepts = read_concepts(folder / "concepts.yaml")
        else:
            self.concepts = _frequent_concepts(photos.keywords, labels.vocabulary)
        self.truth = {name: labels.holding([name]) for name in self.concepts}
        pool = photos.pool(loaded, 0, threads)
        as_numbers = {name: 1.0 * mask for name, mask in self.truth.items()}
        self.pool = Pool(photos.tags, pool.features, np.arange(len(photos.ids)), 0, threads, as_numbers)

    def splits(self, cross_validate: bool) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The rows to learn from and those to score. A collection's own folds replace its test rows."""
        with (self.folder / "images.csv").open(encoding="utf-8") as table:
            folds = np.array([row.get("fold") for row in csv.DictReader(table)])
        if cross_validate:
            for held in np.array_split(generator(0, "folds").permutation(self.train), FOLDS):
                yield np.setdiff1d(self.train, held), held
        elif folds[0] is None:
            yield self.train, np.setdiff1d(self.pool.rows, self.train)
        else:
            yield from (
                (np.flatnonzero(folds != one), np.flatnonzero(folds == one)) for one in sorted(set(folds))
            )

    def precisions(self, recipe: Recipe, cross_validate: bool = False) -> np.ndarray:
        """Each concept's AP, over the scores of all splits together."""
        scored = []
        scores = []
        for learnt, held in self.splits(cross_validate):
            trained = recipe(self.pool.take(learnt), self.concepts)
            scores.append(trained.scores({name: self.pool.values(name, held) for name in trained.parts}))
            scored.extend(held)
        truth = (mask[scored] for mask in self.truth.values())
        return np.array(list(map(average_precision, truth, np.hstack(scores))))


def _frequent_concepts(keywords: Keywords, labels: list[str]) -> dict[str, list[str]]:
    """Those of NUS-WIDE whose name is a tag often enough."""
    concepts = read_concepts(OFFICIAL["nuswide"].terms).items()
    return {
        c: terms for c, terms in concepts if keywords.holding(terms[:1]).sum() >= MIN_MATCHES and c in labels
    }


def cell(sample: Sample, recipe: Recipe, cross_validate: bool) -> str:
    try:
        return f"{np.nanmean(sample.precisions(recipe, cross_validate)):.3f}"
    except NotApplicable:
        return ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cross-validate", action="store_true", help="use the train rows alone")
    cross_validate = parser.parse_args().cross_validate
    if not (data := os.environ.get("TAGSVM_TEST_DATA")):
        print("Skipped: TAGSVM_TEST_DATA does not name the folder of real sample data.")
        return
    samples = [Sample(Path(data, name), features) for name, features in COLUMNS.values()]
    print("| MAP |", " | ".join(COLUMNS), "|\n|---" + "|--:" * len(COLUMNS) + "|")
    for label, recipe in ROWS.items():
        print(
            f"| {label} |", " | ".join(cell(one, recipe, cross_validate) for one in samples), "|", flush=True
        )


if __name__ == "__main__":
    main()
