import shutil

import pytest
from playwright.sync_api import sync_playwright

import emoflow


@pytest.fixture(scope="module")
def browser():
    program = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if program is None:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser, saved):
    """Open a report offline. A script error or any request fails the test."""
    context = browser.new_context(offline=True)
    faults = []

    def open_page(content, **viewport):
        path = saved(
            content if isinstance(content, str) else emoflow.to_html(content), "report.html"
        )
        page = context.new_page()
        if viewport:
            page.set_viewport_size(viewport)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request))
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert faults == []
