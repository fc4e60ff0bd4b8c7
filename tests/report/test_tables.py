import csv
import io
import shutil
import subprocess
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tagsvm.errors import InputError
from tagsvm.report.names import GENERATED
from tagsvm.report.outputs import SENSITIVITY_TABLES, table_files
from tagsvm.report.tables.baselines import baselines_table, features_table, refined_table, similarities_table
from tagsvm.report.tables.detectors import map_table
from tagsvm.report.tables.files import FORMS, as_files, read_tables
from tagsvm.report.tables.gains import controls_table, gains_table
from tagsvm.report.tables.latex import as_latex
from tagsvm.report.tables.model import Column, Number, Row, Table
from tagsvm.report.tables.plain import as_csv, as_markdown, for_terminal
from tagsvm.report.tables.sensitivity import sensitivity_tables
from tagsvm.report.tables.tags import fits_table, ranking_table, thresholds_table
from tests.report import made_up
from tests.report.made_up import LABELS, table_of

AWKWARD = ["<script>", "=1+1", "50%_off", "東京", "[x]", "*a|b*", r"\input{x}$&#^~", "café--ø", "a\nb"]


def awkward_table():
    rows = [Row([text, Number(-0.5)], "collection", AWKWARD[2], {"any_term": [text]}) for text in AWKWARD]
    return Table("awkward", "Awkward", " ".join(AWKWARD), [Column("Word"), Column("AP", 4)], rows)


def test_a_row_worked_by_hand():
    ap = made_up.aps(n=[100], seed=[0, 1], concepts=4, selection=["uniform"], kernel=["linear"])
    by_hand = {
        ("svm", 0): [0.1, 0.2, 0.01, np.nan],
        ("s_svm", 0): [0.11, 0.1, 0.05, np.nan],  # +10%, -50%, +400%
        ("svm", 1): [0.2, 0.2, 0.03, np.nan],
        ("s_svm", 1): [0.2, 0.3, 0.03, np.nan],  # 0, +50%, 0
    }
    for (method, seed), values in by_hand.items():
        ap.loc[(ap["method"] == method) & (ap["seed"] == seed), "ap"] = values
    ap.loc[ap["concept"] == "c3", "ap"] = np.nan
    ap["size"] = ap["concept"].map({"c0": 100, "c1": 150, "c2": 0, "c3": 200})
    ap["flags"] = ap["concept"].map({"c3": "no_positive", "c2": "few_matches"}).fillna("")
    table = table_of(map_table(ap, LABELS, {}))
    (row,) = csv.DictReader(io.StringIO(as_csv(table)))
    expected = {
        "Size": 150,
        "SVM MAP": (0.31 + 0.43) / 6,
        "SVM MAP s.d.": 0.04 / 2**0.5,
        "s-SVM MAP": (0.26 + 0.53) / 6,
        "s-SVM C": (120 + 50 / 3) / 2,
        "s-SVM Median": 5,
        "s-SVM D": 50,
    }
    assert {name: float(row[name]) for name in expected} == pytest.approx(expected)
    assert row["flags"] == "few_matches: c2; no_positive: c3"
    assert "3 concepts" in table.caption
    assert all("matches: c2" in form(table) for form in (for_terminal, *FORMS))


def test_table_2_gives_no_map_over_some_of_the_concepts():
    tag_ap = made_up.tag_aps(metric=["cr", "mine0"])
    tag_ap.loc[(tag_ap["metric"] == "mine0") & (tag_ap["concept"] != "c0"), "ap_eq14"] = np.nan
    tag_ap.loc[tag_ap["concept"].isin(["c2", "c3"]), tag_ap.filter(regex="^(ap|prior)").columns] = np.nan
    new, old = ranking_table(tag_ap, made_up.labels(["mine0"]), {}).rows
    assert values(new) == pytest.approx([0.3, 0.3, 0.2, 0.05])
    assert values(old) == pytest.approx([0.3, np.nan, 0.2, 0.05], nan_ok=True)


def test_votes_and_means_use_the_concepts_that_every_family_fits():
    concepts = made_up.diagnostics(concepts=3)
    concepts[["js_relevant_gaussian", "js_relevant_weibull", "js_relevant_gamma"]] = [
        [0.1, 0.2, 0.3],
        [0.5, 0.2, 0.3],
        [0.9, np.nan, np.nan],
    ]
    rows = fits_table(concepts, {}).rows
    assert [row.cells[1].value for row in rows] == pytest.approx([0.3, 0.2, 0.3])
    assert [row.cells[3].value for row in rows] == [1, 1, 0]


