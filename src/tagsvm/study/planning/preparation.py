"""The jobs from raw files to prepared data. Studies that share a data folder share their outputs."""

from pathlib import Path
from typing import Any

from tagsvm.data.collection import layout
from tagsvm.data.official.inputs import expect_downloads, is_present
from tagsvm.study.job import Job
from tagsvm.study.planning import costs
from tagsvm.study.planning.builder import Builder
from tagsvm.study.planning.datasets import Dataset
from tagsvm.study.settings import Downloads, Relevance

_BROWN_UNITS = {"brown": "document", "brown_paragraphs": "paragraph", "brown_sentences": "sentence"}
PARTS = ("tags", "features")


class Preparation:
    """Plans the preparation, and remembers which official inputs that needs."""

    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self.markers: dict[str, dict[str, str]] = {part: {} for part in PARTS}
        self._to_write: dict[Path, int] = {}

    def official(self, dataset: str, part: str) -> dict:
        """The arguments of `Builder.add` for a job that reads an official download."""
        data_dir = str(self.builder.data_dir)
        source = ["official", data_dir, dataset, part]
        if dataset not in self.markers[part]:
            expect_downloads(self.builder.data_dir, dataset, part)
        name = f"{dataset}-{part}.{self.builder.fingerprint(*source)[:16]}.ready"
        marker = self.markers[part][dataset] = str(self.builder.prepared_dir / "download" / name)
        return {"sources": [source], "unhashed": {"data_dir": data_dir}, "after": [marker]}

    def _add(self, rule: str, *arguments: Any, **options: Any) -> Job:
        return self.builder.add(rule, *arguments, shared=True, **options)

    def images(self, dataset: Dataset) -> Job:
        """Ids, tags, split and labels."""
        name, cost = dataset.name, costs.per_image(dataset.size)
        if dataset.folder is None:
            where = self.official(name, "tags")
            return self._add(
                "prepare_images", name, "read_official:images", {}, {"dataset": name}, cost=cost, **where
            )
        where = {"sources": [["tags", str(dataset.folder)]], "unhashed": {"folder": str(dataset.folder)}}
        return self._add("prepare_images", name, "read_collection:run", cost=cost, **where)

    def features(self, dataset: Dataset, names: list[str], from_pictures: bool = False) -> Job:
        """A collection's features by these names, or all of an official data set's."""
        name, inputs = dataset.name, {"images": self.images(dataset)}
        if dataset.folder is None:
            where, cost = self.official(name, "features"), costs.per_value(dataset.size)
            job = self._add(
                "prepare_features",
                name,
                "read_official:features",
                inputs,
                {"dataset": name},
                cost=cost,
                **where,
            )
            self._to_write[job.output] = 4 * dataset.size.images * dataset.size.dimensions
            return job
        folder, names = str(dataset.folder), sorted(names)
        computed = from_pictures or not set(names) <= set(layout.stored_features(dataset.folder))
        return self._add(
            "prepare_features",
            name,
            "read_features:run",
            inputs,
            {"names": names, "from_pictures": from_pictures},
            sources=[["pictures" if from_pictures else "features", folder, *names]],
            unhashed={"folder": folder},
            cost=(costs.per_picture if computed else costs.per_value)(dataset.size),
        )

    def feature_file(self, dataset: Dataset, path: str, name: str) -> Job:
        """One feature from a text file with a line for each image."""
        where = {
            "sources": [["file", path]],
            "unhashed": {"path": path},
            "cost": costs.per_value(dataset.size),
        }
        inputs = {"images": self.images(dataset)}
        return self._add(
            "prepare_features", dataset.name, "read_feature_file:run", inputs, {"name": name}, **where
        )

    def stems(self, dataset: Dataset) -> Job:
        """The stemmed tags."""
        inputs = {"images": self.images(dataset)}
        return self._add(
            "stem_tags", dataset.name, "stem_tags:run", inputs, cost=costs.per_image(dataset.size)
        )

    def corpus(self, dataset: Dataset, relevance: Relevance) -> Job:
        """The texts that word similarities are counted in."""
        if relevance.corpus == "tags":
            inputs = {"images": self.images(dataset), "stems": self.stems(dataset)}
            return self._add(
                "build_corpus",
                dataset.name,
                "build_corpus:from_tags",
                inputs,
                cost=costs.per_image(dataset.size),
            )
        if path := relevance.corpus_file:
            self.builder.fingerprint("file", path)  # names a missing file
            cost = costs.per_image(costs.Size(Path(path).stat().st_size // 100, 0, 0, 0, 0))
            where = {"sources": [["file", path]], "unhashed": {"path": path}}
            return self._add("build_corpus", "file", "build_corpus:from_file", cost=cost, **where)
        unit, where = {"unit": _BROWN_UNITS[relevance.corpus]}, self.official("brown", "tags")
        return self._add("build_corpus", relevance.corpus, "build_corpus:from_brown", {}, unit, **where)

    def add_downloads(self, downloads: Downloads) -> None:
        """One job for all that the tag experiments need, then one for the features. Call this last."""
        builder, earlier = self.builder, list[str]()
        needs = {part: [[dataset, part] for dataset in self.markers[part]] for part in PARTS}
        # Scores and models take about as much again as the prepared features.
        feature_bytes = 2 * sum(size for path, size in self._to_write.items() if not path.exists())
        for part, markers in self.markers.items():
            if not markers:
                continue
            for dataset, marker in markers.items():
                if not is_present(builder.data_dir, dataset, part):
                    Path(marker).unlink(missing_ok=True)
            options = {
                "data_dir": str(builder.data_dir),
                "needs": needs[part],
                "later": needs["features"] if part == "tags" else [],
                "work_bytes": feature_bytes if part == "features" else 0,
                **downloads.model_dump(),
            }
            job = builder.add(f"download_{part}", part, "download:run", unhashed=options, after=earlier)
            job.outputs = earlier = list(markers.values())
            builder.target("download", builder.plan.add(job))
