"""Rule `write_figures`: each figure as PDF and PNG, and their captions."""

import json
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from tagsvm.data.files import replacing, write_text
from tagsvm.report.figures import galleries, scores
from tagsvm.report.figures.gains import gain_histograms
from tagsvm.report.figures.photos import describe_rows
from tagsvm.report.figures.rule_graph import rule_graph
from tagsvm.report.figures.sheet import Drawing, Subject, style
from tagsvm.report.names import dataset_name
from tagsvm.study.entries import Entry, read_entries
from tagsvm.study.job import Job
from tagsvm.study.records import read_records

# With no date in it, the same figure is the same file.
_OPTIONS: dict[str, dict] = {".pdf": {"metadata": {"CreationDate": None}}, ".png": {}}


def run(
    job: Job,
    images: dict[str, Path],
    diagnostics: dict[str, Path],
    training_sets: dict[str, Path],
    evaluations: list[Path],
    shown: dict[str, str],
    rules: dict[str, list[str]],
    pictures: dict[str, list[str]],
    ranking: Path | None = None,
) -> None:
    """`shown` names the data set of the `curves`, and of the images ranked by `tags` and by `detectors`.

    `training_sets` (by selection) and `ranking` are of the last, which a study without features lacks.
    """

    @cache
    def entries(dataset: str) -> dict[str, Entry]:
        """Best-tagged concepts first: they stand in for the paper's, and no label picks them."""
        found = read_entries(diagnostics[dataset])
        return dict(sorted(found, key=lambda pair: -pair[1]["records"][0]["matches"]))

    def subject(dataset: str) -> Subject:
        origin = next(iter(entries(dataset).values()))["records"][0]["origin"]
        return Subject(dataset_name(dataset, origin), origin)

    def describer(dataset: str) -> galleries.Describe:
        return partial(describe_rows, images[dataset], dataset, pictures.get(dataset))

    def drawings() -> Iterator[tuple[int, Drawing]]:
        curves, tags = shown["curves"], shown["tags"]
        yield 3, scores.distributions(subject(curves), entries(curves))
        yield 4, scores.threshold_against_odds(subject(curves), entries(curves))
        yield 5, scores.posteriors(subject(curves), entries(curves))
        yield 6, rule_graph(rules, subject(curves).origin)
        yield 7, galleries.ranked_by_tags(subject(tags), entries(tags), describer(tags))
        if ranking:
            dataset = shown["detectors"]
            concepts = list(entries(dataset))
            yield 2, scores.weights(subject(dataset), concepts, training_sets)
            yield 8, galleries.ranked_by_detectors(subject(dataset), concepts, ranking, describer(dataset))
            yield 9, gain_histograms(subject(dataset), read_records("ap", evaluations))

    described = {}
    with style():
        for number, (figure, caption, gallery) in drawings():
            for suffix, options in _OPTIONS.items():
                with replacing(job.output.with_name(f"figure{number}{suffix}")) as temporary:
                    figure.savefig(temporary, **options)
            described[number] = {"number": number, "caption": caption, "gallery": gallery}
    figures = [described[number] for number in sorted(described)]
    write_text(job.output, json.dumps({"format_version": 1, "figures": figures}, indent=1))
