"""The file of the paper's numbers, and when a run is set beside them."""

import re

import pytest

from tagsvm.report.names import KERNELS
from tagsvm.report.outputs import Contents
from tagsvm.report.paper import printed
from tagsvm.report.records import Records
from tagsvm.report.tables.cross_domain import cross_domain_table
from tagsvm.report.tables.detectors import map_table
from tagsvm.report.tables.files import read_tables
from tagsvm.report.tables.findings import agreement_table
from tagsvm.report.tables.plain import as_csv, as_markdown
from tagsvm.report.tables.tags import tag_tables
from tests.report import made_up, reports
from tests.report.made_up import LABELS, METHODS, SELECTIONS, table_of

AS_THE_PAPER = {"nuswide": [], "mirflickr": []}
NUSWIDE = {"dataset": "nuswide", "origin": "official"}


@pytest.fixture(scope="module")
def text(real_data):
    if not (path := real_data.parent / "paper.txt").is_file():
        pytest.skip("the paper's text is not beside the real sample data")
    return path.read_text(encoding="utf-8")


def rows_starting(text, pattern):
    lines = re.findall(rf"^(?:{pattern})\t(0\..*)$", text, re.MULTILINE)
    return [[float(cell.rstrip("%")) for cell in line.split()] for line in lines]


def test_the_tables_are_the_papers(text):
    nuswide, mirflickr = printed()["nuswide"], printed()["mirflickr"]
    tables = [nuswide["maps"][2000], *(mirflickr["maps"][n] for n in (2000, 4000, 6000))]
    rows = [table[selection][kernel] for table in tables for selection in SELECTIONS for kernel in KERNELS]
    assert rows == rows_starting(text, "[ABΑВ]")
    assert list(nuswide["tag_map"]) == re.search(r"^Metric\t(.*)", text, re.MULTILINE)[1].lower().split()
    assert [list(nuswide["tag_map"].values())] == rows_starting(text, "Mean MAP")
    for family, values in nuswide["fits"].items():
        assert [values] == rows_starting(text, family.capitalize())
    cross_domain = mirflickr["cross_domain"]
    top, uniform, gaussian = (cross_domain["maps"][selection] for selection in SELECTIONS)
    assert [top, [*uniform, cross_domain["baseline"]], gaussian] == rows_starting(
        text, r"Top & bottom|\w+ dist\."
    )
    assert f"over the {cross_domain['concepts']} common concepts" in text
    assert f"medium training set sizes (N = {cross_domain['n']:,}" in text


def test_the_words_and_thresholds_are_the_papers(text):
    nuswide = printed()["nuswide"]
    paragraph = re.search("^The effect of λ.*", text, re.MULTILINE)[0]
    assert nuswide["thresholds"] == [float(one) for one in re.findall(r"-?0\.\d{4}", paragraph)]
    table = re.search(r"^Concept word\t.*?\n\n", text, re.MULTILINE | re.DOTALL)[0]
    words = [word for cell in re.findall(r"\t(.*)", table) for word in re.findall(r"\w+", cell)]
    assert words == [nuswide["words"]["concept"], *nuswide["words"]["terms"], *nuswide["words"]["words"]]


def test_each_cell_of_an_official_run_has_the_papers_value_and_the_difference():
    table = table_of(map_table(made_up.aps(n=[2000], **NUSWIDE), LABELS, AS_THE_PAPER))
    cells = [cell for cell in table.rows[3].cells[1:] if cell.paper == cell.paper]
    assert [cell.paper for cell in cells] == [0.0712, 0.0839, 30.5509, 77.7778, 0.0806, 19.5237, 74.0741]
    assert cells[0].difference == pytest.approx(0.2 - 0.0712, abs=0.002)
    assert "SVM MAP,SVM MAP paper,SVM MAP difference," in as_csv(table)
    assert "(paper) |  | 0.0712 | 0.0839 | 30.6% |  | 77.8% |" in as_markdown(table)


