import csv
import subprocess
import sys
import threading

import pytest

from tagsvm.data.collection.images import read_images
from tagsvm.data.flickr import harvest as harvest_module
from tagsvm.data.flickr.harvest import Harvested
from tagsvm.data.flickr.journal import open_journal
from tagsvm.errors import InputError


def rows(folder):
    with (folder / "images.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_writes_a_collection_with_credits(flickr, run, folder):
    flickr.add(tags="dog puppy café", ownername="Zoë", license="5")
    flickr.add(tags="hotdog")
    flickr.add(tags="cat")
    assert run(["Dog", "puppy", "hot dog", "dog"]) == Harvested(total=2, added=2, skipped=0)
    assert [search["tags"] for search in flickr.searches] == ["dog", "puppy", "hotdog"]
    assert rows(folder)[0] == {
        "id": "1",
        "tags": "dog puppy café",
        "split": "train",
        "owner": "Zoë",
        "licence": "CC BY-SA 2.0",
        "url": "https://www.flickr.com/photos/12@N01/1",
    }
    assert read_images(folder).ids == ["1", "2"]
    assert (folder / "images/2.jpg").read_bytes() == flickr.jpeg
    assert flickr.downloads == ["/1.jpg", "/2.jpg"]


@pytest.mark.parametrize(
    ("licences", "ids"), [(None, ["2", "3", "4"]), ("CC-BY", ["2", "4"]), (["reserved", 9], ["1", "3"])]
)
def test_licences(flickr, run, folder, licences, ids):
    for licence in ("0", "4", "9", "11"):
        flickr.add(license=licence)
    run(["dog"], licences=licences)
    assert read_images(folder).ids == ids


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"licences": "by-as"}, "Did you mean 'by-sa'"),
        ({"per_word": 0}, "at least 1"),
        ({"words": ["-"]}, "no word"),
    ],
)
def test_bad_options_stop_before_anything_is_done(flickr, run, folder, options, message):
    with pytest.raises(InputError, match=message):
        run(**{"words": ["dog"]} | options)
    assert not flickr.searches and not folder.exists()


def test_no_results(run):
    with pytest.raises(InputError, match="Try other words"):
        run(["dog"])


def test_pages_past_the_cap(flickr, run, folder, monkeypatch):
    monkeypatch.setattr(harvest_module, "_download", lambda *_: None)
    flickr.add(3990)
    flickr.add(20, dateupload=str(10**9 - 3991))  # one second's uploads, on both sides of the cap
    flickr.add(590)
    run(["dog"], per_word=9000)
    assert read_images(folder).ids == [str(number) for number in range(1, 4601)]
    assert [int(search["page"]) for search in flickr.searches] == [1, 2, 3, 4, 5, 6, 7, 8, 1, 2]


def test_a_search_that_only_repeats_itself_ends(flickr, run):
    flickr.add(2)
    page = {"pages": 10**6, "perpage": 500, "photo": flickr.photos}
    flickr.search = lambda _: page
    assert run(["dog"]).total == 2
    assert len(flickr.searches) < 20


def test_a_second_run_asks_only_for_what_is_new(flickr, run, folder):
    flickr.add(5)
    run(["dog"], per_word=2)
    assert run(["dog"], per_word=4) == Harvested(total=4, added=2, skipped=0)
    assert len(flickr.searches) == 1
    assert sorted(flickr.downloads) == ["/1.jpg", "/2.jpg", "/3.jpg", "/4.jpg"]


def test_resumes_after_a_kill(flickr, run, folder):
    flickr.add(12)
    reached, killed = threading.Event(), threading.Event()
    flickr.scripted["/9.jpg"] = [lambda: (reached.set(), killed.wait(60))]
    call = f"harvest(['dog'], {str(folder)!r}, endpoint={flickr.endpoint!r})"
    code = f"from tagsvm.data.flickr.harvest import harvest; {call}"
    with subprocess.Popen([sys.executable, "-c", code]) as process:
        was_reached = reached.wait(60)
        process.kill()
    killed.set()
    saved = {f"/{path.name}" for path in folder.glob("images/[0-9]*.jpg")}
    assert was_reached and len(saved) >= 5
    run(["dog"])
    assert read_images(folder).ids == [str(number) for number in range(1, 13)]
    assert len(flickr.searches) == 1 and all(flickr.downloads.count(path) == 1 for path in saved)
    assert [path.read_bytes() for path in (folder / "images").iterdir()] == [flickr.jpeg] * 12


def test_the_users_edits_stay(flickr, run, folder):
    flickr.add(3)
    run(["dog"], per_word=2)
    edited = b"My dogs\r\nID;labels;tags;split;owner;licence;url\r\n2;dog;dog rex;test;a;b;c"
    (folder / "images.csv").write_bytes(edited)
    run(["dog", "park"])
    assert (folder / "images.csv").read_bytes().startswith(edited + b"\r\n3;;dog park;train;owner;")
    assert read_images(folder).ids == ["2", "3"]


@pytest.mark.parametrize("name", ["images.csv", "holiday.jpg"])
def test_another_collection_is_refused(flickr, run, folder, name):
    folder.mkdir()
    (folder / name).write_text("mine")
    with pytest.raises(InputError, match="new or empty folder"):
        run(["dog"])
    assert [(path.name, path.read_text()) for path in folder.iterdir()] == [(name, "mine")]


def test_one_harvest_at_a_time(run, folder):
    with open_journal(folder), pytest.raises(InputError, match="Another harvest"):
        run(["dog"])


@pytest.mark.parametrize("text", ["=1+1", "+44", "-dash", "@home"])
def test_formulas_stay_text(flickr, run, folder, text):
    flickr.add(tags=f"{text} dog", ownername=f"\t{text};{text}")
    run(["dog"])
    assert not any(cell.lstrip()[0] in "=+-@" or ";" in cell for cell in rows(folder)[0].values())
    assert read_images(folder).tags.words(0) == [text, "dog"]
