"""Flickr failing, refusing or sending what it should not."""

import logging
import time
import traceback
from types import SimpleNamespace

import pytest

from tagsvm.data.collection.images import read_images
from tagsvm.data.flickr import transport
from tagsvm.data.flickr.harvest import Harvested
from tagsvm.data.flickr.transport import Patience
from tagsvm.errors import InputError


def test_passing_failures_are_retried(flickr, run):
    flickr.add()
    cut = (200, {"Content-Length": 10**5}, b"{")
    flickr.scripted["/rest/"] = [
        flickr.failure("105"),
        flickr.failure(10),
        flickr.failure(0),
        flickr.failure(201),
        (502, {}, b""),
        (200, {}, b"<p>"),
        cut,
    ]
    flickr.scripted["/1.jpg"] = [(429, {}, b""), cut]
    assert run(["dog"], patience=Patience(0, 0, attempts=8)) == Harvested(total=1, added=1, skipped=0)


def test_calls_keep_to_the_rate_limit_and_to_retry_after(flickr, monkeypatch):
    now, sent = [0.0], []
    monkeypatch.setattr(transport, "time", SimpleNamespace(monotonic=lambda: now[0]))
    api = transport.Transport(Patience(), Patience().between_calls)
    monkeypatch.setattr(api._closed, "wait", lambda seconds: now.__setitem__(0, now[0] + seconds))
    answers = [(200, {}), (429, {"Retry-After": 90}), (503, {}), (200, {})]
    flickr.scripted["/x"] = [
        lambda answer=answer: sent.append(now[0]) or (*answer, b"") for answer in answers
    ]
    for _ in range(2):
        api.fetch(f"{flickr.origin}/x", bytes)
    assert sent == pytest.approx([0, 1.05, 91.05, 95.05])


def test_a_throttled_picture_host_gets_the_rest_that_it_asks_for(flickr, run):
    flickr.add()
    asked = []
    flickr.scripted["/1.jpg"] = [
        lambda answer=answer: asked.append(time.monotonic()) or answer
        for answer in [(429, {"Retry-After": 1}, b""), (200, {}, flickr.jpeg)]
    ]
    assert run(["dog"]).added == 1 and asked[1] - asked[0] >= 1


def test_a_picture_host_that_asks_for_a_day_stops_the_harvest_at_once(flickr, run, folder, monkeypatch):
    monkeypatch.setattr("tagsvm.data.flickr.harvest.DOWNLOAD_THREADS", 1)
    flickr.add(8)
    flickr.scripted["/2.jpg"] = [(429, {"Retry-After": 86400}, b"")]
    with pytest.raises(InputError, match=r"rest of over an hour.*goes on from here"):
        run(["dog"])
    assert flickr.downloads == ["/1.jpg", "/2.jpg"] and read_images(folder).ids == ["1"]


def test_a_harvest_gives_the_notice_that_the_terms_require(flickr, run, caplog):
    caplog.set_level(logging.INFO)
    flickr.add()
    run(["dog"])
    assert "not endorsed or certified" in caplog.text and "delete the harvest" in caplog.text


def test_an_outage_keeps_what_arrived(flickr, run, folder):
    flickr.add(8)
    flickr.scripted = {f"/{number}.jpg": [(503, {}, b"")] * 3 for number in range(3, 9)}
    with pytest.raises(InputError, match="goes on from here"):
        run(["dog"])
    assert read_images(folder).ids == ["1", "2"]
    flickr.scripted.clear()
    assert run(["dog"]) == Harvested(total=8, added=6, skipped=0)


def test_bad_pictures_are_skipped(flickr, bystander, run, folder, monkeypatch):
    monkeypatch.setattr(transport, "MAX_BYTES", 5000)
    answers = [
        (404, {}, b""),
        (302, {"Location": f"{bystander.origin}/unavailable.jpg"}, b""),
        (200, {}, b"<html>"),
        (200, {}, flickr.jpeg[:-20]),
        (200, {}, flickr.jpeg + bytes(5000)),
    ]
    flickr.add(6)
    flickr.scripted = {f"/{number}.jpg": [answer] for number, answer in enumerate(answers, 2)}
    flickr.add(url_m=f"{bystander.origin}/7.jpg")
    (local := folder.parent / "private.jpg").write_bytes(flickr.jpeg)
    flickr.add(url_m=local.as_uri())
    assert run(["dog"]) == Harvested(total=1, added=1, skipped=7)
    assert [path.name for path in (folder / "images").iterdir()] == ["1.jpg"]
    assert not bystander.downloads


def test_malformed_and_unlicensed_results_are_left_out(flickr, run, folder):
    flickr.add(id=1, tags="dog a\0b\nc")
    for fields in ({"id": "../../2"}, {"id": "3\n"}, {"license": "0"}, {"url_m": None}, {"tags": "\ud800"}):
        flickr.add(**fields)
    flickr.search = lambda _: {"pages": "1", "perpage": "500", "photo": [None, *flickr.photos]}
    run(["dog"])
    assert [path.name for path in folder.parent.rglob("*.jpg")] == ["1.jpg"]
    assert read_images(folder).tags.words(0) == ["ab", "c", "dog"]


@pytest.mark.parametrize("fault", ["wrong key", "down", "redirect", "garbage"])
def test_the_key_goes_nowhere_else(flickr, bystander, run, folder, fault, caplog, capsys, monkeypatch):
    caplog.set_level(logging.DEBUG)
    flickr.add(tags=f"dog {flickr.key}")
    run(["dog"])
    if fault == "wrong key":
        monkeypatch.setenv("FLICKR_API_KEY", flickr.key + "0")
    flickr.scripted["/rest/"] = {
        "wrong key": [],
        "down": [(500, {}, flickr.key.encode())] * 3,
        "redirect": [(302, {"Location": f"{bystander.endpoint}?api_key={flickr.key}"}, b"")],
        "garbage": [(200, {}, f'{{"stat": "ok", "photos": "{flickr.key}"}}'.encode())] * 3,
    }[fault]
    with pytest.raises(InputError, match=r"Check FLICKR_API_KEY|goes on from here") as caught:
        run(["cat"])
    shown = traceback.TracebackException(caught.type, caught.value, caught.tb, capture_locals=True).format()
    files = [path.read_bytes().decode("latin-1") for path in folder.rglob("*") if path.is_file()]
    assert flickr.key not in "".join([*shown, caplog.text, *capsys.readouterr(), *files])
    assert caught.value.__context__ is None and not bystander.searches


def test_a_missing_key(run, folder, monkeypatch):
    monkeypatch.delenv("FLICKR_API_KEY")
    with pytest.raises(InputError, match=r"Set FLICKR_API_KEY .* Pro account"):
        run(["dog"])
    assert not folder.exists()


def test_an_endpoint_with_a_query_is_refused_unquoted(flickr, run):
    with pytest.raises(InputError, match="no query") as caught:
        run(["dog"], endpoint=f"{flickr.endpoint}?api_key={flickr.key}")
    assert flickr.key not in str(caught.value) and not flickr.searches
