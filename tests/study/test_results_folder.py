"""A study replaces and removes only what it wrote, and what it writes gives nothing away."""

import json
import os
import re
import shutil
import time
import zipfile

import pandas as pd
import pytest
import yaml

from devtools.plans import planned_jobs
from tagsvm.data import published
from tagsvm.study.settings.validation import checked_settings
from tests.studies import read_result, rules_of, run_in_process, snakemake, tiny_config, write_tiny

CONFIG = tiny_config(selections=["uniform"], svm={"kernels": ["linear"]})


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    write_tiny(folder := tmp_path_factory.mktemp("finished"), pictures=True)
    run_in_process(folder, CONFIG)
    return folder


@pytest.fixture
def folder(finished, tmp_path, monkeypatch):
    """A finished study to change. To save time, figures that are drawn again stay empty."""
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: None)
    return shutil.copytree(finished, tmp_path / "study")


def results_in(folder):
    found = (path.relative_to(folder / "results") for path in folder.glob("results/**/*") if path.is_file())
    return {str(path) for path in found if path.parts[0] not in ("work", ".tagsvm")}


def page_of(folder):
    page = (folder / "results/report.html").read_text(encoding="utf-8")
    words = re.sub(r"<(script|style)>.*?</\1>|<[^>]*>", " ", page, flags=re.DOTALL)
    assert not re.search(r"\b(nan|None)\b", words)
    return " ".join(words.split())


def as_released_first(folder, with_work):
    """Leave the marks of release 0.1.0 in place of today's lists."""
    results = folder / "results"
    names = results_in(folder) - {"run_settings.yaml", "feature_ap.csv"}
    names -= {name for name in names if re.match(r"figures/(features|similarities)", name)}
    for name in results_in(folder) - names:
        (results / name).unlink()
    captions = json.loads((results / "figures/captions.json").read_text())
    captions["figures"] = [figure for figure in captions["figures"] if figure["number"]]
    (results / "figures/captions.json").write_text(json.dumps(captions, indent=1))
    (results / "inputs/tags.json").write_text(json.dumps({"format_version": 1, "files": []}, indent=1))
    shutil.rmtree(results / ".tagsvm")
    shutil.rmtree(results / "work")
    if with_work:
        (results / "work/current").mkdir(parents=True)
        stamp = {"format_version": 1, "files": [f"../../{name}" for name in names]}
        (results / "work/current/write_report.report.0123456789abcdef.json").write_text(json.dumps(stamp))


@pytest.mark.parametrize("arguments", [[], ["--delete-all-output"], ["results/concepts.csv"]])
def test_the_users_files_are_refused_before_any_job(collection, arguments):
    mine = [
        collection / "results" / name for name in ("concepts.csv", "tables/table1.tex", "figures/figure2.pdf")
    ]
    for path in mine:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("my thesis")
    done = snakemake(collection, CONFIG, *arguments, check=False)
    assert done.returncode != 0
    assert "results/tables/table1.tex" in done.stdout and "Traceback" not in done.stdout
    assert [path.read_text() for path in mine] == ["my thesis"] * 3
    assert len(results_in(collection)) == 3 and not (collection / "data").exists()


def test_a_result_that_the_user_has_edited_is_theirs(folder):
    (table := folder / "results/tables/map_tiny_n40.tex").write_text("polished")
    assert "edited since" in snakemake(folder, CONFIG, check=False).stdout
    run_in_process(folder, CONFIG | {"collections": {"tiny": {"path": "tiny", "sizes": [30]}}})
    assert table.read_text() == "polished"
    assert not table.with_suffix(".md").exists()


@pytest.mark.parametrize("lists", ["today's", "the first release's", "none"])
def test_stale_results_go_and_the_users_stay_even_without_work(folder, lists):
    if lists == "today's":
        shutil.rmtree(folder / "results/work")
    else:
        as_released_first(folder, with_work=lists != "none")
    mine = {"tables/table8.tex", "tables/mine.csv", "figures/figure1.pdf"}
    for name in mine:
        (folder / "results" / name).write_text("mine")
    shutil.rmtree(folder / "tiny/features")
    config = CONFIG | {"collections": {"tiny": {"path": "tiny"}}}
    run_in_process(folder, config)
    planned = {path for job in planned_jobs(folder, config) if job.stage.publishes for path in job.outputs}
    assert results_in(folder) == mine | {path[8:] for path in planned if not path.startswith("results/work")}
    assert (folder / "results/summary.txt").read_text(encoding="utf-8").startswith("Table II.")
    assert "not tested" in page_of(folder)


def test_a_result_that_is_edited_during_the_run_is_kept(folder):
    (folder / "edit.py").write_text(
        "from pathlib import Path\nfrom tagsvm.plugins import weighting\n@weighting('W')\n"
        "def w(pool, rows):\n    Path('results/ap.csv').write_text('mine')\n    return rows * 0 + 1\n"
    )
    assert "edited since" in snakemake(folder, CONFIG | {"plugins": ["edit.py"]}, "ap", check=False).stdout
    assert (folder / "results/ap.csv").read_text() == "mine"


@pytest.mark.parametrize("with_work", [True, False])
def test_an_edited_table_of_the_first_release_is_the_users(folder, with_work):
    as_released_first(folder, with_work)
    os.utime(table := folder / "results/tables/table1.tex", (time.time() + 3600,) * 2)
    assert {table, table.with_suffix(".md")} & published.our_files(folder / "results") == {
        table.with_suffix(".md")
    }


def test_a_copy_without_its_lists_is_not_taken_for_the_first_releases(folder):
    shutil.rmtree(folder / "results/.tagsvm")
    assert published.our_files(folder / "results") == set()