def test_the_five_statistics_by_hand():
    concepts = made_up.diagnostics(concepts=3).assign(
        threshold_a=0.2, threshold_b=[0.1, 0.2, 0.6], mean_threshold_shift=[1, 2, 3], score_range=[1, 1, 4]
    )
    (row,) = thresholds_table(concepts, {}).rows
    assert [cell.value for cell in row.cells[1:]] == pytest.approx([3, 0.1, 0.07**0.5, 2, 1, 2])


def values(row):
    return [cell.value for cell in row.cells[1:]]


def test_baselines_are_set_against_the_papers_best_cell():
    best = {"selection": "uniform", "kernel": "nonlinear", "method": "p_svm", "n": 200}
    ap = made_up.aps(
        lambda row: 0.9 if row["method"] == "mine0" else 0.3 if best.items() <= row.items() else 0.2,
        method=[*made_up.METHODS, "mine0"],
    )
    maps = {"mine0": 0.1, "refined": 0.45, "logistic": 0.301}
    baselines = made_up.detectors(lambda row: maps[row["method"]], method=maps)
    labels = made_up.labels(["mine0"])
    table = baselines_table(baselines, ap, labels)
    assert table.rows[0].section == "mine. Best cell: Uniform, non-linear, p-SVM, N = 200"
    assert [row.cells[1].value for row in table.rows] == pytest.approx([0.3, 0.45, 0.301, 0.1])
    assert [row.cells[2].value for row in table.rows[1:]] == pytest.approx([0.15, 0.001, -0.2])
    cell = ap[(ap[list(best)] == pd.Series(best)).all(axis=1)]
    weakest = stats.ttest_rel(baselines.query("method == 'logistic'")["ap"], cell["ap"])
    assert table.rows[2].cells[-1].value == pytest.approx(weakest.pvalue)
    assert table.notes[0].startswith("Refined recipe. This is tagsvm's own")

    (row,) = table_of(refined_table(baselines, ap, labels)).rows
    assert row.cells[0] == "Uniform, non-linear, p-SVM, N = 200"
    assert values(row)[:4] == pytest.approx([400, 0.3, 0.45, 0.15])


def test_features_are_set_against_the_fusion_of_the_same_cells():
    ap = made_up.aps(lambda row: row["n"] / 500)
    alone = made_up.aps(lambda row: len(row["feature"]) / 100, n=[100], feature=["colour", "edges"])
    rows = features_table(alone, ap).rows[:3]
    assert [row.cells[0] for row in rows] == ["Late fusion", "colour", "edges"]
    assert [row.cells[1].value for row in rows] == pytest.approx([0.2, 0.06, 0.05])
    assert rows[2].cells[2].value == pytest.approx(-0.15)


def test_a_row_of_controls_by_hand():
    levels = {"class_mean": 0.25, "q_pos_1": 0.22, "q_pos_2": 0.21, "none": 0.4}
    controls = made_up.controls(lambda row: levels[row["control"]])
    ap = made_up.aps(lambda row: 0.3 if row["method"] == "s_svm" else 0.2)
    sections = dict(controls_table(ap, controls, LABELS).sections())
    row = sections["mine, s-SVM, N = 200"][2]
    assert row.cells[0] == "Uniform, linear"
    assert values(row)[:8] == pytest.approx([400, 20, 0.3, 0.25, 0.2, 0.22, 0.21, 0.05])
    equal = values(sections["mine, p-SVM, N = 100, cut to equal sizes"][0])
    assert equal[2:8] == pytest.approx([0.4, 0.25, 0.4, np.nan, np.nan, 0.15], nan_ok=True)


def test_sensitivity_by_hand():
    def ap(row):
        is_reached = (row["choice"], row["selection"]) == ("uniform.bins = 10", "uniform")
        return 0.2 + is_reached * {"svm": 0.01, "s_svm": 0.05, "p_svm": -0.01}[row["method"]]

    choices = {"choice": ["as set", "uniform.bins = 10", "diagnostics.lambda_span = 100"]}
    records = made_up.aps(ap, n=[100], **choices), made_up.tag_aps(**choices), made_up.diagnostics(**choices)
    built = sensitivity_tables(*records, LABELS, "cr")
    changes, diagnostics = read_tables(built.json)
    (row,) = changes.rows
    assert values(row) == pytest.approx([200, 0, 0.01, 0.05, -0.01, 0.05, 0, 0.01], abs=1e-9)
    assert [row.cells[0] for row in diagnostics.rows] == ["as set", "lambda_span = 100"]
    assert list(built.files) == table_files(*SENSITIVITY_TABLES)


