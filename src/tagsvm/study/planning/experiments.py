"""The jobs of one data set's experiments, from relevance to AP."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

from tagsvm.study.digests import digest
from tagsvm.study.job import Job
from tagsvm.study.planning import costs
from tagsvm.study.planning.datasets import Dataset
from tagsvm.study.planning.preparation import Preparation
from tagsvm.study.settings import Settings

FEATURES_CHECKED = "inputs/features.json"


@dataclass(frozen=True)
class Experiments:
    """Each job is planned when it is first asked for, with exactly the settings that it uses."""

    preparation: Preparation
    settings: Settings
    dataset: Dataset

    def _add(self, rule: str, label: str, inputs: dict, params: dict, **options: Any) -> Job:
        name = f"{self.dataset.name}-{label}".rstrip("-")
        options.setdefault("concepts", self.dataset.concepts)
        return self.preparation.builder.add(rule, name, f"{rule}:run", inputs, params, **options)

    @cached_property
    def images(self) -> Job:
        return self.preparation.images(self.dataset)

    @cached_property
    def features(self) -> Job:
        return self.preparation.features(self.dataset, list(self.dataset.features))

    @cached_property
    def tag_inputs(self) -> dict[str, Job]:
        prepare, relevance = self.preparation, self.settings.relevance
        inputs = {
            "images": self.images,
            "stems": prepare.stems(self.dataset),
            "corpus": prepare.corpus(self.dataset, relevance),
        }
        if relevance.wordnet:
            inputs["synonyms"] = self._add("expand_terms", "", {}, {}, **prepare.official("wordnet", "tags"))
        return inputs

    @cached_property
    def relevance(self) -> Job:
        params = {"similarity": self.settings.relevance.similarity}
        return self._add("score_tags", "", self.tag_inputs, params, cost=costs.per_score(self.dataset.size))

    @cached_property
    def tag_ranking(self) -> Job:
        cost = costs.per_score(self.dataset.size, passes=10)
        return self._add("rank_tags", "", self.tag_inputs, {"dataset": self.dataset.name}, cost=cost)

    def calibration(self, seed: int) -> Job:
        inputs, cost = {"relevance": self.relevance}, costs.per_score(self.dataset.size)
        return self._add("fit_distributions", f"seed{seed}", inputs, {"seed": seed}, cost=cost)

    @cached_property
    def diagnostics(self) -> Job:
        seed = self.settings.seeds[0]
        inputs = {"images": self.images, "relevance": self.relevance, "calibration": self.calibration(seed)}
        params = {"dataset": self.dataset.name, "seed": seed, **self.settings.diagnostics.model_dump()}
        return self._add("diagnose", "", inputs, params, cost=costs.per_score(self.dataset.size))

    def training_sets(self, selection: str, n: int, seed: int) -> Job:
        options = {} if selection == "top_bottom" else getattr(self.settings, selection).model_dump()
        inputs = {"images": self.images, "calibration": self.calibration(seed)}
        params = {"selection": selection, "n": n, "seed": seed, "options": options}
        return self._add(
            "select", f"{selection}-n{n}-seed{seed}", inputs, params, cost=costs.per_score(self.dataset.size)
        )

    def models(self, selection: str, n: int, seed: int, kernel: str, features: Job) -> Job:
        svm, linear = self.settings.svm, kernel == "linear"
        kernels = {name: "linear" if linear else kind for name, kind in sorted(self.dataset.features.items())}
        return self._add(
            "train",
            f"{selection}-n{n}-seed{seed}-{kernel}",
            {
                "images": self.images,
                "features": features,
                "training_sets": self.training_sets(selection, n, seed),
            },
            {"kernels": kernels, "q_pos": svm.q_pos, "q_neg": svm.q_neg}
            | ({} if linear else {"width": svm.width}),
            after=[str(self.preparation.builder.results_dir / FEATURES_CHECKED)],
            cost=costs.training(self.dataset.size, n, kernel),
        )

    def evaluation(self, n: int, seed: int, kernel: str, features: Job | None = None) -> Job:
        selections, features = sorted(self.settings.selections), features or self.features
        models = {selection: self.models(selection, n, seed, kernel, features) for selection in selections}
        sets = {selection: self.training_sets(selection, n, seed) for selection in selections}
        cell = {"dataset": self.dataset.name, "n": n, "kernel": kernel, "seed": seed}
        job = self._add(
            "evaluate",
            f"n{n}-seed{seed}-{kernel}",
            {"images": self.images, "features": features, "training_sets": sets, "models": models},
            {"names": sorted(self.dataset.features), "cell": cell},
            cost=costs.evaluation(self.dataset.size, n, kernel, len(selections)),
        )
        # One selection's entries do not depend on the others, so they outlive a change to those.
        job.params["bases"] = {
            name: digest(job.code["digest"], cell, one.basis) for name, one in models.items()
        }
        return job

    @property
    def sizes(self) -> list[int]:
        """The values of N; none without features."""
        return self.settings.dataset(self.dataset.name).sizes if self.dataset.features else []

    def evaluations(self, n: int | None = None) -> list[Job]:
        """The grid of seeds and kernels, for one N or for all."""
        grid = product([n] if n else self.sizes, self.settings.seeds, self.settings.svm.kernels)
        return [self.evaluation(*cell) for cell in grid]

    @property
    def refined(self) -> Job | None:
        """The refined recipe, if it is asked for and there are features."""
        if not (self.settings.refined and self.sizes):
            return None
        dataset = self.dataset
        return self._add(
            "refined",
            "",
            {"images": self.images, "stems": self.preparation.stems(dataset), "features": self.features},
            {
                "dataset": dataset.name,
                "kernels": dict(sorted(dataset.features.items())),
                "seed": self.settings.seeds[0],
                "terms": dataset.concepts,
            },
            after=[str(self.preparation.builder.results_dir / FEATURES_CHECKED)],
            cost=costs.refined(dataset.size),
        )

    def narrowed(self, concepts: list[str], features: dict[str, str]) -> "Experiments":
        """The same experiments on some of the concepts, with other features."""
        kept = {name: terms for name, terms in self.dataset.concepts.items() if name in concepts}
        return replace(self, dataset=replace(self.dataset, concepts=kept, features=features))
