import pytest

from tests.paths import ROOT


@pytest.fixture(autouse=True)
def _in_the_checkout(monkeypatch):
    """Recipes name their data from there."""
    monkeypatch.chdir(ROOT)
