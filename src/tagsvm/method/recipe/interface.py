"""What a recipe is given and what it returns: `recipe(pool, concepts, **options) -> Trained`.

A dry run of the study reads this module, so SciPy and Numba are imported only when they are needed.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from tagsvm.errors import InputError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from tagsvm.method.flags import Flag
    from tagsvm.method.fusion import Part
    from tagsvm.method.matching import Keywords
    from tagsvm.method.svm.kernels import Kind
    from tagsvm.method.wordsets import WordSets

Concepts = Mapping[str, Sequence[str]]
"""Each concept's terms. The first term is its name."""


class NotApplicable(InputError):
    """The pool lacks something that the recipe needs."""


@dataclass(frozen=True)
class PoolFeature:
    """A feature's values (images, dimensions), which may be a mapped file, and its non-linear kernel."""

    values: np.ndarray
    kernel: Kind = "rbf"
    embed_text: Callable[[list[str]], np.ndarray] | None = None
    """From words to unit rows in the feature's space, if it has a text side."""


@dataclass(frozen=True)
class Pool:
    """The photos that a recipe learns from: their tags as written, and their `rows` in the features."""

    tags: WordSets
    features: Mapping[str, PoolFeature]
    rows: np.ndarray
    seed: int = 0
    threads: int = 1
    labels: Mapping[str, np.ndarray] | None = None
    """For the ceiling alone: each concept's true labels, as 1, 0 or NaN where there is none."""
    synonyms: Sequence[Sequence[str]] = ()
    rejected: WordSets | None = None
    """The keywords that a reviewer has said each photo does not show."""
    keyworded: np.ndarray | None = None
    """A mask of the photos that had any keyword before the review. By default, those that have a tag."""

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def keywords(self) -> Keywords:
        """The tags, merged where they differ only in case or number."""
        from tagsvm.method.matching import Keywords

        return Keywords(self.tags, self.synonyms)

    def tagged(self, terms: Sequence[str]) -> np.ndarray:
        """A mask of the photos that have any of the terms as a tag."""
        return self.keywords.holding(terms)

    @property
    def has_text(self) -> bool:
        """Whether any feature has a text side."""
        return any(one.embed_text for one in self.features.values())

    def rejected_for(self, terms: Sequence[str]) -> np.ndarray:
        """A mask of the photos for which a reviewer has rejected the concept's name."""
        if not self.rejected:
            return np.zeros(len(self), bool)
        words = self.rejected.vocabulary
        (name,) = self.keywords.keys(terms[:1])
        return self.rejected.holding(word for word in words if self.keywords.keys([word]) == [name])

    def values(self, feature: str, positions: np.ndarray | slice = slice(None)) -> np.ndarray:
        """One feature of the pool's photos, or of those at some positions: (photos, dimensions)."""
        return np.asarray(self.features[feature].values[self.rows[positions]], np.float32)

    def take(self, positions: np.ndarray) -> Self:
        """The pool of the photos at these positions, or under this mask."""
        return replace(
            self,
            tags=self.tags.take(positions),
            rows=self.rows[positions],
            labels=self.labels and {name: values[positions] for name, values in self.labels.items()},
            rejected=self.rejected and self.rejected.take(positions),
            keyworded=None if self.keyworded is None else self.keyworded[positions],
        )


@dataclass(frozen=True)
class Quality:
    """How a detector does on photos that it was not trained on, as far as their tags can tell."""

    auc: float
    """The chance that a tagged photo outscores one with other keywords; NaN with too few of either."""
    matches: int
    groups: int
    """The matches, counting a burst or a set of copies once."""
    near_chance: bool
    threshold: float
    """The score at which likely hits end."""
    text_weight: float
    """From 0, the tags alone, to 1, the name's text embedding alone."""


@dataclass(frozen=True)
class Trained:
    """A part for each feature that is used, each with a model for each concept, and the concepts' flags."""

    parts: dict[str, Part]
    flags: list[tuple[Flag, ...]]
    details: dict[str, Any] = field(default_factory=dict)
    """What a detector's file should record of the training."""
    quality: list[Quality] | None = None

    def scores(self, features: Mapping[str, np.ndarray], threads: int = 1) -> np.ndarray:
        """The late fusion on features by name, each (images, dimensions): (concepts, images)."""
        from tagsvm.method.fusion import fuse

        return fuse(self.parts.values(), (features[name] for name in self.parts), threads)


def linear_models(weights: Mapping[str, ArrayLike], biases: Mapping[str, ArrayLike] | None = None) -> Trained:
    """Models that score weights · x + bias, from each feature's weights (concepts, dimensions)."""
    from tagsvm.method.fusion import Part
    from tagsvm.method.svm.kernels import Kernel
    from tagsvm.method.svm.training import Model

    parts = {}
    for name, given in weights.items():
        rows = np.asarray(given, np.float64)
        if rows.ndim != 2 or not np.isfinite(rows).all():
            raise InputError(f"The weights of {name} must be finite numbers, in one row for each concept.")
        offsets = np.broadcast_to((biases or {}).get(name, 0), len(rows))
        models = [
            Model(np.empty(0, np.intp), np.empty(0), float(bias), row, not row.any(), True)
            for row, bias in zip(rows, offsets, strict=True)
        ]
        parts[name] = Part(Kernel("linear"), models, np.empty((0, rows.shape[1]), np.float32))
    return Trained(parts, [()] * len(models))