def test_an_added_similarity_is_tested_against_cr():
    tag_ap = made_up.tag_aps(lambda row: 0.3 + 0.1 * (row["metric"] == "mine0"), metric=["mi", "cr", "mine0"])
    rows = similarities_table(tag_ap, made_up.labels(["mine0"])).rows
    assert [(row.cells[0], row.cells[2].best) for row in rows] == [
        ("CR", False),
        ("MI", False),
        ("My <method> 0", True),
    ]


@pytest.mark.parametrize("column", ["method", "selection"])
def test_a_name_without_a_label_is_an_error(column):
    ap = made_up.aps(n=[100]).replace({column: {"p_svm": "stray", "gaussian": "stray"}})
    with pytest.raises(InputError, match="stray"):
        map_table(ap, LABELS, {})


def test_the_page_gets_the_table_that_was_written():
    built = map_table(
        made_up.aps(n=[2000], seed=[0, 1], dataset="nuswide", origin="official"), LABELS, {"nuswide": []}
    )
    assert as_files(*read_tables(built.json)) == built.files


def test_a_wide_table_is_cut_between_groups_and_loses_no_column():
    ap = made_up.aps(n=[100], method=[*made_up.METHODS, *made_up.ADDED])
    table = table_of(map_table(ap, made_up.labels(made_up.ADDED), {}))
    assert [len(block.columns) for block in table.blocks()] == [11, 9, 9, 9, 5]
    assert [cell for block in table.blocks() for cell in block.rows[0].cells[1:]] == table.rows[0].cells[1:]


def test_generated_data_is_marked_in_every_form():
    table = table_of(map_table(made_up.aps(n=[100], origin="generated"), LABELS, {}))
    assert all(GENERATED in form(table) for form in (as_markdown, as_latex, for_terminal))
    assert {row["origin"] for row in csv.DictReader(io.StringIO(as_csv(table)))} == {"generated"}


def test_words_stay_text_in_csv():
    rows = list(csv.DictReader(io.StringIO(as_csv(awkward_table()))))
    assert [row["Word"] for row in rows] == [text.replace("=", "'=") for text in AWKWARD]
    assert {row["AP"] for row in rows} == {"-0.5"}


def test_words_stay_text_in_markdown():
    parser = pytest.importorskip("markdown_it").MarkdownIt().enable("table")
    tokens = parser.parse(as_markdown(awkward_table()))
    cells = [after.children for token, after in pairwise(tokens) if token.type == "td_open"]
    assert [[(part.type, part.content) for part in cell] for cell in cells[2::2]] == [
        [("text", f"{' '.join(text.split())} [a]")] for text in AWKWARD
    ]


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_the_latex_compiles_and_prints_the_words(engine, tmp_path):
    if missing := [tool for tool in (engine, "pdftotext", "fc-list") if not shutil.which(tool)]:
        pytest.skip(f"not installed: {', '.join(missing)}")
    font, tokyo = "", "[U+6771 U+4EAC]"
    if engine == "xelatex":
        if not subprocess.check_output(["fc-list", "Noto Serif CJK JP"]):
            pytest.skip("Noto Serif CJK is not installed")
        font, tokyo = r"\usepackage{fontspec}\setmainfont{Noto Serif CJK JP}", "東京"
    official = {"dataset": "nuswide", "origin": "official"}
    tables = [
        awkward_table(),
        table_of(map_table(made_up.aps(n=[2000], seed=[0, 1], **official), LABELS, {"nuswide": []})),
        gains_table(made_up.aps(method=[*made_up.METHODS, *made_up.ADDED]), made_up.labels(made_up.ADDED)),
        controls_table(made_up.aps(n=[1, 2, 3]), made_up.controls(n=[1, 2, 3]), LABELS),
        thresholds_table(made_up.diagnostics(**official), {"nuswide": []}),
    ]
    start = rf"\documentclass{{article}}\usepackage[margin=25mm]{{geometry}}\usepackage{{booktabs}}{font}"
    document = "\n".join([start, r"\begin{document}", *map(as_latex, tables), r"\end{document}"])
    (tmp_path / "all.tex").write_text(document, encoding="utf-8")
    command = [engine, "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    assert "Overfull" not in done.stdout and "too large" not in done.stdout
    text = subprocess.check_output(["pdftotext", "all.pdf", "-"], cwd=tmp_path).decode()
    text = text.replace("\N{NON-BREAKING HYPHEN}", "-")  # one glyph in Noto
    words = ["<script>", "=1+1", "50%", tokyo, "[x]", "*a|b*", r"\input{x}$&#", "--ø", "0.0760"]
    assert [word for word in words if word not in text] == []
