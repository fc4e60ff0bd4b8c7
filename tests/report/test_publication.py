"""The jobs that write results: what they depend on, and what they make of unusual studies."""

import json
import re
import shutil
import zipfile

import pytest

from tagsvm.report.page.provenance import time_table
from tagsvm.study.digests import code_files
from tagsvm.study.planning import datasets, scope
from tests.report.conftest import edit_images
from tests.studies import plan_in, read_result, run_in_process, snakemake, tiny_config, write_tiny


def job_of(plan, rule):
    (job,) = (job for job in plan.jobs.values() if job.rule == rule)
    return job


def page_of(folder):
    page = (folder / "results/report.html").read_text(encoding="utf-8")
    words = re.sub(r"<(script|style)>.*?</\1>|<[^>]*>", " ", page, flags=re.DOTALL)
    assert not re.search(r"\b(nan|None)\b", words)
    return " ".join(words.split())


@pytest.fixture
def copied(awkward_study, tmp_path, monkeypatch):
    """A finished study to change. Its figures are built but, to save time, not rendered."""
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda _, path, **__: path.touch())
    shutil.copytree(awkward_study[0], tmp_path, dirs_exist_ok=True)
    return tmp_path, awkward_study[1]


def test_the_papers_tables_have_targets_that_need_only_their_own_part(tmp_path):
    plan = plan_in(tmp_path, {})
    assert plan.targets["table8"] == []
    for target, start in {"table4": "nuswide-n2000", "table6": "mirflickr-n4000"}.items():
        behind = plan.jobs_behind(plan.targets[target])
        assert [job.name.startswith(start) for job in behind if job.rule == "evaluate"] == [True, True]
        assert behind[0].outputs[0].endswith(f"tables/{target}.csv")
    assert not [job for job in plan.jobs_behind(plan.targets["tags"]) if "features" in job.rule]
    assert job_of(plan, "write_sensitivity") not in plan.jobs_behind(plan.targets["all"])


@pytest.mark.parametrize(
    ("config", "complete", "changes"),
    [
        ({"seeds": [0, 1], "svm": {"kernels": ["linear"]}}, True, []),
        ({"concepts": ["coral"]}, False, []),
        ({"svm": {"q_pos": 2}}, True, ["svm.q_pos = 2.0"]),
        ({"nuswide": {"features": {"CH": "rbf"}}}, True, ["nuswide.features"]),
    ],
)
def test_how_a_run_differs_from_the_papers(tmp_path, config, complete, changes):
    plan = plan_in(tmp_path, {"datasets": ["nuswide"]} | config)
    assert job_of(plan, "write_table4").params["scope"] == {"complete": complete, "changes": changes}
    assert job_of(plan, "write_tag_tables").params["scopes"]["nuswide"]["changes"] == []


def test_built_in_terms_cut_to_a_subset_are_not_the_papers_concepts(tmp_path, monkeypatch):
    (terms := tmp_path / "terms.yaml").write_text("coral: [coral]\n")
    monkeypatch.setattr(datasets, "_terms_file", lambda *_: terms)
    monkeypatch.setattr(scope, "_paper_concepts", scope._paper_concepts.__wrapped__)
    plan = plan_in(tmp_path, {"datasets": ["nuswide"]})
    assert job_of(plan, "write_table4").params["scope"] == {"complete": False, "changes": []}


def test_plot_and_page_code_reach_their_own_jobs_only():
    def folders(module):
        return {path.parent.name for path in code_files(f"tagsvm.report.{module}")} & {"figures", "templates"}

    assert (folders("figures.step"), folders("page.step")) == ({"figures"}, {"templates"})
    assert not any(folders(f"tables.{name}") for name in ("tags", "detectors", "cross_domain", "sensitivity"))


def test_a_changed_picture_redraws_the_figures_and_trains_nothing(tmp_path):
    write_tiny(tmp_path, images=30, pictures=True)
    before = plan_in(tmp_path, tiny_config()).jobs
    with (tmp_path / "tiny/images.zip").open("ab") as file:
        file.write(b" ")
    after = plan_in(
        tmp_path, tiny_config(downloads={"sources": {"tags.zip": ["http://127.0.0.1/tags.zip"]}})
    ).jobs
    assert {after[key].rule for key in after.keys() - before.keys()} == {"write_figures", "write_report"}


def test_the_summary_and_the_map_table_follow_ap_csv(awkward_study):
    folder = awkward_study[0]
    ap, table = read_result(folder), read_result(folder, "tables/map_tiny_n40.csv")
    expected = ap.query("selection == 'uniform' and method == 's_svm'")["ap"].mean()
    assert table.set_index("Selection").loc["Uniform", "s-SVM MAP"] == pytest.approx(expected)
    summary = (folder / "results/summary.txt").read_text(encoding="utf-8")
    assert f"{expected:.4f}" in summary and "Not trained" in summary
    assert "as the paper prints it" in page_of(folder)


