"""One archive from servers that misbehave."""

import hashlib
import random
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from tagsvm.data import retries
from tagsvm.data.official import download
from tagsvm.data.official.fetch import fetch as fetch_part
from tagsvm.errors import InputError
from tests.loopback import Served, dead_host, serving
from tests.official.miniature import zipped


def brown(seed, size=600_000):
    return zipped({"brown/ca01": random.Random(seed).randbytes(size)}, zipfile.ZIP_STORED)


BODY, OTHER = brown(0), brown(1)
PIN = f"sha256:{hashlib.sha256(BODY).hexdigest()}"


@pytest.fixture
def fetch(tmp_path):
    def fetch(*urls, pin=PIN, retries=0, timeout=5):
        options = {"sources": {"brown.zip": urls}, "checksums": {"brown.zip": pin}}
        fetch_part(tmp_path, "brown", "tags", timeout=timeout, retries=retries, **options)
        assert not list(tmp_path.rglob("*.part*"))
        return (tmp_path / "downloads/brown/brown.zip").read_bytes()

    return fetch


def serve(server, name="a", body=BODY, **behaviour):
    server.files[name] = Served(body, **behaviour)
    return server.url(name)


def starts(server):
    return [request.start for request in server.requests]


@pytest.mark.parametrize("pin", [PIN, PIN.upper(), f"md5:{hashlib.md5(BODY).hexdigest()}", ""])
def test_downloads_once(server, fetch, pin):
    url = serve(server)
    assert fetch(url, pin=pin) == fetch(url, pin=pin) == BODY
    assert len(server.requests) == 1


def test_a_dead_first_source(server, fetch):
    with dead_host() as dead:
        assert fetch(f"{dead}/a", "a typing error", serve(server), retries=1, timeout=0.5) == BODY


@pytest.mark.parametrize("nowhere", ["http://[bad", "/\xff"])
def test_a_redirect_to_no_address_gives_way_to_the_next_source(server, fetch, nowhere):
    assert fetch(serve(server, "moved", redirect=nowhere), serve(server)) == BODY


@pytest.mark.parametrize("kind", ["", "captures+", "zips+"])
def test_a_failure_shows_no_password_of_a_source(server, fetch, kind):
    with pytest.raises(InputError) as caught:
        fetch(kind + server.url("gone?token=secret").replace("//", "//me:secret@"))
    assert f"Tried {kind}{server.url('gone')}: HTTP 404" in str(caught.value)
    assert "secret" not in str(caught.value)


def test_a_link_to_a_disk_that_is_away_is_not_replaced(server, fetch, tmp_path):
    link = tmp_path / "downloads/brown/brown.zip"
    link.parent.mkdir(parents=True)
    link.symlink_to(tmp_path / "disk/brown.zip")
    with pytest.raises(InputError, match=r"brown\.zip is a link to .*disk/brown\.zip"):
        fetch(serve(server))
    assert link.is_symlink() and not server.requests


def test_a_source_that_never_answers(server, fetch):
    assert fetch(serve(server, "mute", stalls=9), serve(server), timeout=0.5) == BODY


def test_passing_errors_are_retried_and_lasting_ones_are_not(server, fetch):
    urls = server.url("gone"), serve(server, "down", status=500), serve(server, "busy", errors=[503, 429])
    assert fetch(*urls, retries=2) == BODY
    assert [request.name for request in server.requests] == ["gone", *["down"] * 3, *["busy"] * 3]


@pytest.fixture
def pauses(monkeypatch):
    """The pauses that would be made outside tests."""
    made = []
    monkeypatch.setattr(download, "FIRST_PAUSE_SECONDS", 1)
    monkeypatch.setattr(retries, "time", SimpleNamespace(sleep=made.append))
    return made


@pytest.mark.parametrize(
    ("status", "retry_after", "expected"),
    [
        (503, "", [1, 2]),
        (429, "", [15, 30]),
        (429, "soon", [15, 30]),
        (429, "7", [7, 7]),
        (503, 90, [90, 90]),
    ],
)
def test_a_throttling_host_is_given_the_rest_that_it_asks_for(
    server, fetch, pauses, status, retry_after, expected
):
    if isinstance(retry_after, int):
        retry_after = formatdate(time.time() + retry_after + 0.5, usegmt=True)
    assert fetch(serve(server, errors=[status] * 2, retry_after=retry_after), retries=3) == BODY
    assert pauses == pytest.approx(expected, rel=0.1)


