"""A study: one set of settings, with its data sets and methods looked up."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from tagsvm.data.collection.concepts import label_phrases, read_concepts
from tagsvm.data.collection.layout import has_pictures
from tagsvm.errors import InputError, suggest
from tagsvm.method.svm.memory import check_size
from tagsvm.report.outputs import Contents, map_table_name
from tagsvm.study.job import Source
from tagsvm.study.refusals import refusal_of
from tagsvm.study.settings import variants
from tagsvm.study.settings.datasets import Dataset, describe_dataset
from tagsvm.study.settings.methods import Methods
from tagsvm.study.settings.model import Settings


class Study:
    """`datasets` are those that have a concept to run. `missing` is filled only with `skip_missing`."""

    def __init__(self, settings: Settings, source: Callable[..., Source], workflow_dir: Path) -> None:
        self.settings = settings
        self.source = source
        self.workflow_dir = workflow_dir
        self.methods = Methods(settings, source)
        self.missing: list[dict[str, Any]] = []
        described = [describe_dataset(settings, name, source) for name in settings.datasets]
        for concept in settings.concepts:
            if not any(concept in dataset.terms for dataset in described):
                known = [name for dataset in described for name in read_concepts(dataset.terms_file)]
                raise InputError(f"concepts: no data set has '{concept}'. {suggest(concept, known)}")
        runnable = (self._runnable(dataset) for dataset in described if dataset.terms)
        self.datasets = {dataset.name: dataset for dataset in runnable if dataset}
        for dataset in self.datasets.values():
            if dataset.sizes and "nonlinear" in settings.svm.kernels:
                try:
                    check_size("non-linear", min(2 * max(dataset.sizes), dataset.pool))
                except InputError as error:
                    raise InputError(
                        f"{dataset.name}.sizes: a training set holds 2N images. {error}"
                    ) from None

    def _runnable(self, dataset: Dataset) -> Dataset | None:
        """As much of the data set as the archives at hand allow."""
        tables = [map_table_name(dataset.name, n) for n in dataset.sizes]
        lacks_features = self._lacks(dataset, dataset.feature_parts, tables)
        tag_parts = [(name, "tags") for name in self.settings.relevance.lexicons]
        tag_parts += [(dataset.name, "tags")] if dataset.is_official else []
        if self._lacks(dataset, tag_parts, ["table1", "table2", "table3", *tables]):
            return None
        return replace(dataset, features={}, sizes=[]) if lacks_features else dataset

    def _lacks(self, dataset: Dataset, parts: list[tuple[str, str]], tables: list[str]) -> bool:
        """Whether an archive of these parts is missing, which then costs these tables."""
        if not self.settings.downloads.skip_missing:
            return False
        from tagsvm.data.official.missing import missing

        data_dir = Path(self.settings.data_dir)
        found: dict[str, str] = {}
        for name, part in parts:
            found |= {one.name: one.advice for one in missing(data_dir, name, part)}
            if refusal := refusal_of(self.source("official", data_dir, name, part)):
                found[f"A usable copy of the {part} of {name}"] = refusal
        self.missing += [
            {"archive": archive, "advice": advice, "dataset": dataset.name, "tables": tables}
            for archive, advice in found.items()
        ]
        return bool(found)

    @property
    def notices(self) -> list[str]:
        """What a user may not expect."""
        return [
            f"{name} has no features, so it gets the tag experiments only. To train on its pictures, "
            f"set collections.{name}.features to {{siglip2: rbf}}, or see docs/features.md."
            for name, one in self.datasets.items()
            if not (one.is_official or one.features) and has_pictures(one.place)
        ]

    @property
    def trained(self) -> dict[str, Dataset]:
        return {name: dataset for name, dataset in self.datasets.items() if dataset.sizes}

    @property
    def map_tables(self) -> dict[str, tuple[str, int]]:
        """The data set and N of each."""
        cells = [(name, n) for name, dataset in self.datasets.items() for n in sorted(dataset.sizes)]
        return {map_table_name(*cell): cell for cell in cells}

    @property
    def contents(self) -> Contents:
        trained = self.trained.values()
        return Contents(
            tags=bool(self.datasets),
            detectors=bool(trained),
            controls=bool(trained) and self.settings.controls,
            baselines=bool(trained and self.methods.recipes),
            features=any(len(dataset.features) > 1 for dataset in trained),
            several_sizes=any(len(dataset.sizes) > 1 for dataset in trained),
        )

    def _under(self, settings: Settings) -> Self:
        return type(self)(settings, self.source, self.workflow_dir)

    @cached_property
    def sweep_variants(self) -> dict[str, Self]:
        if not self.settings.sweep:
            raise InputError("There is nothing to sweep. Add a setting like `sweep: {svm.q_pos: [1, 2, 5]}`.")
        return {name: self._under(point) for name, point in variants.sweep_points(self.settings).items()}

    @cached_property
    def sensitivity_variants(self) -> dict[str, Self]:
        return {
            name: self._under(point) for name, point in variants.sensitivity_points(self.settings).items()
        }

    @cached_property
    def table8_variants(self) -> dict[str, Self]:
        """The study of Table VIII, if there is one: the common concepts and features, and one N."""
        wanted = self.settings.cross_domain
        if not wanted.enabled or not (whole := self.datasets.get(wanted.target)):
            return {}
        for concept in wanted.concepts:
            if concept not in whole.terms and not self.settings.concepts:
                hint = suggest(concept, whole.terms)
                raise InputError(f"cross_domain.concepts: {whole.name} has no concept '{concept}'. {hint}")
        terms = {concept: whole.terms[concept] for concept in whole.terms if concept in wanted.concepts}
        features = dict.fromkeys(sorted(wanted.features) or ["feature_file"], "rbf")
        sides = [replace(whole, terms=terms, sizes=[wanted.size], feature_file=wanted.feature_file)]
        if wanted.source:
            source = describe_dataset(self.settings, wanted.source, self.source, with_terms=False)
            phrases = label_phrases([*source.label_phrases, *wanted.concepts.values()])
            sides.append(replace(source, label_phrases=phrases))
        # A stored feature and a computed one can share a name and still be different numbers.
        from_pictures = not wanted.feature_file and any(features.keys() - side.available for side in sides)
        sides = [replace(side, features=features, from_pictures=from_pictures) for side in sides]
        sides[1:] = [replace(side, columns_like=sides[0].feature_source) for side in sides[1:]]
        parts = [*(part for side in sides for part in side.feature_parts)]
        parts += [(side.name, "tags") for side in sides if side.is_official]
        if not terms or self._lacks(whole, parts, ["table8"]):
            return {}
        svm = self.settings.svm.model_copy(update={"kernels": ["nonlinear"]})
        variant = self._under(self.settings.model_copy(update={"svm": svm, "controls": False}))
        variant.datasets = {side.name: side for side in sides}
        return {"table8": variant}
