"""A run that a release stopped goes on after an upgrade, and no finished work is done again."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.released.stored import RUNS, lost, read_lines

pytestmark = pytest.mark.usefixtures("release")


def finished(name):
    with closing(sqlite3.connect(f"stopped/.{name}.jsonl.resume")) as journal:
        rows = journal.execute("SELECT record FROM records WHERE is_final ORDER BY rowid")
        return [record for (text,) in rows if "model" in (record := json.loads(text))]


@pytest.fixture
def analyze(cli):
    return lambda name, *flags: cli("analyze", *RUNS[name], "-o", f"stopped/{name}.jsonl", *flags)


@pytest.mark.parametrize(
    ("name", "done", "total"), [("encoder", 3, 8), ("gold", 3, 6), ("recording", 2, 7)]
)
def test_the_same_command_goes_on(analyze, name, done, total):
    stored = finished(name)
    result = analyze(name, "--resume")
    assert (result.status, f"{done} of {total} are done" in result.err) == (0, True), result.err
    records = read_lines(f"stopped/{name}.jsonl")
    assert (len(records), lost(stored, records[:done])) == (total, [])
    assert not Path(f"stopped/.{name}.jsonl.resume").exists()


def test_an_llm_is_asked_only_for_the_failure_and_the_rest(analyze, server):
    stored = finished("llm")
    assert analyze("llm", "--resume", *server.flags, "--no-cache").status == 0
    records = read_lines("stopped/llm.jsonl")
    assert (len(records), len(server.requests)) == (6, 4)
    assert lost(stored, [records[0], records[2]]) == []


def test_a_run_of_the_old_default_model_says_what_to_pass(analyze):
    stored = finished("default")
    refused = analyze("default", "--resume")
    assert (refused.status, "with --model base-en" in refused.err) == (1, True)
    assert finished("default") == stored

    result = analyze("default", "--resume", "--model", "base-en")
    assert (result.status, "3 of 8 are done" in result.err) == (0, True), result.err
    assert lost(stored, read_lines("stopped/default.jsonl")[:3]) == []


def test_an_llm_with_another_span_model_says_what_to_pass(analyze, server):
    result = analyze("llm", "--resume", *server.flags, "--spans", "models/encoder")
    assert (result.status, "--spans base-en" in result.err, server.requests) == (1, True, [])


def test_without_resume_it_starts_anew(analyze):
    result = analyze("default", "--model", "models/encoder")
    assert (result.status, "starting anew" in result.err) == (0, True)
    assert all(r["model"].startswith("tiny@") for r in read_lines("stopped/default.jsonl"))
