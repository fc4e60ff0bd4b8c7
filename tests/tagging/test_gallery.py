"""The review in a browser."""

from dataclasses import replace

import pytest
from PIL import Image

import tagsvm
from tagsvm.data.decisions import read_decisions
from tests.tagging.conftest import PLANTED, lacking, packet, save_decisions

OPTIONS = {"features": "colour_moments"}


@pytest.fixture
def visit(browser, tmp_path):
    """Opens review.html, which must log no error."""
    messages = []
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.on("console", lambda message: messages.append(message.text))
        page.on("pageerror", lambda error: messages.append(str(error)))
        page.on("dialog", lambda dialog: dialog.accept())
        yield lambda: page.goto((tmp_path / "review.html").as_uri()) and page
    assert messages == []


def shown(scope, selector="figure"):
    return scope.locator(f"{selector} img").evaluate_all("all => all.map(one => one.alt)")


def save(page, downloads):
    with page.expect_download() as started:
        page.keyboard.press("s")
    started.value.save_as(downloads / started.value.suggested_filename)


def test_a_review_by_keyboard_and_mouse_decides_what_is_written(visit, library, downloads):
    tagsvm.tag(library, "dog", html="review.html", **OPTIONS)
    page = visit()
    ids = shown(page)
    assert {(one, "dog") for one in ids[:10]} == lacking("dog")
    assert shown(page, ".line ~ figure") == ids[10:] != []

    for key in ["r", "a", "r", "u", "ArrowRight", "r"]:
        page.keyboard.press(key)
    page.reload()
    page.get_by_role("button", name="Accept").nth(10).click()
    assert page.get_by_role("status").inner_text() == "2 accepted, 2 rejected. Not saved yet."
    save(page, downloads)
    expected = {ids[0]: False, ids[1]: True, ids[3]: False, ids[10]: True}
    assert read_decisions(library) == {(one, "dog"): accepted for one, accepted in expected.items()}

    tagsvm.tag(library, "dog", html="review.html", write=True, **OPTIONS)
    with_dog = {path.stem for path in library.glob("*.xmp") if ">dog<" in path.read_text()}
    assert with_dog == set(ids[:11]) - {ids[0], ids[3]}
    assert set(shown(visit(), '[data-accepted="false"]')) == {ids[0], ids[3]}


def test_a_photo_enlarges_and_links_to_its_original(visit, library):
    tagsvm.audit(library, html="review.html", **OPTIONS)
    page = visit()
    assert shown(page, "figure:has(~ .line)") == [PLANTED]
    assert "wall" in page.locator(".keywords").first.inner_text()
    original = (library / PLANTED).as_uri()
    assert page.get_by_role("link", name=PLANTED).first.get_attribute("href") == original

    page.keyboard.press("Enter")
    page.locator(f'dialog img[src="{original}"]').wait_for()
    assert (
        page.locator("dialog img").bounding_box()["height"]
        > 2 * page.locator("main img").first.bounding_box()["height"]
    )
    page.keyboard.press("r")
    assert shown(page, "dialog") == shown(page, "main")[1:2]
    page.keyboard.press("Escape")
    assert not page.locator("dialog").is_visible()
    assert shown(page, '[data-accepted="false"]') == [PLANTED]

    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_search_marks_new_hits_and_says_when_there_are_none(visit, library):
    detector = tagsvm.train(library, "dog", **OPTIONS)
    hits = tagsvm.search(detector, library, top=40, html="review.html")
    page = visit()
    assert shown(page, "figure:has(~ .line)") == hits.ids[: (hits.scores >= detector.threshold).sum()] != []
    new_dogs = {name for name in shown(page, "figure:has(.new)") if name.startswith("dog")}
    assert new_dogs == {name for name, _ in lacking("dog")}
    tagsvm.search(detector, sorted(library.glob("sea*")), html="review.html")
    assert "No photo here seems to show “dog”" in visit().inner_text("main")


def test_users_words_stay_text_and_come_back_unchanged(visit, library, downloads, tmp_path):
    word = "</script><b a='\">&é"
    name = "'\"><i>#%20é.jpg"
    detector = replace(tagsvm.train(library, "dog", **OPTIONS), terms=[word])
    (folder := tmp_path / "it's <new>").mkdir()
    Image.new("RGB", (8, 8)).save(folder / name, xmp=packet(["&lt;u&gt;"]).encode())
    tagsvm.search(detector, folder, html="review.html")
    page = visit()
    assert page.locator("i, u, h1 b").count() == 0
    page.keyboard.press("Enter")
    page.locator('dialog img[src^="file:"]').wait_for()
    page.keyboard.press("a")
    save(page, downloads)
    assert read_decisions(folder) == {(name, word): True}


def test_a_long_review_goes_on_with_the_undecided(visit, library, downloads, monkeypatch):
    monkeypatch.setattr("tagsvm.tool.review.GALLERY_PHOTOS", 12)
    dogs = 'section:has(h2:has-text("dog"))'
    tagsvm.tag(library, "dog,sea", html="review.html", **OPTIONS)
    first = shown(visit().locator(dogs))
    assert len(first) == 6
    save_decisions(downloads / "tagsvm-decisions.json", library, {(one, "dog"): True for one in first})
    tagsvm.tag(library, "dog,sea", html="review.html", **OPTIONS)
    second = shown(visit().locator(dogs), "figure:has(~ .line)")
    assert sorted(first + second) == sorted(name for name, _ in lacking("dog"))
