"""On a real Ray instance, which keeps to the loopback address."""

import os
import socket
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

import emoflow
from emoflow.pipeline import shards
from tests.batch.test_runs import EMOFLOW, chats
from tests.paths import LABELLED, PARCEL

INSTANCE = """
import sys
from emoflow.batch.ray_session import connected
with connected("local") as ray:
    print(ray.get_runtime_context().gcs_address, flush=True)
    sys.stdin.read()
"""


def workers(instance):
    found = []
    for process in psutil.Process(instance.pid).children(recursive=True):
        with suppress(psutil.Error):
            found += [process] * ("MapWorker" in " ".join(process.cmdline()))
    return found


@pytest.mark.slow
def test_two_workers_give_a_plain_runs_records_though_one_is_killed(
    cli, saved, tiny_model, tmp_path, monkeypatch
):
    monkeypatch.setenv("RAY_AUTH_MODE", "disabled")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    call = ["analyze", saved(chats(range(800), turns=8)), "--model", tiny_model]
    cli(*call, "-o", tmp_path / "plain.jsonl")
    log = tmp_path / ".shards.resume-wal"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", INSTANCE], **pipes) as instance:
        address = instance.stdout.readline().strip()
        assert address.startswith("127.0.0.1:")
        on_ray = [*call, "--ray", address, "--workers", "2", "-o", tmp_path / "shards"]
        with subprocess.Popen([*EMOFLOW, *on_ray]) as run:
            while run.poll() is None and not (log.exists() and log.stat().st_size > 100_000):
                time.sleep(0.01)
            first, _ = workers(instance)
            first.kill()
    assert run.returncode == 0
    (shard,) = (tmp_path / "shards").iterdir()
    assert shard.read_bytes() == (tmp_path / "plain.jsonl").read_bytes()


@pytest.mark.slow
def test_a_head_that_is_not_there_is_refused_at_once(saved, tiny_model):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        call = [*EMOFLOW, "analyze", PARCEL, "--model", tiny_model, "--ray", address]
        done = subprocess.run(call, capture_output=True, text=True, timeout=60, check=False)
    assert (done.returncode, f"Ray at {address} could not be joined" in done.stderr) == (1, True)


def test_shards_keep_the_order_and_replace_only_shards(cli, saved, tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_RECORDS", 2)
    results, folder = list(emoflow.read(LABELLED))[:5], tmp_path / "out" / "shards"
    folder.mkdir(parents=True)
    shards.write_shards(results, folder, is_complete=False)
    assert (len(os.listdir(folder)), list(emoflow.read(folder))) == (3, results)
    shards.write_shards(results[:1], folder, is_complete=False)
    assert list(emoflow.read(folder.with_name("shards.previous"))) == results
    shards.write_shards(results[:2], folder, is_complete=True)
    assert sorted(os.listdir(folder.parent)) == ["shards", "shards.previous"]

    saved("mine", "out/shards/notes.txt")
    assert "name a new folder" in cli("analyze", PARCEL, "--ray", "local", "-o", folder).err
