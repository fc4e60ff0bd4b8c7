"""From the official layouts on a loopback server to the tables."""

import os
import shutil

import pytest

from tagsvm.data.generate.rehearsal import write_rehearsal
from tests.loopback import serving
from tests.studies import read_result, run_in_process, snakemake

CONFIG = {
    "results_dir": "results",
    "concepts": ["coral", "beach", "male"],
    "relevance": {"corpus": "tags", "wordnet": False},
    "selections": ["top_bottom"],
    "nuswide": {"sizes": [2000]},
    "mirflickr": {"sizes": [2000]},
}
NO_PROXY = os.environ | {"no_proxy": "*"}


@pytest.fixture(scope="module")
def archives(tmp_path_factory):
    write_rehearsal(folder := tmp_path_factory.mktemp("archives"), "tiny")
    return folder


def served_by(server):
    return CONFIG | {
        "downloads": {"sources": server.sources(), "checksums": server.checksums(), "retries": 0}
    }


def test_from_download_to_tables(archives, tmp_path):
    with serving(archives) as server:
        snakemake(tmp_path, config := served_by(server), env=NO_PROXY)
        assert server.requests
    results = read_result(tmp_path)
    assert len(results) == 3 * 2 * 3
    assert results["ap"].mean() > results["prior"].mean()
    for number in (1, 2, 3, 4, 5):
        assert "generated" in (tmp_path / f"results/tables/table{number}.md").read_text().lower()
    config["downloads"]["sources"] = {name: [] for name in config["downloads"]["sources"]}
    assert "Nothing to be done" in snakemake(tmp_path, config, env=NO_PROXY).stdout


def test_without_the_features_one_message_says_what_still_runs(archives, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    shutil.copytree(archives, tmp_path / "data/raw", ignore=shutil.ignore_patterns("*.rar", "features_*"))
    placed = {path: path.read_bytes() for path in tmp_path.glob("data/raw/*/*")}
    with serving() as server:
        _, ran = run_in_process(tmp_path, served_by(server), "tags")
        assert "rank_tags" in {job.rule for job in ran}
        assert not server.requests
        done = snakemake(tmp_path, served_by(server), "download", "--forceall", check=False)
    assert done.returncode != 0
    for expected in (
        "NUS_WID_Low_Level_Features.rar",
        "features_edgehistogram.zip",
        "data/raw/nuswide",
        "tags",
    ):
        assert expected in done.stdout
    assert placed == {path: path.read_bytes() for path in tmp_path.glob("data/raw/*/*")}
