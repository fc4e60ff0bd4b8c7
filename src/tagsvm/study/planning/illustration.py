"""The job that draws the figures, each from the data set that suits it best."""

from collections.abc import Iterable

from tagsvm.data.collection import layout
from tagsvm.data.official.catalogue import MIRFLICKR_PICTURES
from tagsvm.data.official.inputs import locate
from tagsvm.study.job import Job
from tagsvm.study.plan import Plan, needs, products
from tagsvm.study.planning.builder import Builder
from tagsvm.study.planning.costs import per_image
from tagsvm.study.planning.experiments import Experiments


def _picture_source(builder: Builder, study: Experiments) -> list[str] | None:
    if folder := study.dataset.folder:
        return ["pictures", str(folder)] if layout.has_pictures(folder) else None
    if study.dataset.name == "mirflickr" and locate(builder.data_dir, MIRFLICKR_PICTURES):
        return ["official", str(builder.data_dir), "mirflickr", MIRFLICKR_PICTURES.part]
    return None


def _family(rule: str) -> str:
    """Rules that differ only in the file that they write are drawn as one."""
    start = rule.partition("_")[0]
    return {"check": "check_*", "collect": "write_*", "write": "write_*"}.get(start, rule)


def _rule_graph(plan: Plan, results: list[Job]) -> dict[str, list[str]]:
    jobs = plan.jobs_behind([job.outputs[0] for job in results])
    maker = {path: _family(job.rule) for job in jobs for path in products(job)}
    graph: dict[str, set[str]] = {}
    for job in jobs:
        graph.setdefault(_family(job.rule), set()).update(maker[path] for path in needs(job) if path in maker)
    return {rule: sorted(graph[rule] - {rule}) for rule in sorted(graph)}


def plan_figures(builder: Builder, studies: dict[str, Experiments], results: list[Job]) -> Job:
    """Figure 6 shows the rules behind `results`."""
    sources = {name: source for name, study in studies.items() if (source := _picture_source(builder, study))}

    def best(candidates: Iterable[str], *concepts: str) -> str:
        """The first data set with most of the paper's concepts; among those, one with pictures."""
        return max(
            candidates,
            key=lambda name: (len(studies[name].dataset.concepts.keys() & concepts), name in sources),
        )

    shown = {
        "curves": best(studies, "beach", "cars"),
        "tags": best(studies, "castle", "cityscape", "dancing"),
    }
    trained = {name: study for name, study in studies.items() if study.sizes}
    inputs: dict = {
        "training_sets": {},
        "evaluations": [job for study in trained.values() for job in study.evaluations(max(study.sizes))],
    }
    if trained:
        shown["detectors"] = best(trained, "tree")
        study = trained[shown["detectors"]]
        settings, n = study.settings, min(study.sizes)
        seed, kernel = settings.seeds[0], max(settings.svm.kernels)
        inputs["training_sets"] = {
            one: study.training_sets(one, n, seed) for one in sorted(settings.selections)
        }
        inputs["ranking"] = study.evaluation(n, seed, kernel)
    inputs["images"] = {name: studies[name].images for name in shown.values()}
    inputs["diagnostics"] = {name: studies[name].diagnostics for name in shown.values()}
    pictures = {name: sources[name] for use, name in shown.items() if use != "curves" and name in sources}
    numbers = range(2, 10) if trained else range(3, 8)
    return builder.add(
        "write_figures",
        "figures",
        "tagsvm.report.figures.step:run",
        inputs,
        {"shown": shown, "rules": _rule_graph(builder.plan, results)},
        sources=list(pictures.values()),
        unhashed={"pictures": pictures},
        cost=max(per_image(studies[name].dataset.size) for name in shown.values()),
        results=[
            "figures/captions.json",
            *(f"figures/figure{number}.{suffix}" for number in numbers for suffix in ("pdf", "png")),
        ],
    )
