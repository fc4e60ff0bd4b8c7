"""The names that rules use in `uses`, `each` and `when`: the settings, as one job sees them."""

from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any, Self

from tagsvm.data.collection import layout
from tagsvm.data.collection.concepts import read_concepts
from tagsvm.data.official.catalogue import MIRFLICKR_PICTURES
from tagsvm.data.official.datasets import OFFICIAL
from tagsvm.data.official.inputs import locate
from tagsvm.method.selection import SELECTIONS
from tagsvm.study.job import Source
from tagsvm.study.settings import written
from tagsvm.study.settings.datasets import Dataset
from tagsvm.study.settings.plugin_files import Chosen
from tagsvm.study.settings.study import Study

# Users may edit the built-in terms, so those alone do not show that no concept is missing.
_PAPER_CONCEPTS = {"nuswide": 81, "mirflickr": 14}


@dataclass(frozen=True)
class JobSettings:
    """A name is looked up here, then in the `Study`, then in its `Settings`."""

    study: Study
    wildcards: dict[str, Any]

    def __getattr__(self, name: str) -> Any:
        has_it = name in vars(self.study) or hasattr(Study, name)
        return getattr(self.study if has_it else self.study.settings, name)

    def split(self, wildcard: str, setting: str) -> list[Self]:
        """One for each value of the setting."""
        values = attrgetter(setting)(self)
        values = [] if values is None else values if isinstance(values, list | dict) else [values]
        return [
            type(self)(
                values[value] if wildcard == "variant" else self.study, self.wildcards | {wildcard: value}
            )
            for value in values
        ]

    @property
    def dataset(self) -> Dataset:
        return self.study.datasets[
            self.wildcards.get("dataset") or self.map_tables[self.wildcards["table"]][0]
        ]

    @property
    def n(self) -> int:
        return self.wildcards.get("n") or self.map_tables[self.wildcards["table"]][1]

    @property
    def smallest_n(self) -> int | None:
        return min(self.dataset.sizes, default=None)

    @property
    def first_seed(self) -> int:
        return self.seeds[0]

    @property
    def archives(self) -> Source:
        return self.source("official", self.data_dir, self.wildcards["dataset"], self.wildcards["part"])

    @property
    def wordnet(self) -> Source:
        return self.source("official", self.data_dir, "wordnet", "tags")

    @property
    def corpus_source(self) -> Source | None:
        if self.uses_brown:
            return self.source("official", self.data_dir, "brown", "tags")
        return self.relevance.corpus_file and self.source("file", self.relevance.corpus_file)

    @property
    def uses_brown(self) -> bool:
        return "brown" in self.relevance.lexicons

    @property
    def corpus_name(self) -> str:
        """All data sets share a corpus, unless it is each one's own tags."""
        return self.dataset.name if self.relevance.corpus == "tags" else self.relevance.corpus

    @property
    def tags_as_corpus(self) -> str | None:
        return self.wildcards["corpus"] if self.relevance.corpus == "tags" else None

    @property
    def scorer(self) -> Chosen:
        return self.methods.chosen(self.relevance.similarity)

    @property
    def scorers(self) -> list[Chosen]:
        return list(map(self.methods.chosen, self.methods.scorers))

    @property
    def selection(self) -> Chosen:
        return self.methods.chosen(self.wildcards["selection"])

    @property
    def weightings(self) -> list[Chosen]:
        return list(map(self.methods.chosen, self.methods.weightings))

    @property
    def selections_to_cut(self) -> list[str]:
        """The paper's selections, if the controls compare them at equal sizes."""
        names = [name for name in self.methods.selections if name in SELECTIONS]
        return names if self.controls and len(names) > 1 else []

    @property
    def kernels(self) -> dict[str, tuple[str, float]]:
        """Each feature's kind of kernel, and its width."""
        linear = self.wildcards.get("kernel") == "linear"
        features = self.dataset.features
        return {name: ("linear", 1) if linear else (features[name], self.svm.width) for name in features}

    @property
    def recipe(self) -> Chosen:
        return self.methods.chosen(self.wildcards["recipe"])

    @property
    def recipe_seeds(self) -> list[int]:
        return self.seeds if self.recipe["plugin"] else [self.first_seed]

    @property
    def added_recipes(self) -> list[str]:
        return [name for name in self.methods.recipes if name in self.methods.plugin_of]

    @property
    def swept_recipes(self) -> list[str]:
        """The recipes of ap.csv, and the baselines whose options are swept."""
        swept = {part for key in self.sweep if key.startswith("options.") for part in key.split(".")[1:2]}
        return [name for name in self.methods.recipes if name in swept or name in self.added_recipes]

    @property
    def has_refined_table(self) -> bool:
        return self.refined and bool(self.trained)

    @property
    def counterparts(self) -> dict[str, str | Source]:
        """For each concept of Table VIII, its label in the source, or its model file."""
        wanted = self.cross_domain
        names = {concept: wanted.concepts[concept] for concept in self.dataset.terms}
        if not wanted.models:
            return names
        return {concept: self.source("file", Path(wanted.models, names[concept])) for concept in names}

    @property
    def tag_sources(self) -> list[Source]:
        """Every input of the tag experiments."""
        sources = [one.tag_source for one in self.datasets.values()]
        sources += [self.source("file", one.terms_file) for one in self.datasets.values()]
        sources += [self.source("official", self.data_dir, name, "tags") for name in self.relevance.lexicons]
        files = [*filter(None, [self.relevance.corpus_file]), *self.plugins]
        return [*sources, *(self.source("file", path) for path in files)] if self.datasets else []

    @property
    def feature_sources(self) -> list[Source]:
        """Every further input of the detectors."""
        sides = [one for variant in self.table8_variants.values() for one in variant.datasets.values()]
        sources = [one.tag_source for one in sides]
        for one in (*self.trained.values(), *sides):
            sources += filter(None, [one.feature_source])
            sources += [one.picture_source, one.model_source] if one.computed else []
        for variant in self.table8_variants.values():
            target = JobSettings(variant, {"dataset": self.cross_domain.target})
            sources += [one for one in target.counterparts.values() if isinstance(one, Source)]
        return sources

    @property
    def shown_pictures(self) -> dict[str, Source]:
        """The pictures that figures may show: public ones, and the user's own only on request."""
        shown = {}
        for name, one in self.datasets.items():
            if name == "mirflickr":
                is_shown = bool(locate(one.place, MIRFLICKR_PICTURES))
            elif one.is_official:
                is_shown = name == "mirflickr25k" and bool(one.computed)
            else:
                is_shown = self.report.pictures and layout.has_pictures(one.place)
            if is_shown:
                shown[name] = one.picture_source
        return shown

    def _reproduced(self, *sections: str) -> dict[str, list[str]]:
        """The data sets that are the paper's, with the paper's concepts, and the settings that differ."""
        found = {}
        for name, one in self.datasets.items():
            terms = read_concepts(OFFICIAL[name].terms) if name in _PAPER_CONCEPTS else {}
            if (
                len(terms) == _PAPER_CONCEPTS.get(name)
                and terms.keys() == one.terms.keys()
                and not one.computed
            ):
                changed = {"terms": terms != one.terms}
                if "svm" in sections and one.features:
                    changed["features"] = one.features != written.PAPER.dataset(name).features
                found[name] = [f"{name}.{key}" for key in changed if changed[key]]
                found[name] += written.differences(self.study.settings, *sections)
        return found

    @property
    def reproduced_tags(self) -> dict[str, list[str]]:
        return self._reproduced("relevance", "diagnostics")

    @property
    def reproduced_detectors(self) -> dict[str, list[str]]:
        return self._reproduced("relevance", "uniform", "gaussian", "svm")

    @property
    def run_facts(self) -> dict[str, Any]:
        """What the report tells of the run, as far as the settings say it."""
        return {
            "features": {name: list(one.features) for name, one in self.datasets.items()},
            "reproduced": self._reproduced("relevance", "uniform", "gaussian", "svm", "diagnostics"),
            "missing": self.missing,
            "settings": written.for_readers(self.study.settings),
            "digest": self.source("package", self.workflow_dir).fingerprint,
        }

    @property
    def all_terms(self) -> dict[str, dict[str, list[str]]]:
        return {name: one.terms for name, one in self.trained.items()}

    @property
    def swept_similarities(self) -> dict[str, str]:
        return {name: one.settings.relevance.similarity for name, one in self.sweep_variants.items()}

    @property
    def swept_labels(self) -> dict[str, dict[str, Any]]:
        """A sweep may change the plugins."""
        every = [one.methods.labels for one in self.sweep_variants.values()]
        return {kind: {name: one[kind][name] for one in every for name in one[kind]} for kind in every[0]}

    @property
    def full_settings(self) -> dict[str, Any]:
        return written.repeatable(self.study.settings)
