import os
import shutil
from pathlib import Path

import pytest

QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


@pytest.fixture(scope="session")
def real_data():
    """The folder of real sample data, which is not part of the project."""
    folder = os.environ.get("TAGSVM_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("TAGSVM_TEST_DATA does not name the folder of real sample data")
    return Path(folder).resolve()


@pytest.fixture(scope="module")
def browser():
    """Chromium. It is not kept for the session, since Playwright holds an event loop while it runs."""
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    with (
        playwright.sync_playwright() as driver,
        driver.chromium.launch(executable_path=chromium, args=QUIET) as launched,
    ):
        yield launched
