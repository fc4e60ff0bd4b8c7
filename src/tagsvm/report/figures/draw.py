"""Each figure of a study as PDF and PNG, and their captions."""

import json
from collections.abc import Callable

from tagsvm.report import comparisons
from tagsvm.report.figures import gains, galleries, maps, scores
from tagsvm.report.figures.canvas import Drawing, style
from tagsvm.report.figures.examples import Examples, best_for
from tagsvm.report.figures.files import saved
from tagsvm.report.figures.rule_graph import rule_graph
from tagsvm.report.labels import Labels
from tagsvm.report.outputs import CAPTIONS, Contents, Files, figure_names
from tagsvm.report.records import Records


def _drawers(examples: list[Examples], records: Records, labels: Labels) -> dict[str, Callable[[], Drawing]]:
    trained = [one for one in examples if one.training_sets]
    ap = records.ap
    return {
        "figure2": lambda: scores.weights(best_for(trained, "beach"), labels),
        "figure3": lambda: scores.distributions(best_for(examples, "beach", "cars")),
        "figure4": lambda: scores.threshold_against_odds(best_for(examples, "beach", "cars")),
        "figure5": lambda: scores.posteriors(best_for(examples, "beach", "cars")),
        "figure6": rule_graph,
        "figure7": lambda: galleries.ranked_by_tags(best_for(examples, *galleries.PAPERS_CONCEPTS)),
        "figure8": lambda: galleries.ranked_by_detectors(best_for(trained, "tree"), ap, labels),
        "figure9": lambda: gains.gain_histograms(ap, labels),
        "map_by_n": lambda: maps.map_by_n(ap, labels),
        "controls": lambda: gains.controls(ap, records.controls, labels),
        "baselines": lambda: maps.compared(
            "Baselines beside the paper's best cell", comparisons.baselines(records.baselines, ap, labels)
        ),
        "features": lambda: maps.compared(
            "Each feature beside late fusion", comparisons.features(records.feature_ap, ap)
        ),
        "similarities": lambda: maps.compared(
            "Rankings by tags alone", comparisons.similarities(records.tag_ap, labels)
        ),
    }


def draw_figures(
    examples: dict[str, Examples], records: Records, labels: Labels, contents: Contents
) -> Files:
    """`examples` go by data set. Each figure of single concepts shows the data set that suits it best."""
    drawers = _drawers(list(examples.values()), records, labels)
    files: Files = {}
    described = []
    with style():
        for name in figure_names(contents):
            figure, caption, gallery = drawers[name]()
            files |= saved(name, figure)
            number = int(name.removeprefix("figure")) if name.startswith("figure") else None
            described.append({"name": name, "number": number, "caption": caption, "gallery": gallery})
    return files | {CAPTIONS: json.dumps({"format_version": 1, "figures": described}, indent=1).encode()}
