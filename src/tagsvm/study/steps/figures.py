"""Rule `write_figures`."""

from pathlib import Path
from typing import Any

from tagsvm.report.figures import photos
from tagsvm.report.figures.draw import draw_figures
from tagsvm.report.figures.examples import Examples, Pictures
from tagsvm.report.labels import Named, as_labels
from tagsvm.report.outputs import Contents, Files
from tagsvm.report.records import Records
from tagsvm.study.job import Job, Source
from tagsvm.study.steps.entries import Entries
from tagsvm.study.steps.records import read_entries, read_frame


def _pictures(source: Source | None, dataset: str) -> Pictures | None:
    if source is None:
        return None
    place = Path(source.place)
    return (
        photos.from_official(place, dataset) if source.kind == "official" else photos.from_collection(place)
    )


def _rankings(job: Job, first: dict[str, Any]) -> dict[str, dict[str, dict[str, Any]]]:
    """The best images by selection, concept and method, from the evaluation of the first training sets."""
    same = [
        (wildcards["kernel"], path)
        for wildcards, path in job.labelled("evaluations")
        if all(wildcards[name] == first[name] for name in ("dataset", "n", "seed"))
    ]
    rankings: dict[str, dict[str, dict[str, Any]]] = {}
    for entry in read_entries(max(same)[1]):
        for record in entry.get("records", ()):
            by_method = rankings.setdefault(record["selection"], {}).setdefault(record["concept"], {})
            by_method[record["method"]] = (entry["top_rows"], entry["top_scores"])
    return rankings


def run(
    job: Job,
    images: list[Path],
    diagnostics: list[Path],
    rankings: list[Path],
    evaluations: list[Path],
    recipes: list[Path],
    shown_pictures: dict[str, Source],
    labels: Named,
    contents: list[bool],
    **_: Any,
) -> Files:
    examples = {}
    for (wildcards, path), diagnosed in zip(job.labelled("images"), diagnostics, strict=True):
        dataset = wildcards["dataset"]
        sets = [pair for pair in job.labelled("training_sets") if pair[0]["dataset"] == dataset]
        examples[dataset] = Examples(
            diagnostics=Entries(diagnosed),
            images=path,
            pictures=_pictures(shown_pictures.get(dataset), dataset),
            training_sets={wildcards["selection"]: Entries(file) for wildcards, file in sets},
            rankings=_rankings(job, sets[0][0]) if sets else {},
        )
    records = Records(
        tag_ap=read_frame("tag_ap", rankings),
        baselines=read_frame("baselines", recipes),
        **{kind: read_frame(kind, evaluations) for kind in ("ap", "controls", "feature_ap")},
    )
    return draw_figures(examples, records, as_labels(labels), Contents(*contents))
