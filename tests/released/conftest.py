import os
import shutil
from pathlib import Path

import pytest

from tests.released.stored import FOLDER_MARK, RECORDING

RELEASES = ["0.1.0"]


@pytest.fixture(params=RELEASES)
def release(request, tmp_path, monkeypatch):
    """Work in a copy of a release's files, as they were when it had written them."""
    folder = shutil.copytree(Path(__file__).with_name(request.param), tmp_path / "release")
    monkeypatch.chdir(folder)
    manifest = Path("models/encoder/manifest.json")
    manifest.write_text(manifest.read_text().replace(FOLDER_MARK, folder.as_posix()))
    # A transcript is found by its recording's time, which Git does not keep.
    os.utime(RECORDING, (0, 0))
