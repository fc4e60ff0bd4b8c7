"""From the official layouts on a loopback server to the report, also where an archive cannot be had."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest
import yaml

from devtools.rehearsal.write import write_rehearsal
from devtools.stand_ins import write_stand_ins
from tests.loopback import serving
from tests.studies import ROOT, read_result, rules_of, run_in_process, snakemake

CONFIG = {
    "results_dir": "results",
    "concepts": ["coral", "beach", "male"],
    "relevance": {"corpus": "tags", "wordnet": False},
    "selections": ["top_bottom"],
    "controls": False,
    "nuswide": {"sizes": [2000]},
    "mirflickr": {"sizes": [2000]},
}
NO_PROXY = os.environ | {"no_proxy": "*"}
RAR = "NUS_WID_Low_Level_Features.rar"
# an archive, and the MAP tables that can be had without it
TABLES_WITHOUT = {
    RAR: {"table5"},
    "NUS_WID_Tags.zip": {"table5"},
    "Groundtruth.zip": {"table5"},
    "ConceptsList.zip": {"table5"},
    "tags.zip": {"table4"},
    "mirflickr25k_annotations_v080.zip": {"table4"},
    "features_edgehistogram.zip": {"table4"},
    "brown.zip": set(),
    "wordnet.zip": set(),
}


@pytest.fixture(scope="module")
def archives(tmp_path_factory):
    write_rehearsal(folder := tmp_path_factory.mktemp("archives"), "tiny")
    return folder


def downloads_from(server):
    return {"downloads": {"sources": server.sources(), "checksums": server.checksums(), "retries": 0}}


def study(folder, config, *arguments, env=NO_PROXY):
    (folder / "study.yaml").write_text(yaml.safe_dump(config))
    command = [sys.executable, "-m", "tagsvm", "study", *arguments, "--configfile", "study.yaml"]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


def map_tables(folder):
    return {path.stem for path in folder.glob("results/tables/table[45].md")}


def test_from_download_to_tables(archives, tmp_path):
    with serving(archives) as server:
        config = CONFIG | downloads_from(server)
        snakemake(tmp_path, config, "--dry-run")
        assert not server.requests
        assert {path.name for path in tmp_path.iterdir()} == {".snakemake", "study.yaml"}
        snakemake(tmp_path, config, env=NO_PROXY)
        assert server.requests
    results = read_result(tmp_path)
    assert len(results) == 3 * 2 * 3
    assert results["ap"].mean() > results["prior"].mean()
    for number in (1, 2, 3, 4, 5):
        assert "generated" in (tmp_path / f"results/tables/table{number}.md").read_text().lower()
    config["downloads"]["sources"] = {name: [] for name in config["downloads"]["sources"]}
    assert "Nothing to be done" in snakemake(tmp_path, config, env=NO_PROXY).stdout

    downloaded = set(tmp_path.glob("data/downloads/*/*"))
    snakemake(tmp_path, config, "--delete-all-output")
    assert set(tmp_path.glob("data/downloads/*/*")) == downloaded
    assert not [*tmp_path.glob("results/**/*.csv"), *tmp_path.glob("**/*.h5")]


def test_without_the_features_one_message_says_what_still_runs(archives, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    shutil.copytree(archives, tmp_path / "data/raw", ignore=shutil.ignore_patterns("*.rar", "features_*"))
    placed = {path: path.read_bytes() for path in tmp_path.glob("data/raw/*/*")}
    with serving() as server:
        config = CONFIG | downloads_from(server)
        assert "rank_tags" in rules_of(run_in_process(tmp_path, config, "tags"))
        assert not server.requests
        done = snakemake(tmp_path, config, "download", "--forceall", "--keep-going", check=False)
    assert done.returncode != 0
    for expected in (RAR, "features_edgehistogram.zip", "data/raw/nuswide", "skip_missing"):
        assert expected in done.stdout
    assert placed == {path: path.read_bytes() for path in tmp_path.glob("data/raw/*/*")}


@pytest.mark.parametrize(
    "lacking",
    [
        name if name in (RAR, "brown.zip") else pytest.param(name, marks=pytest.mark.stress)
        for name in TABLES_WITHOUT
    ],
)
def test_a_missing_archive_costs_its_tables_until_it_is_supplied(archives, tmp_path, request, lacking):
    config = CONFIG | {"svm": {"kernels": ["linear"]}}
    with serving(archives) as server:
        if lacking in ("brown.zip", "wordnet.zip"):
            server.add_folder(request.getfixturevalue("real_data") / "nltk_data")
            config["relevance"] = {"corpus": "brown", "wordnet": True}
        config |= downloads_from(server)
        environment = NO_PROXY | {"NLTK_DATA": "", "HOME": str(tmp_path)}
        served = server.files.pop(lacking)
        done = study(tmp_path, config, env=environment)
        assert done.returncode == 3, done.stderr[-3000:]
        page = (tmp_path / "results/report.html").read_text()
        assert f"{lacking}" in done.stdout
        assert page.index(lacking) < page.index("<h2")
        assert map_tables(tmp_path) == TABLES_WITHOUT[lacking]

        trained = {path: path.stat().st_mtime_ns for path in tmp_path.glob("results/work/train/*")}
        server.files[lacking] = served
        done = study(tmp_path, config, env=environment)
    assert done.returncode == 0, done.stderr[-3000:]
    assert "Incomplete" not in (tmp_path / "results/report.html").read_text()
    assert map_tables(tmp_path) == {"table4", "table5"}
    assert len(trained) == len(TABLES_WITHOUT[lacking])
    assert trained == {path: path.stat().st_mtime_ns for path in trained}


def test_a_copy_with_the_wrong_counts_costs_its_tables_too(archives, tmp_path):
    shutil.copytree(archives, tmp_path / "data/raw")
    with zipfile.ZipFile(path := tmp_path / "data/raw/nuswide/NUS_WID_Tags.zip") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content.partition(b"\n")[2] if name.endswith("All_Tags.txt") else content)
    with serving() as server:
        done = study(tmp_path, CONFIG | {"svm": {"kernels": ["linear"]}} | downloads_from(server))
    assert done.returncode == 3, done.stderr[-3000:]
    assert "A usable copy of the tags of nuswide is missing" in done.stdout
    assert map_tables(tmp_path) == {"table5"}


@pytest.mark.model
def test_make_today_from_stand_ins(real_data, tmp_path):
    write_stand_ins(tmp_path / "served", real_data, pictures=400)
    today = ["--configfile", str(ROOT / "workflow/examples/today.yaml")]
    small = {"seeds": [0], "mirflickr25k": {"sizes": [20, 40]}, "relevance": CONFIG["relevance"]}
    with serving(tmp_path / "served") as server:
        done = study(tmp_path, small | downloads_from(server), *today, env=os.environ)
    assert done.returncode == 0, done.stderr[-3000:]
    baselines = read_result(tmp_path, "baselines.csv", "results/today").groupby("method")["ap"].mean()
    assert set(baselines.index) == {"logistic", "neighbour_voting", "refined", "zero_shot", "ceiling"}
    assert baselines["zero_shot"] > 0.5
    assert "stand-in" in (tmp_path / "results/today/report.html").read_text()
