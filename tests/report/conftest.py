import pytest

import emoflow
from tests.report.browsers import Firefox


@pytest.fixture(scope="session")
def firefox():
    page = Firefox()
    yield page
    page.driver.quit()


@pytest.fixture(params=[pytest.param(n, marks=pytest.mark.slow) for n in ("chromium", "firefox")])
def browse(request, saved):
    """Like `show`, but the test runs once in each browser. A script error fails it."""
    if request.param == "chromium":
        yield request.getfixturevalue("show")
        return
    page = request.getfixturevalue("firefox")
    page.faults.clear()

    def open_page(content, width=1280, height=720):
        html = content if isinstance(content, str) else emoflow.to_html(content)
        page.goto("about:blank")
        page.set_viewport_size({"width": width, "height": height})
        page.goto(saved(html, "report.html").as_uri())
        return page

    yield open_page
    assert page.faults == []
