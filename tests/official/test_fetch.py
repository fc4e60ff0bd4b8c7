"""Fetching whole parts, and what the user is told when that fails."""

import hashlib
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import requests

from tagsvm.data.official import addresses, catalogue
from tagsvm.data.official.describe import describe
from tagsvm.data.official.fetch import fetch
from tagsvm.data.official.missing import missing
from tagsvm.data.official.readers import read_images
from tagsvm.errors import InputError
from tests.loopback import Served, dead_host
from tests.official import miniature
from tests.official.miniature import ANNOTATIONS, EDGES, RAR, features_of, pack

PAPER = [(dataset, part) for dataset in ("nuswide", "mirflickr") for part in ("tags", "features")]
ARCHIVES = {"nuswide": miniature.nuswide(), "mirflickr": miniature.mirflickr()}


@pytest.fixture
def data_dir(tmp_path):
    return tmp_path / "my data"


@pytest.fixture
def run(tmp_path, data_dir, server):
    archives = miniature.nuswide() | miniature.mirflickr25k() | miniature.mirflickr() | miniature.lexicons()
    server.add_folder(pack(tmp_path / "web", archives))

    def run(dataset, part, **changes):
        settings = {"sources": server.sources(), "checksums": server.checksums(), "timeout": 5, "retries": 0}
        fetch(data_dir, dataset, part, **settings | changes)

    return run


def failure(run, *args, **kwargs):
    with pytest.raises(InputError) as caught:
        run(*args, **kwargs)
    return str(caught.value)


def asked(server):
    return [request.name for request in server.requests]


def test_from_downloads_to_images_and_features(run, data_dir, server):
    for dataset, part in PAPER:
        assert missing(data_dir, dataset, part)
        run(dataset, part)
        assert not missing(data_dir, dataset, part)
    assert [len(read_images(data_dir, dataset).ids) for dataset in ARCHIVES] == [10, 10]
    assert [len(features_of(data_dir, dataset)[0]) for dataset in ARCHIVES] == [5, 1]
    assert asked(server).count("NUS-WIDE.zip") == 1 and "ImageList.zip" not in asked(server)
    assert {record["obtained"] for record in describe(data_dir, "nuswide", "tags")} == {"downloaded"}


def test_the_later_release_serves_labels_and_concepts_at_once(run, server, tmp_path):
    server.add_folder(pack(tmp_path / "web", miniature.nuswide_2025()))
    run("nuswide", "tags")
    assert asked(server) == ["NUS_WID_Tags.zip", "NUS-WIDE.zip"]


def test_jobs_that_need_one_archive_download_it_once(run, server):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run, ["mirflickr25k"] * 4, ["tags", "pictures"] * 2))
    assert sorted(asked(server)) == ["mirflickr25k.zip", ANNOTATIONS]


def test_files_placed_by_hand_need_no_network_and_are_never_touched(run, data_dir, server):
    for dataset, archives in ARCHIVES.items():
        pack(data_dir / "raw" / dataset, archives)
    before = miniature.snapshot(data_dir)
    for dataset, part in PAPER:
        run(dataset, part, checksums={})
        read_images(data_dir, dataset)
        features_of(data_dir, dataset)
    assert miniature.snapshot(data_dir) == before and not server.requests

    (data_dir / "raw/mirflickr/tags.zip").write_text("<html>")
    before = miniature.snapshot(data_dir)
    assert "raw/mirflickr/tags.zip cannot be used: it is not a zip" in failure(run, "mirflickr", "tags")
    assert miniature.snapshot(data_dir) == before and not server.requests


def test_the_record_says_that_a_file_differs_from_its_pin(data_dir):
    body = (pack(data_dir / "raw/mirflickr", miniature.mirflickr()) / ANNOTATIONS).read_bytes()
    tags, labels = describe(data_dir, "mirflickr", "tags")
    assert tags["pin"] == "none"
    assert labels == {
        "file": ANNOTATIONS,
        "bytes": len(body),
        "sha256": hashlib.sha256(body).hexdigest(),
        "obtained": "by hand",
        "pin": "differs",
        "copy": "generated",
    }
    pinned = {ANNOTATIONS: f"md5:{hashlib.md5(body).hexdigest()}"}
    assert describe(data_dir, "mirflickr", "tags", pinned)[1]["pin"] == "matches"


def test_the_record_keeps_no_password_of_a_source(run, data_dir, server):
    source = server.url("brown.zip?token=secret").replace("//", "//me:secret@")
    run("brown", "tags", sources={"brown.zip": [source]})
    (record,) = describe(data_dir, "brown", "tags")
    assert record["copy"] == f"from a source in the settings (127.0.0.1:{server.server_port})"
    assert not any(b"secret" in path.read_bytes() for path in data_dir.rglob("*") if path.is_file())


def test_each_archive_has_addresses_and_the_third_party_comes_last():
    assert set(addresses.published()) == set(catalogue.ARCHIVES)
    assert set(catalogue.ARCHIVES) - set(addresses.default_sources()) == {"ImageList.zip"}
    for archive, sources in addresses.default_sources().items():
        assert all(source.endswith(f"/{archive}") for source in sources[:-1])
    sources = addresses.default_sources()[RAR]
    assert addresses.whose_copy(RAR, sources[-2]) == "the publisher's (dl.nextcenter.org)"
    assert addresses.whose_copy(RAR, sources[-1]).startswith("a third party's (github.com/diaoyong3777/")


