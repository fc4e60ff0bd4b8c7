"""The whole plan of a study."""

from pathlib import Path

from tagsvm.study.digests import FileDigests
from tagsvm.study.job import Job
from tagsvm.study.plan import DIGEST_STORE, Plan
from tagsvm.study.planning.builder import Builder
from tagsvm.study.planning.cross_domain import plan_cross_domain
from tagsvm.study.planning.datasets import study_datasets
from tagsvm.study.planning.experiments import Experiments
from tagsvm.study.planning.preparation import Preparation
from tagsvm.study.planning.publication import plan_publication
from tagsvm.study.settings import Settings

STAGES = {
    "prepare": ("prepare_images", "prepare_features", "stem_tags", "build_corpus"),
    "relevance": ("score_tags",),
    "distributions": ("fit_distributions",),
    "training_sets": ("select",),
    "models": ("train",),
}


def _check_inputs(builder: Builder, settings: Settings, part: str, prepared: list[Job]) -> Job:
    """Records the sources of prepared data. Training waits for it, so bad data stops a run early."""
    behind = builder.plan.jobs_behind([job.outputs[0] for job in prepared])
    sources = list({tuple(source): source for job in behind for source, _ in job.sources}.values())
    return builder.add(
        f"check_{part}",
        part,
        "check_inputs:run",
        {"prepared": prepared},
        {"sources": sources, "checksums": settings.downloads.checksums},
        results=[f"inputs/{part}.json"],
    )


def make_plan(settings: Settings) -> Plan:
    """Every job of every target. Nothing is read but small files and the digests of the inputs."""
    file_digests = FileDigests(DIGEST_STORE)
    builder = Builder(Path(settings.results_dir), Path(settings.data_dir), file_digests)
    preparation = Preparation(builder)
    studies = {one.name: Experiments(preparation, settings, one) for one in study_datasets(settings)}
    cross_domain = plan_cross_domain(studies)

    tags = [job for study in studies.values() for job in study.tag_inputs.values()]
    features = [study.features for study in studies.values() if study.sizes]
    features += cross_domain.features if cross_domain else []
    checks = {"tags": _check_inputs(builder, settings, "tags", tags)}
    checks["features"] = _check_inputs(builder, settings, "features", [*tags, *features])

    plan_publication(builder, settings, studies, cross_domain, checks)
    preparation.add_downloads(settings.downloads)
    in_study = builder.plan.jobs_behind(builder.plan.targets["all"])
    for stage, rules in STAGES.items():
        builder.target(stage, *(job for job in in_study if job.rule in rules))
    builder.plan.targets.setdefault("download", [])
    file_digests.save()
    return builder.plan
