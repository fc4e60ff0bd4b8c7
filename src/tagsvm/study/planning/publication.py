"""The jobs that write results under fixed names."""

from tagsvm.study.job import Job
from tagsvm.study.planning.builder import Builder
from tagsvm.study.planning.cross_domain import CrossDomainJobs
from tagsvm.study.planning.experiments import Experiments
from tagsvm.study.settings import Settings


def plan_publication(
    builder: Builder,
    settings: Settings,
    studies: dict[str, Experiments],
    cross_domain: CrossDomainJobs | None,
    checks: dict[str, Job],
) -> None:
    """Add the result files and their targets."""

    def collect(name: str, parts: list[Job], check: Job) -> Job:
        inputs = {"parts": parts, "checked": check}
        return builder.add(
            f"collect_{name}", name, "collect:run", inputs, {"kind": name}, results=[f"{name}.csv"]
        )

    tag_ap = collect("tag_ap", [study.tag_ranking for study in studies.values()], checks["tags"])
    concepts = collect("concepts", [study.diagnostics for study in studies.values()], checks["tags"])
    ap = collect("ap", [job for study in studies.values() for job in study.evaluations()], checks["features"])
    builder.target("tags", tag_ap, concepts)
    builder.target("ap", ap)
    builder.target("all", tag_ap, concepts, ap)
    if cross_domain:
        builder.target("all", cross_domain.baseline, *cross_domain.evaluations)
