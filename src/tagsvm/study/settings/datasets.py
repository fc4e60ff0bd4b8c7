"""What the settings say of a data set before it is read: its concepts, features and rough size."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tagsvm.data.collection import layout
from tagsvm.data.collection.concepts import label_phrases, read_concepts
from tagsvm.data.official.datasets import OFFICIAL
from tagsvm.data.pictures.catalogue import computed_feature
from tagsvm.errors import InputError, suggest
from tagsvm.study.job import Source
from tagsvm.study.settings.model import Settings

SHARD_PICTURES = 1000
MAX_SHARDS = 128
_UNKNOWN_DIMENSIONS = 1024  # a guess on the high side, for a backbone


@dataclass(frozen=True)
class Dataset:
    """An official data set or a collection."""

    name: str
    place: Path  # a collection's folder, or else data_dir
    terms_file: Path
    terms: dict[str, list[str]]
    features: dict[str, str]  # each one's non-linear kernel
    sizes: list[int]  # N; none without features
    label_phrases: list[str]
    source: Callable[..., Source]
    # For Table VIII:
    from_pictures: bool = False
    feature_file: str | None = None
    columns_like: Source | None = None

    @property
    def is_official(self) -> bool:
        return self.name in OFFICIAL

    @cached_property
    def available(self) -> list[str]:
        """The features that come with the data set."""
        return list(OFFICIAL[self.name].features if self.is_official else layout.stored_features(self.place))

    @cached_property
    def computed(self) -> list[str]:
        """The features to compute from the pictures."""
        stored = [] if self.from_pictures else self.available
        names = [] if self.feature_file else sorted(set(self.features) - set(stored))
        for name in names:
            if not computed_feature(name):
                hint = suggest(name, [*stored, *layout.DEFAULT_FEATURES, "siglip2"])
                raise InputError(f"{self.name}.features: there is no feature '{name}'. {hint}")
        return names

    @property
    def stored(self) -> list[str]:
        """The features to read. An archive is read whole, so that choosing among its features is quick."""
        names = sorted(set(self.features) - set(self.computed))
        return self.available if names and self.is_official and not self.feature_file else names

    @property
    def needs_feature_archive(self) -> bool:
        return self.is_official and bool(self.stored) and not self.feature_file

    @property
    def feature_parts(self) -> list[tuple[str, str]]:
        """The official downloads that the features come from."""
        needed = {"features": self.needs_feature_archive, "pictures": self.is_official and self.computed}
        return [(self.name, part) for part in needed if needed[part]]

    @property
    def pretrained(self) -> list[str]:
        return [name for name in self.computed if name not in layout.DEFAULT_FEATURES]

    def _part(self, part: str, *names: str) -> Source:
        if self.is_official:
            return self.source("official", self.place, self.name, part)
        return self.source(part, self.place, *names)

    @property
    def tag_source(self) -> Source:
        return self._part("tags")

    @property
    def feature_source(self) -> Source | None:
        if self.feature_file:
            return self.source("file", self.feature_file)
        return self._part("features", *self.stored) if self.stored else None

    @property
    def picture_source(self) -> Source:
        return self._part("pictures")

    @property
    def model_source(self) -> Source:
        return self.source("models", ".", *self.pretrained)

    @cached_property
    def images(self) -> int:
        """Exact for an official data set, and on the high side for a collection."""
        if self.is_official:
            return OFFICIAL[self.name].pool + OFFICIAL[self.name].test
        table = layout.images_table(self.place)
        return table.read_bytes().count(b"\n") + 1 if table else len(layout.tag_files(self.place)) + 1

    @property
    def pool(self) -> int:
        return OFFICIAL[self.name].pool if self.is_official else self.images

    @property
    def test(self) -> int:
        return OFFICIAL[self.name].test if self.is_official else self.images // 2

    @cached_property
    def dimensions(self) -> int:
        """Of all features together."""
        return sum(map(self._width, self.features))

    def _width(self, name: str) -> int:
        if name in self.computed or self.feature_file:
            return getattr(computed_feature(name), "dimensions", None) or _UNKNOWN_DIMENSIONS
        if self.is_official:
            return OFFICIAL[self.name].features[name]
        # Compression seldom leaves less than two bytes a number.
        return layout.stored_features(self.place)[name].stat().st_size // (2 * self.images)

    @property
    def shard_count(self) -> int:
        return min(MAX_SHARDS, math.ceil(self.images / SHARD_PICTURES)) if self.computed else 0

    @property
    def shards(self) -> list[int]:
        return list(range(self.shard_count))


def describe_dataset(
    settings: Settings, name: str, source: Callable[..., Source], with_terms: bool = True
) -> Dataset:
    """The data set, with the concepts that the settings keep."""
    own = settings.dataset(name)
    place = Path(settings.data_dir if name in OFFICIAL else settings.collections[name].path)
    features: dict[str, str] = dict(own.features or {})
    if name not in OFFICIAL:
        layout.images_table(place)  # names a wrong path
        if own.features is None and layout.stored_features(place):
            features = dict(layout.default_features(place))
    terms_file = Path(own.terms or (OFFICIAL[name].terms if name in OFFICIAL else place / "concepts.yaml"))
    concepts = read_concepts(terms_file) if with_terms or terms_file.exists() else {}
    return Dataset(
        name=name,
        place=place,
        terms_file=terms_file,
        terms={one: concepts[one] for one in concepts if one in (settings.concepts or concepts)},
        features=dict(sorted(features.items())),
        sizes=own.sizes if features else [],
        label_phrases=[] if name in OFFICIAL else label_phrases(concepts),
        source=source,
    )
