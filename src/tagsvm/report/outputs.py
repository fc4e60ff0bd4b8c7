"""The names of the result files, which follow from the settings alone. The rules import this."""

from typing import NamedTuple

Files = dict[str, bytes]  # by path under results_dir

PAPER_GRID = {
    ("nuswide", 2000): "table4",
    ("mirflickr", 2000): "table5",
    ("mirflickr", 4000): "table6",
    ("mirflickr", 6000): "table7",
}
TAG_TABLES = ("table1", "table2", "table3", "thresholds")
SENSITIVITY_TABLES = ("sensitivity", "sensitivity_diagnostics")
CAPTIONS = "figures/captions.json"


class Contents(NamedTuple):
    """What a study has."""

    tags: bool = True  # any data set at all
    detectors: bool = False
    controls: bool = False
    baselines: bool = False
    features: bool = False  # a data set with several
    several_sizes: bool = False


def table_files(*names: str) -> list[str]:
    return [f"tables/{name}.{suffix}" for name in names for suffix in ("csv", "md", "tex")]


def drawing_files(*names: str) -> list[str]:
    return [f"figures/{name}.{suffix}" for name in names for suffix in ("pdf", "png")]


SWEEP_FILES = [*table_files("sweep", "sweep_diagnostics"), *drawing_files("sweep")]


def map_table_name(dataset: str, n: int) -> str:
    return PAPER_GRID.get((dataset, n), f"map_{dataset}_n{n}")


def _extras(contents: Contents) -> list[str]:
    """What the paper lacks. Each has a table and a figure of this name."""
    present = {
        "controls": contents.controls,
        "baselines": contents.baselines,
        "features": contents.features,
        "similarities": contents.tags,
    }
    return [name for name in present if present[name]]


def figure_names(contents: Contents) -> list[str]:
    numbers = range(2, 10) if contents.detectors else range(3, 8) if contents.tags else [6]
    by_size = ["map_by_n"] if contents.several_sizes else []
    return [*(f"figure{number}" for number in numbers), *by_size, *_extras(contents)]


def report_table_names(contents: Contents) -> list[str]:
    return ["verdicts", "claims", *(["gains"] if contents.detectors else []), *_extras(contents)]


def figure_files(contents: Contents) -> list[str]:
    return [CAPTIONS, *drawing_files(*figure_names(contents))]


def report_files(contents: Contents) -> list[str]:
    return ["report.html", "summary.txt", *table_files(*report_table_names(contents))]
