"""The files of whole reports and sweeps, with any part absent."""

import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from tagsvm.report import outputs
from tagsvm.report.outputs import Contents
from tagsvm.report.records import Records
from tagsvm.report.sweep import write_sweep
from tagsvm.report.tables.baselines import similarities_table
from tagsvm.report.tables.files import as_files
from tagsvm.report.tables.tags import ranking_table
from tests.report import made_up, reports
from tests.report.reports import MISSING, words_of

pytestmark = pytest.mark.filterwarnings("error:::tagsvm.report", "error:::matplotlib")


def read(files, name):
    return pd.read_csv(io.BytesIO(files[f"tables/{name}.csv"]))


@pytest.fixture
def unsaved(monkeypatch):
    """Figures are built but, to save time, not rendered."""
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: None)


def test_the_files_are_those_that_were_promised(papers_files):
    tables = outputs.table_files(*outputs.TAG_TABLES, *outputs.PAPER_GRID.values(), "table8")
    promised = [*tables, *outputs.figure_files(reports.EVERYTHING), *outputs.report_files(reports.EVERYTHING)]
    assert sorted(papers_files) == sorted(promised)


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("outputs, tagsvm.report.labels", "numpy"),
        ("tables.tags, tagsvm.report.tables.detectors, tagsvm.report.tables.baselines", "scipy.special"),
        ("page.write", "matplotlib"),
        ("figures.draw", "scipy.stats"),
    ],
)
def test_an_entry_point_imports_only_what_it_uses(module, unwanted):
    code = f"import sys, tagsvm.report.{module}; print(*sys.modules)"
    assert not {unwanted, "tagsvm.study"} & set(
        subprocess.check_output([sys.executable, "-c", code], text=True).split()
    )


def test_the_summary_has_the_maps_the_baselines_and_the_verdicts(papers_files):
    summary = papers_files["summary.txt"].decode()
    assert summary.startswith("Table IV.")
    assert f"{read(papers_files, 'table5')['s-SVM MAP'][2]:.4f}" in summary
    assert summary.index("Table VIII") < summary.index("Refined recipe") < summary.index("Controlled")


def test_with_no_data_set_the_report_says_what_is_missing(unsaved):
    files = reports.write_all(Records(), {}, contents=Contents(tags=False), missing=[MISSING])
    notice = "Incomplete: features.rar is missing. It is needed for NUS-WIDE: Table IV. Place it in raw/."
    assert " ".join(files["summary.txt"].decode().split()) == notice
    assert f"hold up? {notice}" in words_of(files)


def test_tags_alone_give_a_report(tmp_path, unsaved):
    records = Records(made_up.tag_aps(), made_up.diagnostics())
    examples = {"mine": made_up.examples(tmp_path, records.concepts, selections=[])}
    files = reports.write_all(records, examples, contents=Contents(), missing=[MISSING])
    assert files["summary.txt"].decode().split("\n\n")[1].startswith("Table II.")
    assert "not tested This needs features" in words_of(files)
    assert "as the paper prints it" in words_of(files)


def test_a_study_that_measured_nothing_tests_nothing(tmp_path, unsaved):
    tables = reports.one_dataset(concepts=6)
    for table in tables.values():
        table[table.filter(regex="^(ap|js_|threshold_a|lambda_a|mean_|label_error)").columns] = np.nan
    records = Records(**tables)
    files = reports.write_all(records, {"mine": made_up.examples(tmp_path, records.concepts)})
    assert set(read(files, "claims")["Verdict"]) == {"not tested"}
    assert "Not drawn" in words_of(files) and "no MAP, since no test image" in words_of(files)


def test_added_methods_reach_the_tables_and_tests_but_no_verdict(tmp_path, unsaved):
    files = reports.with_added(tmp_path, ["mine0"])
    having = {path[7:-4] for path in files if path.endswith(".csv") and b"My <method> 0" in files[path]}
    maps = {"map_mine_n100", "map_mine_n200"}
    assert having == maps | {"table2", "similarities", "gains", "controls", "baselines"}


def sweep_of(**options):
    grid = {"svm.q_pos": ["5", "1"], "uniform.refill": ["false", "true"]}
    ap = made_up.aps(lambda row: 0.2 + 0.1 * (row["svm.q_pos"] == "1"), n=[100], **grid, **options)
    return (
        ap,
        ap[:0],
        made_up.tag_aps(metric=["cr"], **grid),
        made_up.diagnostics(**grid),
        list(grid),
        made_up.LABELS,
    )


def test_a_sweep_tests_each_point_against_the_first():
    files = write_sweep(*sweep_of())
    assert sorted(files) == sorted(outputs.SWEEP_FILES)
    table = read(files, "sweep").set_index("Ranking")
    for ranking in ("mine, s-SVM, mean of all cells", "mine, SVM, Uniform, linear, N = 100"):
        rows = table.loc[ranking]
        assert list(rows["svm.q_pos, uniform.refill"]) == ["5, false", "5, true", "1, false", "1, true"]
        assert list(rows["Gain over the first point Mean"][1:]) == pytest.approx([0, 0.1, 0.1])
        assert list(rows["Gain over the first point p"] < 0.05) == [False, False, True, True]


def test_only_a_concept_without_an_ap_is_said_to_be_left_out(unsaved):
    ap, recipes, tag_ap, *rest = sweep_of()
    tag_ap = tag_ap.assign(ap=np.nan, flags="no_positive")  # a pool without labels
    tag_ap.loc[tag_ap["concept"] == "c1", "ap_all"] = np.nan
    files = write_sweep(ap[:0], recipes, tag_ap, *rest)
    files |= as_files(similarities_table(tag_ap, made_up.LABELS), ranking_table(tag_ap, made_up.LABELS, {}))
    for name in ("sweep", "similarities", "table2"):
        assert set(read(files, name)["flags"]) == {"no_positive: c1"}


def test_a_sweep_may_change_the_cells_themselves_or_have_no_detector(unsaved):
    ap, *rest = sweep_of()
    changing = ap[(ap["kernel"] == "linear") == (ap["svm.q_pos"] == "5")]
    assert len(read(write_sweep(changing, *rest), "sweep").query("Ranking.str.contains('SVM')")) == 3 * 4
    assert set(read(write_sweep(ap[:0], *rest), "sweep")["Ranking"]) == {"mine, tags alone"}
