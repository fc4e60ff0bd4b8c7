"""Tags as people write them: some missing, some wrong, most beside the point."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tagsvm.data.generate.scenes import Scenes

UNTAGGED_SHARE = 0.054  # as in MIRFLICKR
SETTING_SHARE = 0.35  # of the other words, those that belong to the image's setting

_EVERYDAY = """
    nikon canon 2008 travel the nature blue holiday explore summer landscape 2007 green sky of geotagged
    colours outdoors my weekend d80 abigfave trip view in family countryside day eos morning italy spring
    friends walk and village light 50mm scenery england a vacation park photo france evening beautiful
    autumn me hdr field picnic spain interestingness road 400d clouds lake with tour cloud valley coast
    afternoon at iphone germany meadow camping 365 holidays hiking island norway festival farm colour
    diamondclassphotographer garden country sunday panorama scotland raw june river town canada shore
    lightroom august walking hill peaceful japan traveling sigma quiet grass bright journey wales calm
    photos wind postcard café tripod july path ireland birthday lumix sand olympus favourite horizon
    alone fuji april memories greece rural pentax air tourist fun scan rest iso100 north south old new
"""
EVERYDAY_TAGS = _EVERYDAY.split()


@dataclass(frozen=True)
class Habits:
    """How well a community tags. Each concept draws its own recall and precision from the ranges."""

    other_words: float  # an image's mean number of tags that name no concept
    recall: tuple[float, float]  # the share of a concept's images that carry its name
    precision: tuple[float, float]  # the share of the images with its name that show it
    commonplace: float = 1  # a concept with a higher prior, like the sky, goes unnamed more often


def draw_tags(
    rng: np.random.Generator,
    scenes: Scenes,
    terms: Sequence[Sequence[str]],
    other_words: Sequence[str],
    habits: Habits,
) -> list[list[str]]:
    """Each image's distinct tags. `terms` has each concept's words; `other_words` go commonest first."""
    images = len(scenes.settings)
    diligence = rng.gamma(2.0, size=images) * (rng.random(images) > UNTAGGED_SHARE)
    diligence /= diligence.mean()

    position = {word: j for j, word in enumerate(other_words)}
    rows = np.repeat(np.arange(images), rng.poisson(habits.other_words * diligence))
    columns = _draw_other_words(rng, scenes.settings[rows], len(other_words))
    pairs = [(rows, columns)]
    for word, carriers in _draw_term_uses(rng, scenes, terms, diligence, habits):
        pairs.append((carriers, np.full(len(carriers), position.setdefault(word, len(position)))))

    # The order of an image's tags must not tell which of them matter.
    place = rng.permutation(len(position))
    vocabulary = np.array(list(position), object)[np.argsort(place)]
    codes = np.sort(np.concatenate([rows * len(place) + place[columns] for rows, columns in pairs]))
    rows, columns = np.divmod(codes[np.diff(codes, prepend=-1) > 0], len(place))
    tags = vocabulary[columns].tolist()
    return [tags[start:stop] for start, stop in pairwise(np.searchsorted(rows, np.arange(images + 1)))]


def _draw_other_words(rng: np.random.Generator, settings: np.ndarray, words: int) -> np.ndarray:
    """One word's rank for each entry of `settings`, by Zipf's law."""
    offset = 20  # flattens the head: no real tag is on more than a few images in a hundred
    ranks = (offset * (1 + words / offset) ** rng.random(len(settings)) - offset).astype(np.int64)
    # Setting s of n owns the ranks that are s modulo n.
    n = settings.max(initial=0) + 1
    owned = ranks - ranks % n + settings
    return np.where(rng.random(len(ranks)) < SETTING_SHARE, owned, ranks) % words


def _draw_term_uses(
    rng: np.random.Generator,
    scenes: Scenes,
    terms: Sequence[Sequence[str]],
    diligence: np.ndarray,
    habits: Habits,
) -> Iterator[tuple[str, np.ndarray]]:
    """Each term and its plural, with the rows of the images that carry it."""
    for shown, nearness, words in zip(scenes.labels.T, scenes.nearness.T, terms, strict=True):
        recall, precision = rng.uniform(*habits.recall), rng.uniform(*habits.precision)
        recall *= (habits.commonplace / max(shown.mean(), habits.commonplace)) ** 0.5
        # A wrong tag comes from a near miss, and often brings its synonyms along.
        right = shown * diligence * rng.gamma(2.0, size=len(shown))
        wrong = ~shown * diligence * np.exp(nearness) * rng.gamma(0.1, size=len(shown))
        for rank, word in enumerate(words):
            use, trust = (1, 1) if rank == 0 else (rng.uniform(0.1, 0.6), rng.uniform(0.4, 1))
            expected = right / max(right.sum(), 1) + wrong / wrong.sum() * (1 / (precision * trust) - 1)
            carriers = np.flatnonzero(rng.random(len(shown)) < expected * shown.sum() * recall * use)
            plural = rng.random(len(carriers)) < (0.2 if rank == 0 and not word.endswith(("s", "h")) else 0)
            yield word, carriers[~plural]
            yield f"{word}s", carriers[plural]
