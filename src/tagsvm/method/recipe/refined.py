"""The refined recipe from end to end. docs/recipe.md gives the reason for each step."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tagsvm.method.flags import UNTRAINABLE, Flag
from tagsvm.method.matching import MIN_MATCHES
from tagsvm.method.recipe.interface import Concepts, Pool, Quality, Trained
from tagsvm.method.recipe.pixels import LANDMARKS, PoolPixels
from tagsvm.method.recipe.quality import held_out_auc, likely_threshold
from tagsvm.method.recipe.targets import (
    concept_matches,
    filled_in,
    soft_labels,
    spread,
    standardised,
    tag_scores,
    without_tag_count,
)
from tagsvm.method.recipe.words import TextScores, blend_weights, lift
from tagsvm.method.relevance import TagScorer
from tagsvm.method.wordsets import WordSets

FIRST_ROUND_LANDMARKS = 400
UNKNOWN_WEIGHT = 0.25  # of a photo without any keyword, at most
SOFT_SHARE = 0.8  # of the second round's targets, at most
TEXT_SHARE = 0.3  # of the text in the final score, beyond what the targets ask for


@dataclass(frozen=True)
class Learnt:
    """Detectors, and what they say of their own pool. The arrays' last axis is the pool."""

    trained: Trained
    held_out: np.ndarray
    """Each concept's score of each photo, from a last round without that photo, its burst and its copies."""
    matches: np.ndarray
    known: np.ndarray
    """Whether a photo had any keyword before the review, or has been reviewed for this concept."""
    groups: np.ndarray


class _Concept:
    """One concept's way through the two rounds. All scores are the pool's, and standardised."""

    def __init__(self, pool: Pool, terms: Sequence[str], keyworded: np.ndarray, groups: np.ndarray) -> None:
        self._pool = pool
        self._terms = terms
        self._rejected = pool.rejected_for(terms)
        # To decide on one keyword is not to say that the photo lacks all others.
        self.known = keyworded | pool.tagged(terms) | self._rejected
        self._groups = groups
        self.matches, self.flags = concept_matches(pool.keywords, terms)
        self.has_tags = UNTRAINABLE.isdisjoint(self.flags)
        if pool.has_text and not self.has_tags:
            self.has_tags = bool(self.matches.any() and not self.matches.all())
            self.flags = (Flag.FEW_TAGS if self.has_tags else Flag.TEXT_ONLY,)
        self._shots = len(np.unique(groups[self.matches]))
        # Until the tags have had their say:
        self._tag_weight = 0.0
        self._text_weight = float(pool.has_text)
        self._prior = 0.0
        self._auc = np.nan
        self._near_chance = False

    @property
    def _others(self) -> np.ndarray:
        """The photos that stand for the negatives: if there are enough, those with other keywords."""
        others = self.known & ~self.matches
        return others if others.sum() >= MIN_MATCHES else ~self.matches

    def first_targets(self, scorer: TagScorer) -> np.ndarray:
        """From the tags alone."""
        tags = self._pool.keywords.sets
        scores = tag_scores(scorer, tags, self._pool.keywords, self._terms)
        used = self._others | self.matches
        targets = np.empty(len(tags))
        targets[used] = without_tag_count(scores[used], np.diff(tags.matrix.indptr)[used])
        targets[~used] = targets[self._others].mean()
        targets[self._rejected & ~self.matches] = targets.min()
        return targets

    def second_targets(self, targets: np.ndarray, held_out: np.ndarray, text: np.ndarray) -> np.ndarray:
        """The first targets mixed with soft labels, less the part that the text already explains."""
        self._tag_weight = 1.0
        if self._pool.has_text:
            lifts = lift(held_out, self.matches), lift(text, self.matches)
            self._tag_weight, self._text_weight = blend_weights(*lifts, self._shots)
        blend = standardised(self._tag_weight * held_out + self._text_weight * text)
        # Measured now, since soft labels carry a trace of each photo's tags to the others.
        self._auc, self._near_chance = held_out_auc(blend, self.matches, self._others, self._groups)
        soft = soft_labels(blend, self.matches) * ~self._rejected
        targets = standardised(filled_in(targets, self.known, self.matches, self._others, blend))
        # Where most photos that look right are tagged, there is little to fill in, and the tags know best.
        untagged = np.average(~self.matches, weights=soft * self.known + 1e-30)
        share = SOFT_SHARE * self._text_weight * untagged**2
        targets = standardised(share * standardised(soft) + (1 - share) * targets)
        self._prior = self._text_weight * max(np.mean(targets * text), 0)
        return targets - self._prior * text

    def factors(self, held_out: np.ndarray, text: np.ndarray) -> np.ndarray:
        """Of the second round's scores and of the text's, whose sum then has a variance of 1."""
        regression = np.array([1, self._prior]) / spread(held_out + self._prior * text)
        text_alone = self._text_weight * (TEXT_SHARE + 1 - self._tag_weight)
        factors = self._tag_weight * regression + [0, text_alone]
        return factors / spread(factors @ [held_out, text])

    def quality(self, held_out: np.ndarray, text_threshold: float) -> Quality:
        return Quality(
            auc=self._auc,
            matches=int(self.matches.sum()),
            groups=self._shots,
            near_chance=self._near_chance,
            threshold=likely_threshold(held_out, self.matches, self._others)
            if self.has_tags
            else text_threshold,
            text_weight=self._text_weight,
        )


