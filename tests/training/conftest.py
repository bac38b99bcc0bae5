import pytest

from emoflow.cli.main import main


@pytest.fixture(scope="session")
def tiny_model(tiny_recipe):
    """In this folder it is not the stored model, but one that `emoflow train` has just written."""
    folder = tiny_recipe.with_name("model")
    assert main(["train", str(tiny_recipe), "-o", str(folder)]) == 0
    return folder
