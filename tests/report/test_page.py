"""report.html in a browser."""

import shutil

import pytest

from tests.report.conftest import AWKWARD, AWKWARD_CONCEPT

QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


@pytest.fixture(scope="module")
def visit(awkward_study, tmp_path_factory):
    """The open page, what it wrote to the console, and the addresses that it asked for."""
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    alone = tmp_path_factory.mktemp("page") / "report.html"
    shutil.copy(awkward_study[0] / "results/report.html", alone)
    with (
        playwright.sync_playwright() as driver,
        driver.chromium.launch(executable_path=chromium, args=QUIET) as browser,
    ):
        page, messages, requests = browser.new_page(offline=True), [], []
        page.on("console", lambda message: messages.append(message.text))
        page.on("pageerror", lambda error: messages.append(str(error)))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(alone.as_uri())
        yield page, messages, requests


def test_a_table_sorts_with_no_error_and_no_request(visit):
    page, messages, requests = visit
    table = page.locator("table.concepts")
    column = table.locator("tbody td:nth-child(5)")
    before = column.all_inner_texts()
    rising = sorted((text for text in before if text != "–"), key=float)
    assert len(rising) == len(before) - 1 > 3
    for expected in ([*reversed(rising), "–"], [*rising, "–"], before):
        table.get_by_role("button", name="Threshold").click()
        assert column.all_inner_texts() == expected
    assert messages == []
    assert [url for url in requests if not url.startswith("data:")] == [page.url]


def test_users_words_are_text(visit):
    page = visit[0]
    assert page.locator("script").count() == 1
    assert AWKWARD_CONCEPT in page.locator("table.concepts").inner_text()
    assert all(word in page.locator(".gallery .tags").first.text_content() for word in AWKWARD)


def test_the_page_starts_with_what_the_data_is_and_the_verdicts(visit):
    page = visit[0]
    assert "Generated data" in page.locator("header").inner_text()
    assert page.locator("section").first.locator(".verdict").count() == 9
    assert (
        page.eval_on_selector_all("figure > img", "all => all.map(one => one.naturalWidth > 0)") == [True] * 6
    )
    assert page.evaluate("[...document.links].filter(link => !document.querySelector(link.hash)).length") == 0


@pytest.mark.parametrize(("width", "media"), [(1280, "screen"), (390, "screen"), (688, "print")])
def test_nothing_runs_off_the_page(visit, width, media):
    page = visit[0]
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(media=media)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
