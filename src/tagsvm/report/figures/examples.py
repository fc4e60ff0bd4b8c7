"""What the figures of single concepts are drawn from, and which concepts they show."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from tagsvm.data.imageset import StoredImages
from tagsvm.report.names import dataset_name, in_order

Entry = Mapping[str, Any]
Pictures = Callable[[list[str]], dict[str, bytes]]  # from ids to the JPEG thumbnails that can be had


@dataclass(frozen=True)
class Examples:
    """One data set's. Training sets and rankings are of the smallest N and the first seed.

    `diagnostics` go by concept. `training_sets` go by selection and concept, and hold `scores`,
    `probability`, `positive` and `weights` by method. `rankings` go by selection, concept and method, and
    hold the top rows and their scores, under the non-linear kernel if the study has it. `images` is a file
    of `write_images`.
    """

    diagnostics: Mapping[str, Entry]
    images: Path
    pictures: Pictures | None = None
    training_sets: Mapping[str, Mapping[str, Entry]] = field(default_factory=dict)
    rankings: Mapping[str, Mapping[str, Mapping[str, Any]]] = field(default_factory=dict)

    @cached_property
    def entries(self) -> dict[str, Entry]:
        """Best-tagged concepts first: they stand in for the paper's, and no label picks them."""
        return dict(sorted(self.diagnostics.items(), key=lambda pair: -pair[1]["records"][0]["matches"]))

    @cached_property
    def stored(self) -> StoredImages:
        """Kept open, since two figures need the ids and tags, which take long to read."""
        return StoredImages(self.images)

    @property
    def _record(self) -> dict[str, Any]:
        return next(iter(self.entries.values()))["records"][0]

    @property
    def dataset(self) -> str:
        return self._record["dataset"]

    @property
    def origin(self) -> str:
        return self._record["origin"]

    @property
    def name(self) -> str:
        return dataset_name(self.dataset, self.origin)

    def choose(self, papers: Iterable[str], usable: Callable[[str], object], count: int = 1) -> list[str]:
        """The first usable concepts: the paper's, then the others in their order."""
        candidates = dict.fromkeys([*in_order(papers, self.entries), *self.entries])
        return list(islice(filter(usable, candidates), count))


def best_for(candidates: Iterable[Examples], *papers: str) -> Examples:
    """The first data set with most of the paper's concepts; among those, one with pictures."""
    return max(candidates, key=lambda one: (len(one.diagnostics.keys() & papers), bool(one.pictures)))
