"""report.html in a browser: two data sets, the paper's values beside ours, and a computed Table VIII."""

import shutil
import subprocess

import pytest

from tests.report import reports
from tests.report.made_up import ADDED, AWKWARD, AWKWARD_CONCEPT

DESKTOP, PHONE = ({"width": width, "height": 800} for width in (1280, 390))
A4 = {"width": 688, "height": 1000}  # within the margins
TOO_WIDE = (
    "all => all.filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.innerText.slice(0, 60))"
)


def visit(browser, files, folder):
    """The page, which must write nothing to the console and ask for no address."""
    (alone := folder / "report.html").write_bytes(files["report.html"])
    page = browser.new_page(offline=True)
    messages = []
    requests = []
    page.on("console", lambda message: messages.append(message.text))
    page.on("pageerror", lambda error: messages.append(str(error)))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(alone.as_uri())
    yield page
    assert messages == []
    assert [url for url in requests if not url.startswith("data:")] == [page.url]


@pytest.fixture(scope="module")
def opened(browser, papers_files, tmp_path_factory):
    yield from visit(browser, papers_files, tmp_path_factory.mktemp("page"))


@pytest.fixture
def page(opened):
    opened.set_viewport_size(DESKTOP)
    opened.emulate_media(media="null")
    return opened


@pytest.fixture(params=[1, 2])
def page_with_added(browser, tmp_path, request):
    yield from visit(
        browser, reports.with_added(tmp_path, list(ADDED)[: request.param], draw=False), tmp_path
    )


def style(locator, name, pseudo=None):
    return locator.evaluate("(one, [name, pseudo]) => getComputedStyle(one, pseudo)[name]", [name, pseudo])


def test_a_table_sorts_down_then_up_then_as_it_was(page):
    table = page.locator("table.concepts").first
    column = table.locator("tbody td:nth-child(5)")
    before = column.all_inner_texts()
    rising = sorted((text for text in before if text != "–"), key=float)
    assert len(rising) == len(before) - 1 > 3
    for expected in ([*reversed(rising), "–"], [*rising, "–"], before):
        table.get_by_role("button", name="Threshold").click()
        assert column.all_inner_texts() == expected


def test_concepts_sort_by_their_gain_from_the_keyboard(page):
    table = page.locator("details[open] table.training").first
    table.get_by_role("button", name="p-SVM").last.press("Enter")
    cells = (
        table.locator("tbody")
        .first.locator("tr")
        .evaluate_all(
            "rows => rows.slice(1).map(row => [5, 7, 9].map(at => Number(row.cells[at].dataset.value)))"
        )
    )
    assert [gain for *_, gain in cells] == pytest.approx(
        sorted((p - svm for svm, p, _ in cells), reverse=True)
    )


def test_claims_look_like_links_and_headings_sortable(page):
    assert style(page.locator(".verdicts tbody a").first, "textDecorationLine") == "underline"
    assert "↕" in style(page.locator(".table4 [role=button]").first, "content", "::after")
    inner = "[...document.querySelectorAll('a[href^=\"#\"]')]"
    assert page.evaluate(f"{inner}.filter(link => !document.querySelector(link.hash)).length") == 0


def test_users_words_are_text(page):
    assert page.locator("script").count() == 1
    assert AWKWARD_CONCEPT in page.locator("table.concepts").first.inner_text()
    assert all(word in page.locator(".tags").first.text_content() for word in AWKWARD)


def test_the_top_says_what_the_data_is_and_gives_two_verdicts_where_there_is_a_control(page):
    top = page.locator("header").inner_text()
    assert "NUS-WIDE. 40 concepts" in top and "Features: colour and edges. N = 2,000, 4,000 and 6,000" in top
    assert top.count("The paper's numbers stand beside") == 2
    assert [table.locator(".verdict").count() for table in page.locator("table.verdicts").all()] == [13, 13]


def test_the_papers_values_stand_under_ours(page):
    svm = page.locator(".table4 tbody td").nth(2)
    assert svm.inner_text().split() == ["0.0775", "0.0760", "+0.0015"]
    assert page.locator(".table8 tbody td").nth(5).inner_text().split()[1] == "0.0520"
    assert page.locator(".agreement tbody tr").count() == 7
    assert "as the paper prints it" not in page.locator("main").inner_text()


@pytest.mark.parametrize(
    "words", ["Prior is the", "Prior: the", "Tag AP: the", "Refined recipe. This", "Figure 1 is"]
)
def test_terms_are_explained(page, words):
    assert words in page.locator("main").text_content()


@pytest.mark.parametrize(("size", "media"), [(DESKTOP, "screen"), (PHONE, "screen"), (A4, "print")])
def test_nothing_runs_off_the_page_and_no_tag_is_cut(page, size, media):
    page.set_viewport_size(size)
    page.emulate_media(media=media)
    assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
    if size is not PHONE:
        assert page.eval_on_selector_all(".scroll", TOO_WIDE) == []
    cards = page.locator("#figure7-figure .tags")
    assert (
        cards.evaluate_all("all => all.map(one => one.scrollHeight <= one.clientHeight + 1)") == [True] * 24
    )
    assert cards.first.locator("b").all_inner_texts() == ["seas"]


def test_tables_with_added_methods_fit_on_paper(page_with_added):
    page_with_added.set_viewport_size(A4)
    page_with_added.emulate_media(media="print")
    assert page_with_added.eval_on_selector_all(".scroll", TOO_WIDE) == []


def test_on_a_phone_chart_text_can_be_read(page):
    page.set_viewport_size(PHONE)
    widths = page.eval_on_selector_all(".chart", "all => all.map(one => one.naturalWidth && one.clientWidth)")
    smallest_text = 8 / 72 / 7.2  # of a figure's width
    assert len(widths) == 11 and min(widths) * smallest_text > 10


def test_on_a_phone_a_wide_table_says_so_and_keeps_its_row_names(page):
    page.set_viewport_size(PHONE)
    frame = page.locator(".frame", has=page.locator(".table4"))
    frame.locator(".cue").wait_for()
    box = frame.locator(".scroll")
    assert "gradient" in style(box, "maskImage")
    names = [frame.locator("tbody td").first, frame.locator(".section span").first]
    before = [name.bounding_box()["x"] for name in names]
    box.evaluate("box => { box.scrollLeft = 300 }")
    assert box.evaluate("box => box.scrollLeft") == 300
    assert [name.bounding_box()["x"] for name in names] == pytest.approx(before, abs=1)


def test_print_has_the_closed_tables_and_headings_on_every_page(page, tmp_path):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
    closed = page.locator("details:not([open])").count()
    page.pdf(path=tmp_path / "report.pdf", format="A4")
    text = subprocess.check_output(["pdftotext", "-layout", tmp_path / "report.pdf", "-"], text=True)
    assert text.count("Each concept's training set") == page.locator("#concepts details").count() > 1
    assert page.locator("details:not([open])").count() == closed > 0
    running_on = [
        one.lstrip().splitlines() for one in text.split("\f") if one.split()[:2] == ["Training", "set"]
    ]
    assert len(running_on) > 3
    assert all("Concept" in "".join(lines[:4]) and "Prior" in "".join(lines[:4]) for lines in running_on)