def test_sensitivity_matches_a_study_with_that_choice(copied, monkeypatch):
    folder, config = copied
    monkeypatch.setattr(
        "tagsvm.study.planning.sensitivity._changes",
        lambda _: [("uniform", "bins", 10), ("diagnostics", "histogram_bins", 25)],
    )
    run_in_process(folder, config, "sensitivity")
    (row,) = read_result(folder, "tables/sensitivity.csv").to_dict("records")
    divergences = read_result(folder, "tables/sensitivity_diagnostics.csv")["Divergence, relevant Gaussian"]
    before = read_result(folder).query("selection == 'uniform' and method == 'svm'")["ap"].mean()
    changed = config | {"uniform": {"bins": 10}, "diagnostics": {"histogram_bins": 25}}
    for target in ("ap", "table3"):
        run_in_process(folder, changed, target)
    after = read_result(folder).query("selection == 'uniform' and method == 'svm'")["ap"].mean()
    assert (row["Choice"], row["Change in MAP Tags"]) == ("uniform.bins = 10", 0)
    assert row["Change in MAP SVM"] == pytest.approx(after - before) != 0
    assert (
        divergences[0]
        != divergences[1]
        == read_result(folder, "tables/table3.csv")["Mean divergence relevant"][0]
    )


def test_a_study_that_loses_its_features_leaves_nothing_of_them(copied):
    folder, config = copied
    results = folder / "results"
    for name in (".partial-1.html", "tables/.partial-2.csv", "tables/mine.csv", "tables/sensitivity.csv"):
        (results / name).touch()
    stale = results / "work/current/write_sensitivity.sensitivity.0123456789abcdef.json"
    stale.write_text(json.dumps({"files": ["../../tables/sensitivity.csv"]}))
    shutil.rmtree(folder / "tiny/features")
    plan, _ = run_in_process(folder, config | {"collections": {"tiny": {"path": "tiny"}}})
    planned = {
        folder / path for job in plan.jobs_behind(plan.targets["all"]) if job.stamp for path in job.outputs
    }
    found = {path for path in results.rglob("*") if path.is_file() and results / "work" not in path.parents}
    assert found == planned | {results / "tables/mine.csv"}
    assert (results / "summary.txt").read_text(encoding="utf-8").startswith("Table II.")
    assert "needs features" in page_of(folder)


@pytest.mark.parametrize(
    ("change", "concept", "words"),
    [
        (lambda row: {"labels": row["labels"] * (row["split"] == "test")}, "sun", "for want of true labels"),
        (lambda row: {"split": "train"}, "sun", "no MAP, since no test image"),
        (lambda row: {"labels": ""}, "=1+1", "Not drawn"),
    ],
    ids=["no labels in the pool", "no test rows", "nothing to train or measure"],
)
@pytest.mark.filterwarnings("error:::tagsvm.report", "error:::matplotlib")
def test_a_sparse_study_gives_a_sensible_page(copied, change, concept, words):
    folder, config = copied
    edit_images(folder / "tiny", change)
    run_in_process(folder, config | {"concepts": [concept], "selections": ["gaussian"]})
    assert words in page_of(folder)
    assert set(read_result(folder, "tables/claims.csv")["Verdict"]) == {"undecided"}


def test_table_viii_and_a_file_that_differs_from_its_pin_reach_the_page(copied):
    folder, config = copied
    (folder / "tiny/GENERATED.json").unlink()
    write_tiny(folder / "other", seed=1)
    config = config | {
        "collections": config["collections"] | {"other": {"path": "other/tiny"}},
        "concepts": ["sun"],
        "cross_domain": {"target": "tiny", "source": "other", "features": ["colour"], "size": 40}
        | {"concepts": {"sun": "sun"}},
    }
    run_in_process(folder, config, "table8")
    record = folder / "results/inputs/features.json"
    record.write_text(record.read_text().replace('"none"', '"differs"'))
    run_in_process(folder, config)
    table, page = read_result(folder, "tables/table8.csv"), page_of(folder)
    assert set(table["origin"]) == {"generated"}  # the source is, though the target is not
    assert f"{table['Cross-domain'][0]:.4f}" in page and "as the paper prints it" not in page
    assert page.index("Not the pinned files") < page.index("Verdicts")


def test_the_refined_recipe_gets_a_table_beside_the_best_cell(copied):
    folder, config = copied
    run_in_process(folder, config | {"refined": True, "concepts": ["sun", "=1+1"]})
    (row,) = read_result(folder, "tables/refined.csv").to_dict("records")
    best = read_result(folder).groupby(["selection", "method"])["ap"].mean().max()
    assert row["MAP That cell"] == pytest.approx(best)
    assert f"{row['MAP Refined']:.4f}" in page_of(folder)


def test_snakemakes_own_report_holds_the_page_tables_and_figures(copied):
    folder, config = copied
    snakemake(folder, config, "--report", str(folder / "workflow.zip"))
    with zipfile.ZipFile(folder / "workflow.zip") as archive:
        names = {name.rpartition("/")[2] for name in archive.namelist()}
    assert {"table2.csv", "map_tiny_n40.csv", "claims.csv", "figure9.png"} <= names


def test_times_are_summed_and_missing_logs_counted(tmp_path):
    for name, seconds in (("a", 1), ("b", 2)):
        cost = {"seconds": seconds, "cpu_seconds": 2 * seconds, "memory_mb": 100 * seconds}
        (tmp_path / name).write_text(f"computed 1 of 1 entries\n{json.dumps(cost)}\n")
    (tmp_path / "empty").touch()
    table = time_table({"train": [str(tmp_path / name) for name in ("a", "b", "empty", "gone")]})
    assert [cell.value for cell in table.rows[0].cells[1:]] == [4, 3, 6, 200]
    assert table.notes[-1].endswith(": 2.")
