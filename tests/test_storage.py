import errno
import os
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from subprocess import PIPE, Popen
from unittest.mock import Mock

import numpy as np
import pytest
from filelock import FileLock
from safetensors.numpy import save_file

from emoflow.pipeline.shards import write_shards
from emoflow.storage import replacing


def test_a_replaced_file_keeps_its_permissions_and_its_links(saved, tmp_path):
    private = saved("old")
    private.chmod(0o600)
    (tmp_path / "link").symlink_to(private)
    with replacing(tmp_path / "link") as draft:
        draft.write_text("new")
        assert private.read_text() == "old"
    assert (private.read_text(), stat.S_IMODE(private.stat().st_mode)) == ("new", 0o600)


@pytest.fixture
def writer():
    """A function that starts a process and returns it when it has written half of a file."""
    script = """
import pathlib, sys
from emoflow.storage import replacing
with replacing(pathlib.Path(sys.argv[1])) as draft:
    draft.write_text("theirs")
    print(flush=True)
    input()
"""
    with ExitStack() as stack:

        def start(path):
            command = [sys.executable, "-c", script, path]
            process = stack.enter_context(Popen(command, stdin=PIPE, stdout=PIPE))
            process.stdout.readline()
            return process

        yield start


def write(path, text="ours"):
    with replacing(path) as draft:
        draft.write_text(text)


def test_a_killed_runs_draft_is_removed_and_a_running_ones_is_not(writer, tmp_path):
    killed, running = writer(tmp_path / "killed"), writer(tmp_path / "running")
    killed.kill()
    killed.wait()
    assert len(list(tmp_path.glob("*.part"))) == 2
    write(tmp_path / "out")
    assert len(list(tmp_path.glob("*.part"))) == 1
    running.communicate(b"\n")
    assert sorted(os.listdir(tmp_path)) == ["out", "running"]
    assert (tmp_path / "running").read_text() == "theirs"


def test_a_folder_of_shards_also_removes_a_killed_runs_draft(writer, tmp_path):
    killed = writer(tmp_path / "killed")
    killed.kill()
    killed.wait()
    write_shards([], tmp_path / "shards", is_complete=True)
    assert os.listdir(tmp_path) == ["shards"]


def test_writers_in_one_process_leave_each_others_drafts(tmp_path):
    with replacing(tmp_path / "outer") as draft:
        draft.write_text("outer")
        write(tmp_path / "inner")
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(write, [tmp_path / "shared"] * 40))
    found = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert found == {"outer": "outer", "inner": "ours", "shared": "ours"}


def test_a_draft_with_no_lock_is_removed_after_a_day(saved, tmp_path):
    old, recent = (saved("half", f".emoflow-{digit * 32}.part") for digit in "ab")
    download = saved("not ours", "film.mp4.part")
    for path in (old, download):
        os.utime(path, (0, 0))
    write(tmp_path / "out")
    assert [path.exists() for path in (old, recent, download)] == [False, True, True]


def test_a_disk_without_locks_can_be_written_to(tmp_path, monkeypatch):
    monkeypatch.setattr(FileLock, "acquire", Mock(side_effect=OSError(errno.ENOLCK, "No locks")))
    with replacing(tmp_path / "outer") as draft:
        write(tmp_path / "inner")
        draft.write_text("outer")
    assert sorted(os.listdir(tmp_path)) == ["inner", "outer"]


def test_a_file_follows_the_umask_although_its_library_makes_it_private(tmp_path, umask):
    with replacing(tmp_path / "weights") as draft:
        save_file({"bias": np.zeros(2)}, draft)
    assert stat.S_IMODE((tmp_path / "weights").stat().st_mode) == 0o666 & ~umask
