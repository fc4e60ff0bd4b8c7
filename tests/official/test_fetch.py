"""Settling whole data sets, and what the user is told when that fails."""

import hashlib
import os
import sys
import zipfile

import pytest
import requests

from tagsvm.data.official import mirflickr, nuswide
from tagsvm.data.official.fetch import describe, settle
from tagsvm.errors import InputError
from tests.loopback import dead_host
from tests.official import miniature
from tests.official.miniature import ANNOTATIONS, EDGES, RAR, pack

TAGS = [(dataset, "tags") for dataset in ("nuswide", "mirflickr", "wordnet", "brown")]
FEATURES = [("nuswide", "features"), ("mirflickr", "features")]


@pytest.fixture
def data_dir(tmp_path):
    return tmp_path / "my data"


@pytest.fixture
def run(tmp_path, data_dir, server):
    server.add_folder(
        pack(tmp_path / "web", miniature.nuswide() | miniature.mirflickr() | miniature.lexicons())
    )

    def run(needs, later=(), **changes):
        settings = {"sources": server.sources(), "checksums": server.checksums(), "timeout": 5, "retries": 0}
        settle(data_dir, needs, list(later), **settings | changes)

    return run


def failure(run, *args, **kwargs):
    with pytest.raises(InputError) as caught:
        run(*args, **kwargs)
    return str(caught.value)


def asked(server):
    return [request.name for request in server.requests]


def test_from_downloads_to_images_and_features(run, data_dir, server):
    run(TAGS + FEATURES)
    assert [len(reader.read_images(data_dir).ids) for reader in (nuswide, mirflickr)] == [10, 10]
    assert [len(list(reader.read_features(data_dir))) for reader in (nuswide, mirflickr)] == [5, 1]
    assert asked(server).count("NUS-WIDE.zip") == 1 and "ImageList.zip" not in asked(server)
    assert {record["obtained"] for record in describe(data_dir, "nuswide", "tags")} == {"downloaded"}


def test_the_later_release_serves_labels_and_concepts_at_once(run, server, tmp_path):
    server.add_folder(pack(tmp_path / "web", miniature.nuswide_2025()))
    run([("nuswide", "tags")], later=FEATURES)
    assert asked(server) == ["NUS_WID_Tags.zip", "NUS-WIDE.zip"]


def test_a_zip_that_cannot_be_unpacked_gives_way_to_the_next_source(run, data_dir, server, tmp_path):
    members = miniature.nuswide_2025()["NUS-WIDE.zip"]
    (tmp_path / "web/NUS-WIDE.zip").write_bytes(miniature.zipped(members, zipfile.ZIP_BZIP2))
    server.add_folder(tmp_path / "web")
    run([("nuswide", "tags")])
    read = {record["file"] for record in describe(data_dir, "nuswide", "tags")}
    assert read == {"NUS_WID_Tags.zip", "Groundtruth.zip", "ConceptsList.zip"}


def test_files_placed_by_hand_need_no_network_and_are_never_touched(run, data_dir, server):
    pack(data_dir / "raw/nuswide", miniature.nuswide())
    pack(data_dir / "raw/mirflickr", miniature.mirflickr())
    before = miniature.snapshot(data_dir)
    run(TAGS[:2] + FEATURES, checksums={})
    for reader in (nuswide, mirflickr):
        reader.read_images(data_dir)
        list(reader.read_features(data_dir))
    assert miniature.snapshot(data_dir) == before and not server.requests

    (data_dir / "raw/mirflickr/tags.zip").write_text("<html>")
    before = miniature.snapshot(data_dir)
    assert "raw/mirflickr/tags.zip cannot be used: it is not a zip" in failure(run, TAGS[:2])
    assert miniature.snapshot(data_dir) == before and not server.requests