def test_a_host_that_asks_for_a_day_gives_way_to_the_next(server, fetch, pauses):
    assert fetch(serve(server, "busy", status=429, retry_after="86400"), serve(server), retries=3) == BODY
    assert not pauses


def test_the_default_retries_outlast_a_minute_of_refused_connections(tmp_path, pauses, monkeypatch):
    with serving(listening=False) as server:

        def pause(seconds):
            pauses.append(seconds)
            if sum(pauses) > 75:
                server.server_activate()

        monkeypatch.setattr(retries.time, "sleep", pause)
        options = {"sources": {"brown.zip": [serve(server)]}, "checksums": {"brown.zip": PIN}}
        fetch_part(tmp_path, "brown", "tags", **options)
    assert pauses == [15, 30, 60] and (tmp_path / "downloads/brown/brown.zip").read_bytes() == BODY


def test_cut_connections_resume_for_as_long_as_they_make_headway(server, fetch):
    url = serve(server, "moved", redirect=serve(server, cuts=[150_000] * 3))
    assert fetch(url) == BODY
    asked = [request.start for request in server.requests if request.name == "a"]
    assert len(asked) == 4 and asked == sorted(set(asked))


def test_a_server_that_ignores_ranges(server, fetch):
    assert fetch(serve(server, ranges=False, cuts=[200_000]), pin="") == BODY
    assert starts(server)[1] > 0


def test_a_server_that_always_cuts_at_one_place_is_given_up(server, fetch):
    with pytest.raises(InputError, match="the connection was cut"):
        fetch(serve(server, ranges=False, cuts=[200_000] * 9), retries=1)
    assert len(server.requests) == 3


def test_a_file_with_no_version_is_never_resumed(server, fetch):
    assert fetch(serve(server, etag=False, cuts=[200_000]), retries=1) == BODY
    assert starts(server) == [0, 0]


def test_an_unfinished_download_survives_other_sources_and_the_run(server, fetch, tmp_path):
    urls = serve(server, cuts=[200_000, 0]), serve(server, "b", OTHER, cuts=[100_000, 0])
    with pytest.raises(InputError, match="the connection was cut"):
        fetch(*urls)
    assert not (tmp_path / "downloads/brown/brown.zip").exists()
    server.requests.clear()
    assert fetch(*urls) == BODY
    assert len(server.requests) == 1 and 100_000 < starts(server)[0] <= 200_000


@pytest.mark.parametrize("if_range", [True, False])
@pytest.mark.parametrize("replacement", [OTHER, brown(2, 1000)], ids=["same size", "shorter"])
def test_a_file_that_changed_on_the_server_is_not_spliced(server, fetch, if_range, replacement):
    with pytest.raises(InputError):
        fetch(serve(server, cuts=[200_000, 0]), pin="")
    assert fetch(serve(server, body=replacement, if_range=if_range), pin="") == replacement


@pytest.mark.parametrize(
    ("body", "pin", "reason"),
    [
        (OTHER, PIN, f"its checksum is sha256:{hashlib.sha256(OTHER).hexdigest()}, but {PIN} is pinned"),
        (BODY[:300_000], "", "it is cut short"),
        (
            BODY[:1000] + OTHER[1000:2000] + BODY[2000:],
            "",
            "it cannot be unpacked .Bad CRC-32 for file 'brown/ca01'",
        ),
        (b"<html>Please log in</html>", "", "it is not a zip"),
        (b"", "", "it is not a zip"),
        (zipped({"README": b"Moved"}), "", "it holds no c"),
    ],
    ids=["wrong checksum", "truncated", "garbled", "error page", "empty", "another zip"],
)
def test_a_bad_file_is_not_kept_and_the_next_source_is_tried(server, fetch, tmp_path, body, pin, reason):
    bad = serve(server, "bad", body)
    with pytest.raises(InputError, match=f"Tried {bad}: {reason}"):
        fetch(bad, pin=pin)
    assert not (tmp_path / "downloads/brown/brown.zip").exists()
    assert fetch(bad, serve(server), pin=pin) == BODY


def test_runs_that_share_a_data_folder_download_once(server, fetch):
    url = serve(server)
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(fetch, [url] * 3)) == [BODY] * 3
    assert len(server.requests) == 1
