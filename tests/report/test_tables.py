import csv
import io
import shutil
import subprocess
from itertools import pairwise

import numpy as np
import pytest

from tagsvm.report.names import GENERATED
from tagsvm.report.tables.detectors import map_table
from tagsvm.report.tables.files import FORMS
from tagsvm.report.tables.latex import as_latex
from tagsvm.report.tables.model import Column, Number, Row, Table
from tagsvm.report.tables.plain import as_csv, as_markdown, as_text
from tagsvm.report.tables.refined import refined_table
from tagsvm.report.tables.tags import fits_table, thresholds_table
from tests.report import made_up
from tests.report.made_up import AS_THE_PAPER, NO_COMPARISON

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
    table = map_table("mine", ap, NO_COMPARISON)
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
    assert all("matches: c2" in form(table) for form in (as_text, *FORMS.values()))


def test_votes_and_means_use_the_concepts_that_every_family_fits():
    concepts = made_up.diagnostics(concepts=3)
    concepts[["js_relevant_gaussian", "js_relevant_weibull", "js_relevant_gamma"]] = [
        [0.1, 0.2, 0.3],
        [0.5, 0.2, 0.3],
        [0.9, np.nan, np.nan],
    ]
    rows = fits_table(concepts, {"mine": NO_COMPARISON}).rows
    assert [row.cells[1].value for row in rows] == pytest.approx([0.3, 0.2, 0.3])
    assert [row.cells[3].value for row in rows] == [1, 1, 0]


def test_the_five_statistics_by_hand():
    concepts = made_up.diagnostics(concepts=3).assign(
        threshold_a=0.2, threshold_b=[0.1, 0.2, 0.6], mean_threshold_shift=[1, 2, 3], score_range=[1, 1, 4]
    )
    (row,) = thresholds_table(concepts, {"mine": NO_COMPARISON}).rows
    assert [cell.value for cell in row.cells[1:]] == pytest.approx([3, 0.1, 0.07**0.5, 2, 1, 2])


def test_the_refined_recipe_is_set_against_the_best_cell():
    best = {"selection": "uniform", "kernel": "nonlinear", "method": "p_svm", "n": 200}
    ap = made_up.aps(lambda row: 0.3 if best.items() <= row.items() else 0.2)
    refined = made_up.aps(lambda row: 0.45, **{name: [value] for name, value in best.items()})
    (row,) = refined_table(refined[["dataset", "concept", "ap", "prior", "flags", "origin"]], ap).rows
    assert row.cells[0] == "Uniform, non-linear, p-SVM, N = 200"
    assert [cell.value for cell in row.cells[1:5]] == pytest.approx([400, 0.3, 0.45, 0.15])


def test_generated_data_is_marked_in_every_form():
    table = map_table("mine", made_up.aps(n=[100], origin="generated"), NO_COMPARISON)
    assert all(GENERATED in form(table) for form in (as_markdown, as_latex, as_text))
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
        map_table("table4", made_up.aps(n=[2000], seed=[0, 1], **official), AS_THE_PAPER),
        thresholds_table(made_up.diagnostics(**official), {"nuswide": AS_THE_PAPER}),
    ]
    start = rf"\documentclass{{article}}\usepackage[margin=25mm]{{geometry}}\usepackage{{booktabs}}{font}"
    document = "\n".join([start, r"\begin{document}", *map(as_latex, tables), r"\end{document}"])
    (tmp_path / "all.tex").write_text(document, encoding="utf-8")
    command = [engine, "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    assert "Overfull" not in done.stdout
    text = subprocess.check_output(["pdftotext", "all.pdf", "-"], cwd=tmp_path).decode()
    text = text.replace("\N{NON-BREAKING HYPHEN}", "-")  # one glyph in Noto
    words = ["<script>", "=1+1", "50%", tokyo, "[x]", "*a|b*", r"\input{x}$&#", "--ø", "0.0760"]
    assert [word for word in words if word not in text] == []
