"""The refined recipe beside its baselines, and what each of its steps adds: the tables of docs/recipe.md.

Needs the sample collections under TAGSVM_TEST_DATA, and WordNet and Brown.
"""

import argparse
import os
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import as_file, files
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression

from tagsvm.data.collection.concepts import read_concepts
from tagsvm.data.collection.features import load_features
from tagsvm.data.collection.images import read_images
from tagsvm.data.collection.layout import DEFAULT_FEATURES
from tagsvm.errors import InputError
from tagsvm.method.evaluation import average_precision
from tagsvm.method.matching import MIN_MATCHES, named, tag_matches
from tagsvm.method.probability import calibrate, sample_stream
from tagsvm.method.recipe.fusion import fuse
from tagsvm.method.recipe.pixels import PoolPixels
from tagsvm.method.recipe.refined import LANDMARKS, train_refined
from tagsvm.method.recipe.ridge import usual_strength
from tagsvm.method.recipe.targets import standardised, tag_scores, without_keenness
from tagsvm.method.relevance import TagScorer, concept_words
from tagsvm.method.selection import SELECTIONS
from tagsvm.method.svm.kernels import kernel_matrix, pool_kernel
from tagsvm.method.text import stem_words
from tagsvm.method.weights import METHODS
from tagsvm.method.wordsets import WordSets
from tagsvm.tool import paper

COLOUR_AND_EDGE = ["colour_histogram", "edge_histogram", "colour_moments"]
COLUMNS = {  # the collection, its features, and the paper's N
    "dinov2": ("mirflickr-10k", ["dinov2"], 500),
    "colour and edge": ("mirflickr-10k", COLOUR_AND_EDGE, 500),
    "all four": ("mirflickr-10k", ["dinov2", *COLOUR_AND_EDGE], 500),
    "nuswide-1k": ("nuswide-1k", list(DEFAULT_FEATURES), 200),
}
STRENGTHS = (0.3, 1, 3, 10)
FOLDS = 4

# A row's name, and its scores (concepts, photos). Of several with one name, the best MAP counts.
Results = Iterator[tuple[str, np.ndarray]]


@dataclass
class Split:
    """A pool, and the features of the photos to rank. Only the ceiling reads `truth`."""

    tags: WordSets
    concepts: list[list[str]]
    pool: list[np.ndarray]
    ranked: list[np.ndarray]
    kinds: list[str]
    truth: np.ndarray
    n: int

    @property
    def rows(self):
        return np.arange(len(self.tags))

    @property
    def matches(self):
        return np.array([tag_matches(self.tags, terms)[0] for terms in self.concepts])

    def calibrated(self, scores, terms):
        return calibrate(scores, tag_matches(self.tags, terms)[0], sample_stream(0, terms[0]))


def papers_cells(split: Split) -> Results:
    """As in the study, a concept that cannot be trained gets a constant ranking."""
    cells = [paper.Cell(split.n, *cell) for cell in product(SELECTIONS, METHODS, ("linear", "nonlinear"))]
    scores = np.zeros((len(cells), len(split.concepts), len(split.ranked[0])))
    for concept, terms in enumerate(split.concepts):
        try:
            pool = split.calibrated(paper.relevance(split.tags, terms), terms)
        except InputError:
            continue
        for number, cell in enumerate(cells):
            try:
                parts = cell.fit(
                    cell.choose(pool, 0), split.pool, np.ones(len(split.tags), bool), split.kinds
                )
            except InputError:
                continue
            scores[number, concept] = fuse(parts, split.ranked)[0]
    return (("The paper's, best of 18 cells", one) for one in scores)


def linear_baselines(split: Split) -> Results:
    scales = [np.sqrt(values.var(axis=0).sum() * len(split.pool)) for values in split.pool]
    pool, ranked = (
        np.hstack([values / scale for values, scale in zip(side, scales, strict=True)])
        for side in (split.pool, split.ranked)
    )
    learners = {"Logistic regression on the name": lambda: LogisticRegression(max_iter=1000)}
    if find_spec("cleanlab"):
        from cleanlab.classification import CleanLearning

        learners["The same within cleanlab"] = lambda: CleanLearning(
            LogisticRegression(max_iter=1000), seed=0, find_label_issues_kwargs={"n_jobs": 1}
        )
    for name, learner in learners.items():
        fits = (learner().fit(pool, matches.astype(int)) for matches in split.matches)
        yield name, np.array([fit.predict_proba(ranked)[:, 1] for fit in fits])


def exact_ridge(split: Split) -> Results:
    kernels = [pool_kernel(kind, x, split.rows) for kind, x in zip(split.kinds, split.pool, strict=True)]
    among, across = (
        sum(map(kernel_matrix, kernels, side, split.pool)) / len(kernels)
        for side in (split.pool, split.ranked)
    )
    scorer = TagScorer(split.tags, split.tags)
    posterior = [
        split.calibrated(scorer.scores(concept_words(terms, (), split.tags), "cr"), terms).probability
        for terms in split.concepts
    ]
    targets = np.vstack([posterior, split.truth]).T.astype(np.float32)
    for strength in STRENGTHS:
        fit = KernelRidge(strength, kernel="precomputed").fit(among, targets - targets.mean(axis=0))
        from_tags, from_labels = np.split(fit.predict(across).T, 2)
        yield "Kernel ridge on the tag posterior, best of 4", from_tags
        yield "Ceiling: the same on the true labels", from_labels


