"""`from browser import open_page`, then `page = open_page(path)` gives a Playwright page."""

import shutil
from pathlib import Path

import pytest


@pytest.fixture
def open_page():
    """Opens HTML files in headless Chromium. A console error, a dialog or any request fails the test."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("chromium is not on PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    faults = []

    def open_file(path, width=1200, height=900):
        address = Path(path).resolve().as_uri()

        def only_the_file(route):
            if route.request.url == address:
                route.continue_()
            else:
                faults.append(f"request for {route.request.url}")
                route.abort()

        page = browser.new_page(viewport={"width": width, "height": height}, offline=True)
        page.route("**/*", only_the_file)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append(f"dialog {dialog.message}"), dialog.dismiss()))
        page.goto(address)
        return page

    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        yield open_file
        browser.close()
    assert not faults


def overflows(page):
    """Whether the page scrolls sideways."""
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")
