"""Whole reports from made-up records, written in the order that a study writes them."""

import re
from dataclasses import replace

import pandas as pd

from tagsvm.report.figures.draw import draw_figures
from tagsvm.report.outputs import Contents
from tagsvm.report.page.run import Run
from tagsvm.report.page.write import write_report
from tagsvm.report.paper import printed
from tagsvm.report.records import Records
from tagsvm.report.tables.cross_domain import cross_domain_table
from tagsvm.report.tables.detectors import map_table
from tagsvm.report.tables.tags import tag_tables
from tests.report import made_up

EVERYTHING = Contents(*[True] * len(Contents._fields))
RUN = Run(
    digest="0123456789abcdef" * 4,
    date="2015-06-01",
    command="snakemake --cores 2",
    commit="abc1234",
    inputs=[
        {"file": "tags.zip", "sha256": "ab" * 32, "bytes": 10**9, "obtained": "downloaded", "pin": "differs"}
        | {"copy": "a third party's (example.org/mirror)"}
    ],
    versions={"Python": "3.12.1"},
    settings={"seeds": [0]},
    times={"train": {"jobs": 4, "seconds": 3.0, "memory_mb": 200}},
)
MISSING = {
    "archive": "features.rar",
    "advice": "Place it in raw/.",
    "dataset": "nuswide",
    "tables": ["table4"],
}


def write_all(records, examples, labels=made_up.LABELS, contents=EVERYTHING, draw=True, **run):
    facts = {"pool": 5000, "test": 3000, "features": ["colour", "edges"]}
    run = replace(RUN, datasets=dict.fromkeys(records.concepts["dataset"], facts), **run)
    built = [tag_tables(records.tag_ap, records.concepts, labels, run.reproduced)] if contents.tags else []
    for _, ap in records.ap.groupby(["dataset", "n"], sort=False):
        built.append(map_table(ap, labels, run.reproduced))
    if len(records.cross_domain):
        both = records.cross_domain, records.cross_domain_baseline
        built.append(cross_domain_table(*both, None, labels, run.reproduced))
    figures = draw_figures(examples, records, labels, contents) if draw else {}
    report = write_report(records, labels, contents, [one.json for one in built], figures, run)
    return {path: content for one in built for path, content in one.files.items()} | figures | report


def words_of(files):
    page = files["report.html"].decode()
    words = re.sub(r"<(script|style)>.*?</\1>|<[^>]*>", " ", page, flags=re.DOTALL)
    assert not re.search(r"\b(nan|None)\b", words)
    return " ".join(words.split())


def one_dataset(added=(), ap=lambda row: 0.2, n=(100, 200), **source):
    """The records of a study with every part, but Table VIII."""
    grid = {"method": [*made_up.METHODS, *added], "selection": [*made_up.SELECTIONS, *added], "n": n}
    recipes = [*made_up.RECIPES, *added]
    return {
        "tag_ap": made_up.tag_aps(metric=[*made_up.METRICS, *added], **source),
        "concepts": made_up.diagnostics(**source),
        "ap": made_up.aps(ap, **grid, **source),
        "controls": made_up.controls(ap, **grid, **source),
        "feature_ap": made_up.aps(lambda row: 0.05, feature=["colour", "edges"], **grid, **source),
        "baselines": made_up.detectors(lambda row: 0.05 * len(row["method"]), method=recipes, **source),
    }


def _near_the_paper(row):
    maps = printed()[row["dataset"]]["maps"][row["n"]][row["selection"]][row["kernel"]]
    value = maps[{"svm": 0, "s_svm": 1, "p_svm": 4}[row["method"]]]
    return value * {"class_mean": 0.95, "q_pos_1": 1.07, "q_pos_2": 1.04}.get(row.get("control"), 1.02)


def like_the_papers(folder):
    """Two official data sets with the paper's values beside them, Table VIII, and an awkward concept."""
    nuswide = one_dataset(ap=_near_the_paper, n=[2000], dataset="nuswide", origin="official", concepts=40)
    source = {"dataset": "mirflickr", "origin": "official"}
    mirflickr = one_dataset(ap=_near_the_paper, n=[2000, 4000, 6000], **source)
    tables = {kind: pd.concat([nuswide[kind], mirflickr[kind]], ignore_index=True) for kind in nuswide}
    tables["cross_domain"] = made_up.aps(n=[4000], kernel=["nonlinear"], concepts=11, **source)
    tables["cross_domain_baseline"] = made_up.detectors(lambda row: 0.05, concepts=11, **source)
    records = Records(
        **{kind: one.replace({"concept": {"c0": made_up.AWKWARD_CONCEPT}}) for kind, one in tables.items()}
    )
    records.concepts.loc[3, "threshold"] = float("nan")
    examples = {name: made_up.examples(folder, records.of(name).concepts.reset_index()) for name in printed()}
    return write_all(records, examples, reproduced={"nuswide": [], "mirflickr": ["svm.q_pos = 2.0"]})


def with_added(folder, added, **options):
    records = Records(**one_dataset(added, concepts=6, origin="generated"))
    kinds = [*made_up.METHODS, *added], [*made_up.SELECTIONS, *added]
    examples = {"mine": made_up.examples(folder, records.concepts, *kinds)}
    return write_all(records, examples, made_up.labels(added), **options)


def save(files, folder):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