def test_the_tag_tables_of_an_official_run_have_the_papers_values():
    concepts = made_up.diagnostics(**NUSWIDE).replace({"concept": {"c3": "coral"}})
    words, ranking, fits, thresholds = read_tables(
        tag_tables(made_up.tag_aps(**NUSWIDE), concepts, LABELS, AS_THE_PAPER).json
    )
    assert words.rows[0].cells[1] == "coral"
    assert words.rows[-1].cells[1] == "fish, leatherneck, marin, maritim, nautic, ocean, reef"
    assert ranking.rows[0].cells[5].paper == 0.2438
    assert [cell.paper for cell in fits.rows[2].cells[1:]] == [0.8143, 0.1848, 14, 55]
    assert thresholds.rows[0].cells[-1].difference == 2 - 0.3125


def report_of(dataset, origin, reproduced):
    source = {"dataset": dataset, "origin": origin}
    records = Records(
        made_up.tag_aps(**source), made_up.diagnostics(**source), made_up.aps(n=[2000], **source)
    )
    return reports.write_all(
        records, {}, contents=Contents(detectors=True), draw=False, reproduced=reproduced
    )


@pytest.mark.parametrize(
    ("dataset", "origin", "reproduced", "words"),
    [
        ("nuswide", "generated", AS_THE_PAPER, "NUS-WIDE (generated). 12 concepts"),
        ("nuswide", "official", {}, "no reproduction: it is the paper"),
        ("mirflickr25k", "official", {"mirflickr25k": []}, "no reproduction: it is not the paper"),
        ("mirflickr25k", "generated", {}, "MIRFLICKR-25K (stand-in)"),
    ],
)
def test_other_data_concepts_or_features_are_not_compared(dataset, origin, reproduced, words):
    files = report_of(dataset, origin, reproduced)
    assert not [path for path in files if path.endswith(".csv") and b" paper," in files[path].splitlines()[0]]
    assert words in reports.words_of(files) and "Difference from the paper" not in reports.words_of(files)


def test_another_n_is_not_compared():
    assert "paper" not in as_csv(table_of(map_table(made_up.aps(n=[500], **NUSWIDE), LABELS, AS_THE_PAPER)))


def test_added_methods_get_no_value_of_the_papers():
    ap = made_up.aps(n=[2000], method=["svm", "p_svm", "mine0"], selection=["uniform", "mine0"], **NUSWIDE)
    rows = table_of(map_table(ap, made_up.labels(["mine0"]), AS_THE_PAPER)).rows
    papers = [[cell.paper for cell in row.cells[1:] if cell.paper == cell.paper] for row in rows]
    assert papers[1:] == [[0.0712, 0.0806, 19.5237, 74.0741], [], []]


def test_changed_settings_are_named_beside_the_comparison():
    files = report_of("nuswide", "official", {"nuswide": ["svm.q_pos = 2.0"]})
    assert b"svm.q\\_pos = 2.0" in files["tables/table4.md"]
    assert "svm.q_pos = 2.0" in reports.words_of(files).partition("Verdicts")[0]


@pytest.mark.parametrize(("factor", "verdict"), [(0.95, "close"), (1.2, "differs"), (0.8, "differs")])
def test_the_verdict_on_the_papers_numbers_goes_both_ways(factor, verdict):
    def ap(row):
        values = printed()["nuswide"]["maps"][2000][row["selection"]][row["kernel"]]
        return factor * values[dict(zip(METHODS, (0, 1, 4), strict=True))[row["method"]]]

    (row,) = agreement_table(
        [table_of(map_table(made_up.aps(ap, n=[2000], **NUSWIDE), LABELS, AS_THE_PAPER))]
    ).rows
    assert (row.cells[0], row.cells[1], row.cells[2].value) == ("Table IV", verdict, 18)


@pytest.mark.parametrize(
    ("source", "concepts", "compared"), [(None, 11, True), (None, 9, False), ("x", 11, False)]
)
def test_table_viii_is_compared_for_eleven_model_files_only(source, concepts, compared):
    official = {"dataset": "mirflickr", "origin": "official", "concepts": concepts}
    ap = made_up.aps(n=[4000], kernel=["nonlinear"], **official)
    baseline = made_up.detectors(lambda row: 0.1, **official)
    table = table_of(cross_domain_table(ap, baseline, source, LABELS, AS_THE_PAPER))
    assert [cell.value for cell in table.rows[0].cells[1:]] == pytest.approx(
        [8000, 0.2, 0.2, 0.2, 0.1], abs=0.003
    )
    assert (table.rows[0].cells[-1].paper == 0.052) == compared
