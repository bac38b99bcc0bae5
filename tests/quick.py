"""A pytest plugin that tells quick tests from slow ones, and adds `--quick` to run only the former.

A test is slow if it has the `slow` marker or uses a slow fixture. With `--quick`, a test also skips
itself when it imports a large library or asks the Hugging Face Hub for a file.
"""

import sys

import pytest

SLOW_FIXTURES = {"browser", "data", "model", "small", "tiny_recipe"}
LARGE_LIBRARIES = "accelerate datasets peft ray silero_vad sklearn torch transformers trl".split()


class _SkipLargeLibraries:
    def find_spec(self, name, path, target=None):
        if name in LARGE_LIBRARIES:
            pytest.skip(f"slow: it needs {name}", allow_module_level=True)


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the slow tests")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: needs training or a large download")
    if config.getoption("quick"):
        sys.meta_path.insert(0, _SkipLargeLibraries())


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker("slow")
    if config.getoption("quick"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


@pytest.fixture(scope="session", autouse=True)
def _no_hub_when_quick(pytestconfig, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        if pytestconfig.getoption("quick"):
            # A child process cannot skip the test, so it fails. Such a test needs the marker.
            patch.setenv("HF_HUB_OFFLINE", "1")
            patch.setenv("HF_HUB_CACHE", str(tmp_path_factory.mktemp("hub")))
            patch.setattr("huggingface_hub.hf_hub_download", _skip_download)
        yield


def _skip_download(name, *_, **__):
    pytest.skip(f"slow: it downloads {name}")