def _scorer(tags: WordSets, known: np.ndarray) -> TagScorer:
    """Only the known photos' tags tell which words go together."""
    matrix = tags.matrix.multiply(known[:, None]).tocsr()
    matrix.eliminate_zeros()
    return TagScorer(tags, WordSets(tags.vocabulary, matrix))


def _first_weights(known: np.ndarray) -> np.ndarray:
    # If nearly all photos are unknown, they must stand in for the negatives at first. A library in which
    # only dogs and cats are tagged would otherwise teach that whatever is no cat is a dog.
    return np.where(known, 1, UNKNOWN_WEIGHT * np.mean(~known) ** 3)


def _first_scores(
    pixels: PoolPixels, targets: np.ndarray, known: np.ndarray, groups: np.ndarray
) -> np.ndarray:
    """The first round's held-out scores. They, `targets` and `known` are (concepts, pool)."""

    def held_out(targets: np.ndarray, counted: np.ndarray) -> np.ndarray:
        ridge = pixels.ridge(targets, _first_weights(counted), FIRST_ROUND_LANDMARKS)
        return ridge.held_out(ridge.fit_adapted(), groups)

    to_all = np.logical_and.reduce(known)
    to_any = np.logical_or.reduce(known)
    scores = held_out(targets, to_all)
    if len(reviewed := np.flatnonzero((known != to_all).any(axis=1))):
        # Concepts share the photos' weights. A photo that was reviewed only for another concept gets its
        # own score as the target, and so teaches nothing.
        neutral = np.where(to_any & ~known[reviewed], scores[reviewed], targets[reviewed])
        scores[reviewed] = held_out(neutral, to_any)
    return scores


def learn(pool: Pool, concepts: Concepts) -> Learnt:
    """A detector for each concept. They share their kernel values, and so their features' weights."""
    tags = pool.keywords.sets
    keyworded = np.diff(tags.matrix.indptr) > 0 if pool.keyworded is None else pool.keyworded
    pixels = PoolPixels(pool)
    groups = pixels.bursts()
    each = [_Concept(pool, terms, keyworded, groups) for terms in concepts.values()]
    known = np.array([one.known for one in each])
    has_tags = np.array([one.has_tags for one in each])
    taught = np.flatnonzero(has_tags).tolist()
    text = TextScores(pool, concepts, has_tags)

    usual_scorer = _scorer(tags, keyworded)
    targets = np.zeros((len(each), len(pool)), np.float32)
    for index in taught:
        is_reviewed = (known[index] != keyworded).any()
        targets[index] = each[index].first_targets(
            _scorer(tags, known[index]) if is_reviewed else usual_scorer
        )
    pixels.weigh_features(targets, _first_weights(np.logical_and.reduce(known)))
    held_out = _first_scores(pixels, targets, known, groups)

    for index in taught:
        targets[index] = each[index].second_targets(
            targets[index], standardised(held_out[index]), text[index]
        )
    del held_out  # to make room for the next
    ridge = pixels.ridge(targets, np.where(known.any(axis=0), 1, UNKNOWN_WEIGHT), LANDMARKS if taught else 1)
    fit = ridge.fit_adapted()
    held_out = ridge.held_out(fit, groups)

    of_fit, of_text = np.transpose(
        [one.factors(held_out[index], text[index]) for index, one in enumerate(each)]
    )
    for index, scores in enumerate(held_out):
        scores[:] = of_fit[index] * scores + of_text[index] * text[index]
    parts = pixels.parts(replace(fit, coef=fit.coef * of_fit, bias=fit.bias * of_fit))
    trained = Trained(
        text.added_to(parts, of_text),
        [one.flags for one in each],
        {"feature_weights": pixels.shares},
        [one.quality(held_out[index], text.threshold(index)) for index, one in enumerate(each)],
    )
    return Learnt(trained, held_out, np.array([one.matches for one in each]), known, groups)
