"""The Internet Archive's captures and the third party's zips, on servers that follow their documentation."""

import json
import random
import zipfile
from urllib.parse import parse_qs

import numpy as np
import pytest

from tagsvm.data.official import mirror
from tagsvm.data.official.describe import describe
from tagsvm.data.official.fetch import fetch
from tagsvm.data.official.readers import locate_pictures, read_images
from tagsvm.errors import InputError
from tests.loopback import Served
from tests.official import miniature
from tests.official.miniature import RAR, features_of, pack, word_lists, zipped

ORIGINAL = "http://dead.invalid/public/brown.zip"
BROWN = zipped(miniature.lexicons()["brown.zip"])
FIELDS = ["timestamp", "original", "mimetype", "digest", "length"]


def fetch_captures(data_dir, server, index):
    server.files["cdx/search/cdx"] = Served(index, errors=[429])
    sources = {"brown.zip": [f"captures+{server.url('cdx/search/cdx')}?url={ORIGINAL}"]}
    fetch(data_dir, "brown", "tags", sources=sources, checksums=server.checksums(), retries=1)


def test_captures_are_tried_largest_first_and_each_content_once(tmp_path, server):
    captures = {
        "20150101000000": ("application/zip", "CUT", "50", BROWN[:50]),
        "20160101000000": ("application/zip", "WHOLE", "120", BROWN),
        "20170101000000": ("application/zip", "JUNK", "900", b"junk"),
        "20180101000000": ("application/zip", "JUNK", "900", b"junk"),
        "20190101000000": ("application/zip", "UNKNOWN", "-", b""),
        "20220101000000": ("text/html", "PARKED", "5000", b"<html>"),
    }
    for time, capture in captures.items():
        server.files[f"web/{time}id_/{ORIGINAL}"] = Served(capture[-1])
    rows = [[time, ORIGINAL, *capture[:-1]] for time, capture in captures.items()]
    fetch_captures(tmp_path, server, json.dumps([FIELDS, *rows]).encode())

    _, query, *downloads = (request.name for request in server.requests)
    asked = parse_qs(query.partition("?")[2])
    assert (asked["url"], asked["filter"], asked["output"]) == ([ORIGINAL], ["statuscode:200"], ["json"])
    assert asked["fl"][0].split(",") == FIELDS
    assert [name[len("web/") :][:4] for name in downloads] == ["2018", "2016"]
    assert (tmp_path / "downloads/brown/brown.zip").read_bytes() == BROWN
    copy = describe(tmp_path, "brown", "tags")[0]["copy"]
    assert copy.startswith("the Internet Archive's") and "20160101000000" in copy


@pytest.mark.parametrize(
    ("index", "reason"),
    [(b"[]\n", "no capture"), (b"", "no capture"), (b"<html>", "not a list"), (b'[["a"],[1]]', "not a list")],
)
def test_an_index_with_nothing_to_offer(tmp_path, server, index, reason):
    with pytest.raises(InputError, match=f"Tried captures.*{reason}"):
        fetch_captures(tmp_path, server, index)


def in_folders(archives):
    """The files of zips, as the third party unpacked them."""
    return {
        f"{archive.removesuffix('.zip')}/{name}": content
        for archive, members in archives.items()
        for name, content in members.items()
    }


@pytest.fixture
def nuswide(tmp_path):
    archives = miniature.nuswide()
    rar = pack(tmp_path / "web", {RAR: archives.pop(RAR)}) / RAR
    pictures = {f"images/{row}.jpg": random.Random(row).randbytes(100_000) for row in range(30)}
    return in_folders(archives) | pictures | {RAR: rar.read_bytes()}


def fetch_mirrored(data_dir, server, dataset, *parts, **options):
    sources = {
        name: [*urls, f"zips+{server.url('mirror/manifest.json')}"] for name, urls in server.sources().items()
    }
    for part in parts:
        fetch(data_dir, dataset, part, sources=sources, retries=1, **options)


@pytest.mark.parametrize("zip64_limit", [10, zipfile.ZIP64_LIMIT])
def test_only_the_files_that_are_needed_are_taken_from_the_zips(
    tmp_path, server, nuswide, monkeypatch, zip64_limit
):
    monkeypatch.setattr(mirror, "REQUEST_BYTES", 4096)
    with monkeypatch.context() as patch:
        patch.setattr(zipfile, "ZIP64_LIMIT", zip64_limit)
        server.add_mirror("nuswide", nuswide)
    server.files["mirror/part3.zip"].errors = [503]
    server.files["mirror/part1.zip"].cuts = [3]
    fetch_mirrored(tmp_path, server, "nuswide", "tags", "features")

    assert read_images(tmp_path, "nuswide").ids == miniature.PHOTOS
    features = features_of(tmp_path, "nuswide")[0]
    np.testing.assert_array_equal(features["WT"], miniature.nuswide_feature("WT"))
    of_parts = [request for request in server.requests if "part" in request.name]
    assert sum(request.stop - request.start for request in of_parts) < 100_000, "less than one picture"
    for record in describe(tmp_path, "nuswide", "tags") + describe(tmp_path, "nuswide", "features"):
        assert f"a third party's (127.0.0.1:{server.server_port}/mirror)" in record["copy"]


def test_a_zip_that_is_packed_anew_is_held_to_the_users_pin_only(tmp_path, server):
    server.add_mirror("mirflickr25k", in_folders(miniature.mirflickr25k()))
    with pytest.raises(InputError, match="is pinned"):
        fetch_mirrored(
            tmp_path, server, "mirflickr25k", "tags", checksums={"mirflickr25k.zip": "md5:" + "0" * 32}
        )
    fetch_mirrored(tmp_path, server, "mirflickr25k", "tags", "pictures")
    images = read_images(tmp_path, "mirflickr25k")
    assert word_lists(images.tags) == [["dog", "puppy"], ["sea"], [], ["hotdog"]]
    assert all(locate_pictures(tmp_path, "mirflickr25k", images.ids)[1])
    assert {record["pin"] for record in describe(tmp_path, "mirflickr25k", "tags")} == {"none"}


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("other content", "does not match the manifest"),
        ("no ranges", "does not serve parts of a file"),
        ("no zip", "its zips cannot be unpacked"),
        ("no manifest", "not a manifest"),
        ("not listed", "lists none of the files"),
        ("not packed", f"its zips lack {RAR}"),
    ],
)
def test_a_faulty_mirror_leaves_no_archive(tmp_path, server, nuswide, fault, reason):
    manifest = server.add_mirror("nuswide", nuswide)
    entry = next(file for file in manifest["files"] if file["path"] == RAR)
    last = server.files["mirror/part3.zip"]
    match fault:
        case "other content":
            entry["sha256"] = "0" * 64
        case "no ranges":
            last.ranges = False
        case "no zip":
            last.body = bytes(len(last.body))
        case "no manifest":
            del manifest["archive"]
        case "not listed":
            manifest["files"].remove(entry)
        case "not packed":
            del manifest["archive"]["parts"][-1]
    server.files["mirror/manifest.json"].body = json.dumps(manifest).encode()
    with pytest.raises(InputError, match=f"Tried zips.*{reason}"):
        fetch_mirrored(tmp_path, server, "nuswide", "features")
    assert not (tmp_path / "downloads/nuswide" / RAR).exists()