def test_all_that_can_be_had_is_fetched_and_one_message_lists_the_rest(run, data_dir, server):
    del server.files["NUS_WID_Tags.zip"], server.files["Groundtruth.zip"]
    message = failure(run, "nuswide", "tags")
    assert (data_dir / "downloads/nuswide/ConceptsList.zip").exists()
    assert f"Tried {server.url('Groundtruth.zip')}: HTTP 404" in message
    lacking = missing(data_dir, "nuswide", "tags")
    assert [one.name for one in lacking] == ["NUS_WID_Tags.zip", "NUS-WIDE.zip or Groundtruth.zip"]
    assert all(one.is_absent and one.name in message and one.advice in message for one in lacking)


def test_advice_says_where_a_file_goes_with_no_absolute_path(data_dir, tmp_path, monkeypatch):
    (rar,) = missing(data_dir, "nuswide", "features")
    assert rar.advice.startswith(f"Get {RAR} from https://opendatalab.com/")
    assert rar.advice.endswith("put it in <data_dir>/raw/nuswide.")
    monkeypatch.chdir(tmp_path)
    assert missing(data_dir, "nuswide", "features")[0].advice.endswith("put it in my data/raw/nuswide.")
    assert "name it Flickr or images" in missing(data_dir, "nuswide", "pictures")[0].advice
    assert not data_dir.exists()


@pytest.mark.parametrize(("dataset", "name"), [("nuswide", RAR), ("mirflickr", EDGES)])
@pytest.mark.parametrize("kept", [0, 200])
def test_an_unreadable_archive_counts_as_missing(data_dir, tmp_path, dataset, name, kept):
    path = pack(data_dir / "raw" / dataset, ARCHIVES[dataset]) / name
    path.write_bytes(path.read_bytes()[:kept])
    (fault,) = missing(data_dir, dataset, "features")
    assert (fault.name, fault.is_absent) == (name, False)
    assert "cannot be used" in fault.advice and str(tmp_path) not in fault.advice
    assert not missing(data_dir, dataset, "tags")


def test_no_download_is_promised_for_an_archive_that_is_only_placed_by_hand(data_dir):
    (pack(data_dir / "raw/nuswide", ARCHIVES["nuswide"]) / "ImageList.zip").write_text("<html>")
    (fault,) = missing(data_dir, "nuswide", "tags")
    assert "Move it away to go on without it" in fault.advice and "downloaded" not in fault.advice


def test_a_file_in_place_of_a_data_sets_folder_is_no_copy(data_dir):
    (pack(data_dir / "raw", {}) / "nuswide").touch(0o755)
    assert missing(data_dir, "nuswide", "features")[0].is_absent


def test_a_dead_host_costs_its_retries_once(run, server, monkeypatch):
    calls = []
    get = requests.get
    monkeypatch.setattr(requests, "get", lambda url, **options: calls.append(url) or get(url, **options))
    with dead_host() as dead:
        sources = {name: [f"{dead}/{name}", *urls] for name, urls in server.sources().items()}
        run("nuswide", "tags", sources=sources, retries=2, timeout=1)
    assert sum(url.startswith(f"{dead}/") for url in calls) == 3


def test_a_truncated_rar_is_not_kept(run, server):
    server.files[RAR].body = server.files[RAR].body[:-50]
    assert f"Tried {server.url(RAR)}: it is cut short" in failure(run, "nuswide", "features")


def test_a_copy_with_only_some_images_gives_way_to_the_next_source(run, data_dir, server):
    members = {name: data for name, data in ARCHIVES["mirflickr"]["tags.zip"].items() if "5" not in name}
    server.files["some"] = Served(miniature.zipped(members))
    sources = server.sources() | {"tags.zip": [server.url("some"), server.url("tags.zip")]}
    run("mirflickr", "tags", sources=sources)
    assert asked(server)[:2] == ["some", "tags.zip"] and len(read_images(data_dir, "mirflickr").ids) == 10


def test_a_missing_rar_reader_blocks_nothing_but_the_rar(run, data_dir, server, monkeypatch):
    monkeypatch.setitem(sys.modules, "unrar.cffi", None)
    assert "pip install unrar2-cffi" in failure(run, "nuswide", "features")
    assert RAR not in asked(server)
    pack(data_dir / "raw/nuswide", {RAR: ARCHIVES["nuswide"][RAR]})
    assert "pip install unrar2-cffi" in missing(data_dir, "nuswide", "features")[0].advice
    run("nuswide", "tags")
    assert len(read_images(data_dir, "nuswide").ids) == 10


def test_too_little_disk_space_shows_before_the_download(run, server, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**9))
    message = failure(run, "mirflickr", "features")
    assert "need 1.82 GB of free space, and there are 1.00 GB" in message and not server.requests


def test_a_download_folder_that_cannot_be_made(run, data_dir):
    (pack(data_dir, {}) / "downloads").write_text("a file")
    assert "set another data_dir" in failure(run, "nuswide", "tags")


def test_the_group_cannot_write_a_downloaded_lexicon(run, data_dir):
    umask = os.umask(0o002)
    try:
        run("wordnet", "tags")
    finally:
        os.umask(umask)
    path = data_dir / "downloads/wordnet/wordnet.zip"
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o644, 0o755)
