"""A sweep's tables and plot: each point of the grid against the first."""

from collections.abc import Iterator

import pandas as pd

from tagsvm.report import measures
from tagsvm.report.comparisons import Comparison, compare
from tagsvm.report.figures import maps
from tagsvm.report.figures.canvas import style
from tagsvm.report.figures.files import saved
from tagsvm.report.labels import Labels, labelled
from tagsvm.report.outputs import Files
from tagsvm.report.records import by_dataset, name_of, trainings, where
from tagsvm.report.tables.baselines import comparison_table
from tagsvm.report.tables.files import as_files
from tagsvm.report.tables.sensitivity import diagnostics_table


def _with_points(records: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The column `point` holds the swept values, as in "2, true"."""
    return records.assign(
        point=[", ".join(map(str, values)) for values in records.reindex(columns=keys).to_numpy()]
    )


def _compare_points(title: str, records: pd.DataFrame) -> Comparison:
    return compare(title, records.groupby("point", sort=False))


def _tag_comparisons(tag_ap: pd.DataFrame) -> list[Comparison]:
    return [
        _compare_points(f"{name_of(own)}, tags alone", measures.tag_rankings(own))
        for own in by_dataset(tag_ap).values()
    ]


def _recipe_comparisons(recipes: pd.DataFrame, labels: Labels) -> list[Comparison]:
    return [
        _compare_points(f"{name_of(own)}, {label}", where(own, method=method))
        for own in by_dataset(recipes).values()
        for method, label in labelled(labels.recipes, own["method"]).items()
    ]


def _detector_comparisons(ap: pd.DataFrame, labels: Labels) -> Iterator[Comparison]:
    """For each method over all cells, then in each cell that every point has."""
    methods = labelled(labels.methods, ap["method"])
    for method, label in methods.items():
        yield _compare_points(f"{name_of(ap)}, {label}, mean of all cells", where(ap, method=method))
    cells = list(trainings(ap, labels))
    for n, training, own in cells if len(cells) > 1 else []:
        if own["point"].nunique() == ap["point"].nunique():
            for method, label in labelled(labels.methods, own["method"]).items():
                yield _compare_points(
                    f"{name_of(ap)}, {label}, {training}, N = {n:,}", where(own, method=method)
                )


def _varies(comparison: Comparison) -> bool:
    return pd.Series([one.map for one in comparison.rankers]).nunique() > 1


def write_sweep(
    ap: pd.DataFrame,
    recipes: pd.DataFrame,
    tag_ap: pd.DataFrame,
    concepts: pd.DataFrame,
    keys: list[str],
    labels: Labels,
) -> Files:
    """The records have a column of text for each key, and `tag_ap` only each point's own similarity."""
    ap, recipes, tag_ap, concepts = (_with_points(one, keys) for one in (ap, recipes, tag_ap, concepts))
    swept = ", ".join(keys)
    by_tags = [one for one in _tag_comparisons(tag_ap) if ap.empty or _varies(one)]
    by_recipes = _recipe_comparisons(recipes, labels)
    by_svms = [one for own in by_dataset(ap).values() for one in _detector_comparisons(own, labels)]
    compared = [*by_tags, *by_recipes, *by_svms]
    caption = "MAP at each point of the grid."
    table = comparison_table("sweep", caption, swept, "Gain over the first point", compared)
    table.section_label = "Ranking"
    diagnosed = [point for own in by_dataset(concepts).values() for point in own.groupby("point", sort=False)]
    diagnostics = diagnostics_table("sweep_diagnostics", "Diagnostics of the sweep", swept, diagnosed)
    with style():
        if ap.empty:
            drawing = maps.compared(f"Rankings by tags, over {swept}", by_tags)
        elif any(map(_varies, by_recipes)) and not any(map(_varies, by_svms)):
            drawing = maps.compared(f"Recipes, over {swept}", by_recipes)
        else:
            points = {point: point for point in ap["point"].unique()}
            drawing = maps.map_lines(f"MAP against {swept}", ap, "point", points, swept, labels)
        return as_files(table, diagnostics) | saved("sweep", drawing.figure)
