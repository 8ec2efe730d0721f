"""A page in headless Chromium. Without Playwright or a browser on PATH, a test skips."""

import shutil
from contextlib import contextmanager

import pytest


@contextmanager
def browsing():
    """Gives a page. It is a failure if that meets an error, or asks for anything but a file."""
    playwright = pytest.importorskip("playwright.sync_api")
    found = map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])
    path = next(filter(None, found), None) or pytest.skip("there is no Chromium on PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=path, args=["--disable-gpu"])
        page, faults = browser.new_page(viewport={"width": 1280, "height": 720}, offline=True), []
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("requestfailed", lambda request: faults.append(request.url))
        page.on("request", lambda r: r.url.startswith("file:") or faults.append(r.url))
        yield page
        browser.close()
    assert not faults, faults
