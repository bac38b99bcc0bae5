import subprocess
import sys
import threading

import pytest
from playwright.sync_api import expect

from emoflow.web.review_server import ReviewServer
from emoflow.web.store import Store


@pytest.fixture
def visit(browser):
    """Open a review page. A script error, or a request to another address, fails the test."""
    context, faults = browser.new_context(), []

    def open_page(url):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url.startswith(url) or faults.append(request))
        page.goto(url)
        expect(page.locator("#turn-1")).to_be_focused()
        return page

    yield open_page
    context.close()
    assert faults == []


@pytest.fixture
def serve_review():
    """Start the review server on a thread, which is quicker than a process. Gives its address."""
    servers = []

    def start(path):
        servers.append(ReviewServer(Store(path)))
        threading.Thread(target=servers[-1].serve_forever, args=(0.01,), daemon=True).start()
        return servers[-1].url

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def review():
    """Start `emoflow review` on a file, and give its address. It ends by being killed."""
    processes = []

    def start(path):
        command = [sys.executable, "-m", "emoflow", "review", path, "--no-browser"]
        processes.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return processes[-1].stdout.readline().strip()

    def kill():
        for process in processes:
            process.kill()
            process.communicate()
        processes.clear()

    start.kill = kill
    yield start
    kill()