def refined_steps(split: Split) -> Results:
    """Each row adds a step to the one before."""
    pixels, scorer = PoolPixels(split.pool, split.rows, split.kinds), TagScorer(split.tags, split.tags)
    blended = [tag_scores(scorer, split.tags, terms) for terms in split.concepts]
    targets = np.array([without_keenness(split.tags, scores) for scores in blended]).T
    equal, usual = np.full(len(split.pool), 1 / len(split.pool)), usual_strength(len(split.tags))

    def scores(fit, weights=equal):
        return fuse(pixels.parts(fit, weights), split.ranked)

    ridge = pixels.ridge(np.vstack([split.matches, blended, targets.T]).T, equal, LANDMARKS)
    names = ("Ridge over landmarks on the name", "+ relevance from the pool's tags", "+ keenness taken out")
    yield from zip(names, np.split(scores(ridge.fit(usual)), 3), strict=True)
    yield "+ a strength for each concept", np.split(scores(ridge.fit_adapted()), 3)[-1]
    weights = pixels.feature_weights(targets)
    yield "+ feature weights", scores(pixels.ridge(targets, weights, LANDMARKS).fit_adapted(), weights)
    whole = train_refined(split.tags, split.concepts, split.pool, split.rows, split.kinds)
    yield "+ lookalike tags: the refined recipe", fuse(whole.parts, split.ranked)


def concepts_of(folder: Path, pool: WordSets, labels: WordSets) -> dict[str, list[str]]:
    """The collection's own concepts, or else those of NUS-WIDE whose name is a tag often enough."""
    if (folder / "concepts.yaml").exists():
        return read_concepts(folder / "concepts.yaml")
    with as_file(files("tagsvm.data.official") / "terms/nuswide.yaml") as path:
        concepts = read_concepts(path).items()
    return {
        c: terms for c, terms in concepts if named(pool, terms).sum() >= MIN_MATCHES and c in labels.position
    }


def measure(folder: Path, names: list[str], n: int, recipes: list, cross_validate: bool) -> dict[str, float]:
    """Each row's MAP, on the test rows or on held-out parts of the train rows."""
    images = read_images(folder)
    tags, train = images.tags.rename(stem_words), np.flatnonzero(~images.is_test)
    features = [feature.values for feature in load_features(folder, names, images.ids).values()]
    kinds = [DEFAULT_FEATURES.get(name, "rbf") for name in names]
    fold = np.random.default_rng(0).permutation(len(train)) % FOLDS
    held_out = (
        [train[fold == k] for k in range(FOLDS)] if cross_validate else [np.flatnonzero(images.is_test)]
    )
    evaluated = np.concatenate(held_out)
    concepts = concepts_of(folder, tags.take(train), images.labels.take(evaluated))
    truth = np.array([images.labels.holding([concept]) for concept in concepts])
    results = []
    for ranked in held_out:
        pool = np.setdiff1d(train, ranked)
        sides = ([values[rows] for values in features] for rows in (pool, ranked))
        split = Split(tags.take(pool), list(concepts.values()), *sides, kinds, truth[:, pool], n)
        results.append([result for recipe in recipes for result in recipe(split)])
    best = {"Concepts": len(concepts), "Random order": truth[:, evaluated].mean()}
    for by_fold in zip(*results, strict=True):
        # Each fold's detector has its own scale, which must not decide the joint ranking.
        scores = np.hstack([[standardised(one) for one in scores] for _, scores in by_fold])
        name, value = by_fold[0][0], np.mean(list(map(average_precision, truth[:, evaluated], scores)))
        best[name] = max(best.get(name, 0), value)
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--cross-validate", action="store_true", help="the refined recipe's steps, on the train rows alone"
    )
    cross_validate = parser.parse_args().cross_validate
    if not (data := os.environ.get("TAGSVM_TEST_DATA")):
        print("Skipped: TAGSVM_TEST_DATA does not name the folder of real sample data.")
        return
    if not cross_validate and not find_spec("cleanlab"):
        print("cleanlab is not installed, so its row is left out.")
    recipes = (
        [refined_steps] if cross_validate else [papers_cells, linear_baselines, exact_ridge, refined_steps]
    )
    columns = [measure(Path(data, name), *rest, recipes, cross_validate) for name, *rest in COLUMNS.values()]
    print("| MAP |", " | ".join(COLUMNS), "|\n|---" + "|--:" * len(COLUMNS) + "|")
    for row in columns[0]:
        print(
            f"| {row} |", " | ".join(f"{one[row]:.{0 if row == 'Concepts' else 3}f}" for one in columns), "|"
        )


if __name__ == "__main__":
    main()