def test_going_back_removes_what_a_partial_run_added(folder, finished):
    run_in_process(folder, CONFIG | {"collections": {"tiny": {"path": "tiny", "sizes": [20]}}}, "tables")
    assert "tables/map_tiny_n20.csv" in results_in(folder)
    run_in_process(folder, CONFIG)
    assert results_in(folder) == results_in(finished)


def test_a_list_names_files_before_they_appear(tmp_path, monkeypatch):
    real = published.replacing
    monkeypatch.setattr(published, "replacing", lambda path: 1 / 0 if path.name == "b" else real(path))
    with pytest.raises(ZeroDivisionError):
        published.publish(tmp_path, "job.1", {"a": b"1", "b": b"2"})
    assert published.our_files(tmp_path) == {tmp_path / "a"}
    assert not published.is_published(tmp_path, "job.1")


def test_results_among_the_photos_do_not_disturb_the_run(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGSVM_CACHE", str(tmp_path / "cache"))
    write_tiny(tmp_path, images=120, concepts=1, pictures=True)
    shutil.unpack_archive(tmp_path / "tiny/images.zip", tmp_path / "tiny/images")
    config = CONFIG | {"results_dir": "tiny/images"}
    config["collections"] = {"tiny": {"path": "tiny", "sizes": [20], "features": {"colour_moments": "rbf"}}}
    run_in_process(tmp_path, config)
    assert (tmp_path / "tiny/images/figures/figure2.png").exists()
    assert run_in_process(tmp_path, config) == []


def test_private_photos_and_paths_stay_out_unless_asked_for(folder, tmp_path):
    library = shutil.move(folder / "tiny", tmp_path / "alice-private")
    (library / "tiny").mkdir()
    config = CONFIG | {"results_dir": str(folder / "results"), "data_dir": str(folder / "data")}
    config["collections"] = {"tiny": CONFIG["collections"]["tiny"] | {"path": str(library)}}
    run_in_process(folder, config)
    for name in results_in(folder):
        assert str(tmp_path).encode() not in (folder / "results" / name).read_bytes(), name
    assert "data:image/jpeg" not in (folder / "results/report.html").read_text()
    run_in_process(folder, config | {"report": {"pictures": True}})
    assert "data:image/jpeg" in (folder / "results/report.html").read_text()


def test_the_page_identifies_the_run(folder):
    def digest():
        return re.search(r"\b[0-9a-f]{16}\b", page_of(folder).partition("igest")[2])[0]

    before = digest()
    run_in_process(folder, CONFIG | {"selections": ["gaussian"]})
    assert digest() == before
    assert "tagsvm study --configfile results/run_settings.yaml" in page_of(folder)
    assert "tiny/concepts.yaml" in page_of(folder)


def test_the_written_settings_repeat_the_run(collection):
    config = tiny_config(svm={"q_pos": 2}, nuswide={"features": {"CH": None}}, seeds=[3])
    run_in_process(collection, config, "prepare")
    written = yaml.safe_load((collection / "results/run_settings.yaml").read_text())
    assert {job.digest for job in planned_jobs(collection, written)} == {
        job.digest for job in planned_jobs(collection, config)
    }
    assert "CH" not in checked_settings(written).nuswide.features


def test_the_summary_and_the_map_table_follow_ap_csv(finished):
    ap, table = read_result(finished), read_result(finished, "tables/map_tiny_n40.csv")
    expected = ap.query("method == 's_svm'")["ap"].mean()
    assert table.set_index("Selection").loc["Uniform", "s-SVM MAP"] == pytest.approx(expected)
    assert f"{expected:.4f}" in (finished / "results/summary.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda table: table.assign(labels=table["labels"].where(table["split"] == "test")), "true labels"),
        (lambda table: table.assign(split="train"), "no MAP, since no test image"),
        (lambda table: table.assign(labels="", tags="holiday"), "Not drawn"),
    ],
    ids=["no labels in the pool", "no test rows", "nothing to train or measure"],
)
@pytest.mark.filterwarnings("error:::tagsvm.report", "error:::matplotlib")
def test_a_sparse_study_gives_a_sensible_page(folder, change, words):
    change(pd.read_csv(table := folder / "tiny/images.csv", dtype=str)).to_csv(table, index=False)
    everything = {
        "selections": ["uniform", "gaussian"],
        "controls": True,
        "baselines": ["refined", "ceiling"],
    }
    run_in_process(folder, CONFIG | everything | {"concepts": ["sun"]})
    assert words in page_of(folder)
    assert "supported" not in (folder / "results/tables/verdicts.csv").read_text()


def test_table_viii_from_another_collection_reaches_the_page(folder):
    (folder / "tiny/GENERATED.json").unlink()
    write_tiny(folder / "other", seed=1)
    wanted = {
        "target": "tiny",
        "source": "other",
        "features": ["colour"],
        "size": 40,
        "concepts": {"sun": "sun"},
    }
    collections = CONFIG["collections"] | {"other": {"path": "other/tiny"}}
    ran = run_in_process(
        folder, CONFIG | {"collections": collections, "concepts": ["sun"], "cross_domain": wanted}
    )
    table, page = read_result(folder, "tables/table8.csv"), page_of(folder)
    assert "write_table8" in rules_of(ran)
    assert set(table["origin"]) == {"generated"}  # the source is, though the target is not
    assert f"{table['Cross-domain'][0]:.4f}" in page and "as the paper prints it" not in page


def test_snakemakes_own_report_holds_the_page_tables_and_figures(folder):
    snakemake(folder, CONFIG, "--report", str(folder / "workflow.zip"))
    with zipfile.ZipFile(folder / "workflow.zip") as archive:
        names = {name.rpartition("/")[2] for name in archive.namelist()}
    assert {"table2.csv", "map_tiny_n40.csv", "claims.csv", "figure9.png"} <= names
