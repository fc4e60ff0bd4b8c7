"""What the page says of the run itself: what is missing, what the data is, and what it cost."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tagsvm.method.flags import UNTRAINABLE
from tagsvm.report.names import TABLE_TITLES, counted, dataset_name, listed
from tagsvm.report.paper import Reproduced, change_notes, counterpart, printed
from tagsvm.report.records import Records, name_of, origin_of
from tagsvm.report.tables.model import Column, Row, Table, numbers

_TIMES = {
    "jobs": Column("Jobs", 0),
    "seconds": Column("Seconds", 1),
    "memory_mb": Column("Peak MB", 0),
}


@dataclass(frozen=True)
class Run:
    """All that the page shows besides results."""

    digest: str  # of the whole package
    date: str
    command: str  # that repeats the run
    commit: str | None = None
    similarity: str = "cr"
    datasets: dict[str, dict[str, Any]] = field(default_factory=dict)  # pool, test and features of those run
    reproduced: Reproduced = field(default_factory=dict)
    missing: list[dict[str, Any]] = field(default_factory=list)  # archive, advice, dataset and tables
    inputs: list[dict[str, Any]] = field(default_factory=list)  # file, sha256, bytes, obtained, pin and copy
    versions: dict[str, str] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    times: dict[str, dict[str, float]] = field(default_factory=dict)  # by rule, the keys of `_TIMES`


class Notice(NamedTuple):
    """A paragraph at the top. `kind` sets its colour."""

    kind: str
    title: str
    text: str


def missing_notices(run: Run) -> list[Notice]:
    """For each lacking archive: what that costs, and how to get it."""
    notices = []
    for archive in dict.fromkeys(one["archive"] for one in run.missing):
        own = [one for one in run.missing if one["archive"] == archive]
        datasets = dict.fromkeys(dataset_name(one["dataset"], "official") for one in own)
        tables = dict.fromkeys(TABLE_TITLES.get(name, name) for one in own for name in one["tables"])
        cost = f"It is needed for {listed(datasets)}" + (f": {listed(tables)}." if tables else ".")
        notices.append(Notice("alarm", f"Incomplete: {archive} is missing.", f"{cost} {own[0]['advice']}"))
    return notices


def _relation_to_paper(dataset: str, origin: str, reproduced: Reproduced) -> str:
    if origin == "generated":
        return (
            "Generated or stand-in data, not the real data set. Its verdicts show the workflow running and "
            "say nothing of the paper, whose numbers are not compared."
        )
    if counterpart(dataset, origin, reproduced):
        words = "The paper's data, with all of its concepts. The paper's numbers stand beside the results."
        return " ".join([words, *change_notes(reproduced[dataset])])
    is_papers = origin == "official" and dataset in printed()
    what = (
        "the paper's images, but not its concepts or not its features"
        if is_papers
        else "not the paper's data"
    )
    return f"This is no reproduction: it is {what}. The claims are tested here, but no number is compared."


def dataset_notice(dataset: str, records: Records, run: Run) -> Notice:
    """What one data set is, and what its results can say of the paper."""
    facts = run.datasets[dataset]
    origin = origin_of(records.concepts)
    sentences = [
        f"{counted(len(records.concepts), 'concept')}, a pool of {counted(facts['pool'], 'tagged image')} to "
        f"learn from, and {counted(facts['test'], 'test image')}."
    ]
    if records.ap.empty:
        sentences.append("No visual features were at hand, so no detector was trained.")
    else:
        sizes = listed(f"{n:,}" for n in sorted(set(records.ap["n"])))
        seeds = counted(records.ap["seed"].nunique(), "seed")
        sentences.append(f"Features: {listed(facts['features'])}. N = {sizes}, with {seeds}.")
        failed = records.ap["flags"].str.split().map(UNTRAINABLE.intersection).astype(bool)
        if untrained := failed.groupby(records.ap["concept"]).all().sum():
            sentences.append(f"No detector could be trained for {counted(untrained, 'concept')}.")
    sentences.append(_relation_to_paper(dataset, origin, run.reproduced))
    is_exact = counterpart(dataset, origin, run.reproduced) and not run.reproduced[dataset]
    return Notice("plain" if is_exact else "caution", f"{name_of(records.concepts)}.", " ".join(sentences))


def time_table(run: Run) -> Table:
    rows = [Row([rule, *numbers(cost[key] for key in _TIMES)], "") for rule, cost in run.times.items()]
    columns = [Column("Rule"), *_TIMES.values()]
    caption = "What each rule cost, summed over its jobs as each last ran."
    note = "Memory is sampled, and only in long jobs. Rules that always run locally are left out."
    return Table("time", "Time", caption, columns, rows, [note])