def test_the_record_says_that_a_file_differs_from_its_pin(data_dir):
    body = (pack(data_dir / "raw/mirflickr", miniature.mirflickr()) / ANNOTATIONS).read_bytes()
    tags, labels = describe(data_dir, "mirflickr", "tags")
    assert tags["pin"] == "none"
    sha256 = hashlib.sha256(body).hexdigest()
    assert labels == dict(file=ANNOTATIONS, bytes=len(body), sha256=sha256, obtained="by hand", pin="differs")  # noqa: C408
    pinned = {ANNOTATIONS: f"md5:{hashlib.md5(body).hexdigest()}"}
    assert describe(data_dir, "mirflickr", "tags", pinned)[1]["pin"] == "matches"


def test_without_nuswides_features_the_message_offers_both_ways_on(run, data_dir, server):
    del server.files[RAR]
    message = failure(run, TAGS + FEATURES)
    assert f"Tried {server.url(RAR)}: HTTP 404" in message
    assert f"Get {RAR} from https://opendatalab.com/" in message
    assert f"Put it in {data_dir / 'raw/nuswide'}" in message
    assert 'make paper ARGS="--config datasets=[mirflickr]"' in message
    assert "make paper ARGS=tags\n  (or: snakemake --cores 2 tags)" in message
    assert (data_dir / "downloads/mirflickr" / EDGES).exists()


def test_one_message_lists_every_missing_file_and_downloads_none_of_the_later_ones(run, server):
    del server.files["NUS_WID_Tags.zip"], server.files["Groundtruth.zip"]
    server.files[RAR].content_type = "text/html"
    message = failure(run, TAGS, later=FEATURES)
    for name in ("NUS_WID_Tags.zip", "NUS-WIDE.zip or Groundtruth.zip", RAR):
        assert f"{name} is missing" in message
    assert f"a later run can download: {EDGES}." in message
    assert {request.method for request in server.requests if request.name in (RAR, EDGES)} == {"HEAD"}
    assert "datasets=[mirflickr]" in message and "ARGS=tags" not in message


def test_only_commands_that_can_work_are_offered(run, server):
    del server.files["NUS_WID_Tags.zip"], server.files[EDGES]
    brown = server.files.pop("brown.zip")
    assert "make paper" not in failure(run, TAGS + FEATURES)
    server.files["brown.zip"] = brown
    message = failure(run, TAGS + FEATURES)
    assert message.count("make paper") == 1 and 'ARGS="tags --config datasets=[mirflickr]"' in message


def test_a_dead_host_costs_its_retries_once(run, server, monkeypatch):
    calls, request = [], requests.request
    monkeypatch.setattr(requests, "request", lambda *a, **k: calls.append(a) or request(*a, **k))
    with dead_host() as dead:
        sources = {name: [f"{dead}/{name}", *urls] for name, urls in server.sources().items()}
        run(TAGS, sources=sources, retries=2, timeout=1)
    assert sum(url.startswith(f"{dead}/") for _, url in calls) == 3


def test_a_truncated_rar_is_not_kept(run, server):
    server.files[RAR].body = server.files[RAR].body[:-50]
    assert f"Tried {server.url(RAR)}: it is cut short" in failure(run, FEATURES)


def test_a_missing_rar_reader_shows_before_the_rar_is_downloaded(run, server, monkeypatch):
    monkeypatch.setitem(sys.modules, "unrar.cffi", None)
    assert "pip install unrar2-cffi" in failure(run, FEATURES)
    assert RAR not in asked(server)


def test_too_little_disk_space_shows_before_any_download(run, server):
    assert "my data needs 1000000.00 GB of free space" in failure(run, [("brown", "tags")], work_bytes=10**15)
    assert not server.requests


def test_a_download_folder_that_cannot_be_made(run, data_dir):
    (pack(data_dir, {}) / "downloads").write_text("a file")
    assert "set another data_dir" in failure(run, TAGS)


def test_the_group_cannot_write_a_downloaded_lexicon(run, data_dir):
    umask = os.umask(0o002)
    try:
        run([("wordnet", "tags")])
    finally:
        os.umask(umask)
    path = data_dir / "downloads/wordnet/wordnet.zip"
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o644, 0o755)


def test_wrong_settings_are_named(run):
    assert "Did you mean 'tags.zip'?" in failure(run, TAGS, sources={"tag.zip": []})
    assert "checksum of tags.zip must be" in failure(run, TAGS, checksums={"tags.zip": "abc"})
