import pytest

import emoflow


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
