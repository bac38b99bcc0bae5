import json
import logging
import os
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

import emoflow
import emoflow.models  # It turns off ONNX Runtime's telemetry before any test imports that.
from emoflow.cli.main import main
from emoflow.models import families
from tests import tiny
from tests.paths import STORED_MODELS
from tests.scripted import Scripted

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=100, database=None
)
settings.register_profile("few", settings.get_profile("seeded"), max_examples=20)
settings.load_profile("seeded")


def _folder(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def data():
    return _folder("EMOFLOW_DATA")


@pytest.fixture(scope="session")
def shared():
    return _folder("EMOFLOW_SHARED")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Each worker has its own cache, but they share the graphs, which are slow to build."""
    cache = tmp_path_factory.mktemp("cache")
    if "PYTEST_XDIST_WORKER" in os.environ and os.name == "posix":
        graphs = tmp_path_factory.getbasetemp().parent / "graphs"
        graphs.mkdir(exist_ok=True)
        (cache / "models").symlink_to(graphs)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EMOFLOW_CACHE", str(cache))
        yield


@pytest.fixture(scope="session")
def model():
    """The packaged model, on the real base encoder."""
    return families.load()


@pytest.fixture(scope="session")
def tiny_recipe(tmp_path_factory):
    return tiny.write_recipe(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """A stored encoder that knows `LABELLED` by heart. It needs no training and no download."""
    models = tmp_path_factory.mktemp("stored")
    shutil.copytree(STORED_MODELS / "base", models / "base")
    folder = shutil.copytree(STORED_MODELS / "encoder", models / "encoder")
    manifest = json.loads((folder / "manifest.json").read_bytes())
    manifest["base"]["name"] = str(models / "base")
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder


@pytest.fixture
def server(monkeypatch):
    """Its URL keys the cache, and a later test may get the same port."""
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    shutil.rmtree(Path(os.environ["EMOFLOW_CACHE"], "answers"), ignore_errors=True)
    scripted = Scripted()
    yield scripted
    scripted.close()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if program is None:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        capsys.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Result(status, *capsys.readouterr())

    yield run
    # Or later tests would log to this one's closed standard error.
    logging.getLogger("emoflow").handlers.clear()


@pytest.fixture
def saved(tmp_path):
    """Write text or bytes to a file, and give its path."""

    def save(content, name="input"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def umask():
    """An unusual umask, so that a fixed mode cannot pass for one that follows it."""
    before = os.umask(0o027)
    yield 0o027
    os.umask(before)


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
        page.on(
            "request",
            lambda request: (
                request.url.startswith((path.as_uri(), "data:")) or faults.append(request)
            ),
        )
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert faults == []
