"""The paper's training sets on the rehearsal, made in memory with the method's own functions."""

from collections import defaultdict
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tagsvm.data.collection.concepts import read_concepts
from tagsvm.data.corpus import read_brown
from tagsvm.data.lexicon import WordNet
from tagsvm.data.official.datasets import OFFICIAL
from tagsvm.data.official.features import read_features
from tagsvm.data.official.inputs import lexicon_zip_or_folder
from tagsvm.data.official.readers import read_images
from tagsvm.method.matching import tag_matches
from tagsvm.method.probability import calibrate, sample_stream
from tagsvm.method.recipe.paper import Q_NEG, Q_POS, SIMILARITY
from tagsvm.method.relevance import TagScorer, concept_words
from tagsvm.method.selection import SELECTIONS, pool_order
from tagsvm.method.svm.kernels import Kernel, pool_kernel
from tagsvm.method.text import stem_words
from tagsvm.method.training_set import choose_training_set
from tagsvm.method.weights import WEIGHTINGS, sample_costs
from tagsvm.study.settings.model import Settings

DATA = Path("data")  # as `rehearsal.enter` leaves it


class PaperSet(NamedTuple):
    """A training set with the costs of the three methods, and the concept's true labels on the test rows."""

    selection: str
    rows: np.ndarray
    positive: np.ndarray
    costs: np.ndarray
    truth: np.ndarray


class PaperData(NamedTuple):
    features: dict[str, np.ndarray]
    kernels: dict[str, Kernel]  # each feature's non-linear one
    test_rows: np.ndarray
    sets: dict[int, list[PaperSet]]  # by N


def load(dataset: str) -> PaperData:
    """One data set, with the default settings and the first seed."""
    settings, images = Settings().dataset(dataset), read_images(DATA, dataset)
    pool_rows, test_rows = np.flatnonzero(~images.is_test), np.flatnonzero(images.is_test)
    stems, order = images.tags.rename(stem_words).take(pool_rows), pool_order(0, len(pool_rows))
    wordnet = WordNet(lexicon_zip_or_folder(DATA, "wordnet"))
    scorer = TagScorer(stems, read_brown(lexicon_zip_or_folder(DATA, "brown")))
    sets = defaultdict(list)
    for concept, terms in read_concepts(OFFICIAL[dataset].terms).items():
        words = concept_words(terms, wordnet.concept_synonyms(terms), scorer.corpus, stems)
        scores, (matches, _) = scorer.scores(words, SIMILARITY), tag_matches(stems, terms)
        pool = calibrate(scores, matches, sample_stream(0, concept))
        truth = images.labels.holding([concept])[test_rows]
        for n, selection in product(settings.sizes, SELECTIONS):
            chosen = choose_training_set(pool, selection, n, order)
            weights = np.array([weigh(pool, chosen.rows) for weigh in WEIGHTINGS.values()])
            costs = sample_costs(weights, chosen.positive, Q_POS, Q_NEG)
            sets[n].append(PaperSet(selection, pool_rows[chosen.rows], chosen.positive, costs, truth))

    blocks = defaultdict(list)
    for name, block in read_features(DATA, dataset, len(images.is_test))[0]:
        blocks[name].append(block)
    features = {name: np.concatenate(blocks.pop(name)) for name in settings.features}
    kernels = {name: pool_kernel(kind, features[name], pool_rows) for name, kind in settings.features.items()}
    return PaperData(features, kernels, test_rows, sets)
