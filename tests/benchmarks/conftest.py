import importlib

import pytest

from tests.paths import ROOT


@pytest.fixture
def benchmark_module(monkeypatch):
    """Import a script of benchmarks/. They import each other by their bare names."""
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return importlib.import_module
