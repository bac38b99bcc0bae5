"""The README's commands and each way to install, in new environments outside the checkout."""

import re
import shutil
import subprocess
import sys

import pytest

import emoflow
from tests.paths import PARCEL, ROOT

README = (ROOT / "README.md").read_text()
SECTIONS = ("Who felt what, and why", "Emotion shifts", "Core events")


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def blocks(language, text=README):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository with the working tree as its one commit."""
    folder = tmp_path_factory.mktemp("clone")
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for step in (["init"], ["add", "."], [*identity, "commit", "-m", "test"]):
        run("git", *step, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def first_output(clone):
    # Compiling every installed module would take longer than the rest of the install.
    return run("env", "PIP_COMPILE=0", "PIP_QUIET=1", "bash", "-ec", blocks("sh")[0], cwd=clone)


@pytest.mark.slow
def test_the_readmes_command_installs_without_torch_and_analyses(clone, first_output):
    assert all(section in first_output for section in SECTIONS)
    assert "torch" not in run(clone / ".venv/bin/pip", "freeze", cwd=clone).replace(str(clone), "")


@pytest.mark.slow
def test_that_install_answers_as_the_tested_one_does(first_output, cli, monkeypatch):
    """Without the extras, pip may choose other versions of the libraries."""
    monkeypatch.chdir(ROOT)
    assert first_output.split() == cli("analyze", "examples/parcel.txt").out.split()


def test_the_readme_shows_this_models_output(model):
    assert model.name in blocks("text")[0]


@pytest.mark.slow
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_other_installs_analyse_outside_the_checkout(clone, first_output, tmp_path, route):
    target = f"git+{clone.as_uri()}"
    if route == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path, cwd=clone)
        (target,) = tmp_path.glob("*.whl")
    programs = clone / ".venv" / "bin"
    run(programs / "pip", "uninstall", "--yes", "emoflow", cwd=tmp_path)
    run(programs / "pip", "install", target, cwd=tmp_path)
    shutil.copytree(PARCEL.parent, tmp_path / "examples")
    assert run(programs / "emoflow", "analyze", "examples/parcel.txt", cwd=tmp_path) == first_output


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_examples_run(model, page, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec("\n".join(blocks("python", (ROOT / page).read_text())), {})
    assert "anger" in capsys.readouterr().out


def test_the_docs_list_the_public_surface():
    page = (ROOT / "docs" / "python.md").read_text()
    assert [name for name in emoflow.__all__ if not re.search(rf"`{name}\b", page)] == []
