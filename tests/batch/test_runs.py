"""Bad input among good, and runs that are stopped."""

import json
import os
import signal
import subprocess
import sys
import time
from unittest.mock import Mock

import pytest

import emoflow
from emoflow.batch.journal import Journal
from tests.paths import PARCEL

EMOFLOW = [sys.executable, "-m", "emoflow"]


def chats(numbers, turns=1):
    return "".join(
        json.dumps({"id": n, "utterances": [{"text": f"Order {n} is late again!"}] * turns}) + "\n"
        for n in numbers
    )


def ids(path):
    return [json.loads(line)["id"] for line in path.read_text().splitlines()]


def test_bad_files_and_records_are_listed_and_the_rest_is_done(cli, saved, tiny_model, tmp_path):
    saved(f'{chats([1])}{{"utterances": 3}}\nnot json\n{chats([1, 2])}{{"utte', "in/a.jsonl")
    saved('{"utterances": [', "in/b.json")
    saved(
        "ticket id,author,created,text\nT1,Ana,2026-03-01,Hi\nT2,Ben,2026-31-31,Hi\n"
        'T3,Cy,2026-03-01,a,b\nT3,Cy,2026-03-01,"a"b\nT1,Di,2026-03-02,Hello\n',
        "in/c.csv",
    )
    out = tmp_path / "out.jsonl"
    result = cli("analyze", tmp_path / "in", tmp_path / "absent", "--model", tiny_model, "-o", out)
    assert (result.status, ids(out)) == (1, ["1", "2", "T1"])
    errors = [line for line in result.err.splitlines() if "error:" in line]
    expected = [
        *("a.jsonl: line 2", "a.jsonl: line 3", "the id '1'", "a.jsonl: line 6", "b.json: line 1"),
        *("c.csv: line 5", "c.csv: line 4", "c.csv: line 3", "absent: cannot", "above: 9"),
    ]
    assert all(part in line for part, line in zip(expected, errors, strict=True))


@pytest.mark.parametrize(
    ("name", "content", "status"),
    [
        ("notes.txt", b"Some prose.", 0),
        ("thumbs.db", b"\0\1", 0),
        ("settings.json", b'{"colour": 1}', 0),
        ("chat.txt", b"\0\1", 1),
        ("chat.csv", b"", 1),
        ("chat.JSON", b"{broken", 1),
    ],
)
def test_a_damaged_file_is_told_from_a_bystander(cli, saved, tiny_model, name, content, status):
    saved(content, f"in/{name}")
    result = cli("analyze", saved("Ana: hi", "in/z.txt").parent, "--model", tiny_model)
    assert (result.status, name in result.err, "Ana: hi" in result.out) == (status, True, True)


def test_a_run_that_lacks_results_keeps_each_earlier_output(cli, saved, tiny_model):
    out = saved("precious", "out/o.jsonl")
    for numbers in ([1], [1], [2]):
        source = saved(chats(numbers) + "{oops\n")
        assert cli("analyze", source, "--model", tiny_model, "-o", out).status == 1
    assert sorted(os.listdir(out.parent)) == ["o.jsonl", "o.previous-2.jsonl", "o.previous.jsonl"]
    assert out.with_name("o.previous.jsonl").read_text() == "precious"
    assert (ids(out), ids(out.with_name("o.previous-2.jsonl"))) == (["2"], ["1"])


@pytest.mark.parametrize(("stop", "ending"), [(signal.SIGKILL, "jsonl"), (signal.SIGTERM, "csv")])
def test_a_stopped_run_resumes_to_the_same_file(cli, saved, tiny_model, tmp_path, stop, ending):
    source, out = saved(chats(range(400), turns=6)), saved("precious", f"out/o.{ending}")
    call = ["analyze", source, "--model", tiny_model, "--min-confidence", "0.01"]
    log = out.with_name(f".{out.name}.resume-wal")
    with subprocess.Popen([*EMOFLOW, *call, "-o", out], stderr=subprocess.DEVNULL) as run:
        while run.poll() is None and not (log.exists() and log.stat().st_size > 200_000):
            time.sleep(0.002)
        run.send_signal(stop)
    assert out.read_text() == "precious"
    # A mistaken call in between costs none of the work.
    assert cli("analyze", source, "--model", "nope", "-o", out).status == 1

    resumed = cli(*call, "-o", out, "--resume")
    assert resumed.status == 0
    assert " of 400 are done" in resumed.err
    assert os.listdir(out.parent) == [out.name]
    cli(*call, "-o", tmp_path / f"unbroken.{ending}")
    assert out.read_bytes() == (tmp_path / f"unbroken.{ending}").read_bytes()
    assert out.read_text().count("\n") >= 400


@pytest.fixture
def stopped(cli, saved, tiny_model, tmp_path, monkeypatch):
    """The call of a run over three chats that did its work, but could not write it."""
    call = ["analyze", saved(chats([1, 2, 3])), "--model", tiny_model, "-o", tmp_path / "o.jsonl"]
    with monkeypatch.context() as patch:
        patch.setattr("emoflow.storage.flush", Mock(side_effect=OSError(28, "No space left")))
        assert "add --resume" in cli(*call).err
    return call


def test_only_what_is_unchanged_is_reused(cli, saved, stopped):
    saved(chats([0, 1]) + chats([2], turns=2) + chats([3]))
    assert "2 of 4 are done" in cli(*stopped, "--resume").err
    assert ids(stopped[-1]) == ["0", "1", "2", "3"]


@pytest.mark.parametrize("flags", [[], ["--resume", "--min-confidence", "0.9"]])
def test_nothing_is_reused_unasked_or_from_another_model(cli, stopped, flags):
    result = cli(*stopped, *flags)
    assert (result.status, "are done" in result.err) == (0, False)


def test_a_transcript_is_not_made_twice(tmp_path):

    (heard,) = emoflow.read(PARCEL)
    journal = Journal(tmp_path / "out", resume=False)
    journal.transcript("call.wav", lambda: heard)
    journal.close(is_finished=False)
    journal = Journal(tmp_path / "out", resume=True)
    assert journal.transcript("call.wav", lambda: None) == heard
    assert journal.transcript("other.wav", lambda: None) is None
    journal.close(is_finished=True)


def test_two_runs_do_not_share_an_output(cli, tmp_path):
    first = Journal(tmp_path / "o.jsonl", resume=False)
    assert "in use by another run" in cli("analyze", PARCEL, "-o", tmp_path / "o.jsonl").err
    first.close(is_finished=True)


@pytest.mark.parametrize(
    "flags",
    [["--resume"], ["--workers", "2"], ["--ray", "auto", "--model", "http://x", "--llm", "y"]],
)
def test_wrong_calls(cli, flags):
    assert cli("analyze", PARCEL, *flags).status == 2
