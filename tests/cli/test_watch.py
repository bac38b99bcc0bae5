"""`emoflow watch`, on a pipe and on a file that grows."""

import io
import json
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import pytest

from emoflow.formats.following import follow, split_lines
from emoflow.pipeline.open_conversations import MAX_UNANSWERED, LiveOptions
from emoflow.pipeline.watching import watch
from tests.paths import ROOT

SAMPLE = ROOT / "src" / "emoflow" / "web" / "assets" / "live_sample.jsonl"
NAMED_LINES = """Zoe: The engineer never came and I lost a day of work!
Max: The next free visit is in three weeks.
Zoe: Three weeks is outrageous!
"""


@pytest.fixture
def piped(cli, tiny_model, monkeypatch):
    def run(data, *flags):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        result = cli("watch", "--model", tiny_model, *flags)
        return result._replace(out=list(map(json.loads, result.out.splitlines())))

    return run


@contextmanager
def watching(*arguments):
    command = [sys.executable, "-m", "emoflow", "watch", *arguments]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, **pipes) as process:
        deadline = threading.Timer(120, process.kill)
        deadline.start()
        try:
            yield process
        finally:
            deadline.cancel()
            process.kill()


def next_turn(process):
    turn = json.loads(process.stdout.readline())["utterance"]
    return turn["id"], turn["text"]


@pytest.mark.parametrize("text", [NAMED_LINES, SAMPLE.read_text("utf-8")], ids=["names", "json"])
def test_analyze_past_only_gives_the_same_labels_for_the_saved_stream(
    piped, cli, saved, tiny_model, text
):
    path, roles = saved(text), ("--speaker-role", "Max=agent")
    status, lines, _ = piped(path.read_bytes(), *roles)
    whole = cli("analyze", path, "--model", tiny_model, "--past-only", "--format", "jsonl", *roles)
    records = list(map(json.loads, whole.out.splitlines()))
    assert (status, len(lines)) == (0, sum(len(record["utterances"]) for record in records))
    assert any(record["triplets"] for record in records)
    for record in records:
        own = [line for line in lines if line["conversation"] in (record["id"], "stdin")]
        assert [line["utterance"] for line in own] == record["utterances"]
        assert [each for line in own for each in line["triplets"]] == record["triplets"]


def test_a_bad_line_costs_no_other_and_sets_the_exit_status(piped):
    data = b"\xef\xbb\xbfKim: One.\r\n\r\n{oops\r\nKim: " + b"a" * 200_000 + b"\r\nKIM: Two."
    status, lines, err = piped(data)
    assert [line.get("line") for line in lines] == [None, 3, 4, None]
    turns = [lines[0]["utterance"], lines[3]["utterance"]]
    assert [(t["id"], t["speaker"], t["text"]) for t in turns] == [
        (1, "Kim", "One."),
        (2, "Kim", "Two."),
    ]
    assert status == 1
    assert err.endswith('"error" line: 2\n')


def test_the_threshold_and_the_limit_are_flags(piped):
    angry = b"Omar: I was charged twice for the same order! Fix it now.\n"
    assert piped(angry).out[0]["alert"]["reason"]["cause_id"] == 1
    _, (first, second), _ = piped(
        angry + b'{"conversation": 2, "text": "Hi"}', "--alert", "1", "--max-open", "1"
    )
    assert first["utterance"]["emotion"] == "anger"
    assert first["alert"] is None
    assert (second["conversation"], second["line"]) == ("2", 2)


@pytest.mark.parametrize("flags", [("--alert", "0"), ("--idle", "30"), ("--max-open", "0")])
def test_a_wrong_flag_is_refused_at_once(cli, flags):
    assert cli("watch", *flags).status == 2


def test_a_missing_file_is_named(cli, tmp_path):
    assert "gone.jsonl: there is no such file" in cli("watch", tmp_path / "gone.jsonl").err


def test_each_line_of_a_pipe_is_answered_before_the_next_comes(tiny_model):
    with watching("--model", tiny_model) as process:
        for id in (1, 2):
            process.stdin.write(b"Kim: Hello.\n")
            process.stdin.flush()
            assert next_turn(process) == (id, "Hello.")
        assert process.communicate() == (b"", b"")
        assert process.returncode == 0


def test_a_growing_file_is_followed_until_the_program_is_stopped(tiny_model, saved):
    path = saved("Kim: One.\nLee: Half a ", "chat.log")
    with watching(path, "--model", tiny_model) as process:
        assert next_turn(process) == (1, "One.")
        with path.open("ab") as file:
            file.write(b'line.\n{"text": "A whole object needs no line break."}')
        assert next_turn(process) == (2, "Half a line.")
        assert next_turn(process) == (3, "A whole object needs no line break.")
        process.terminate()
        out, err = process.communicate()
        assert (out, b"Traceback" in err) == (b"", False)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot rename an open file")
def test_a_log_that_is_rotated_or_cut_short_loses_no_line(saved):
    path = saved("first\n", "chat.log")
    lines = (line for _, line in split_lines(follow(path, lambda: False), 100))
    assert next(lines) == b"first"
    with path.open("ab") as file:
        file.write(b"last of the old file\n")
    path.rename(path.with_suffix(".1"))
    path.write_bytes(b"first of the new file\n")
    assert [next(lines), next(lines)] == [b"last of the old file", b"first of the new file"]
    path.write_bytes(b"cut\n")
    assert next(lines) == b"cut"


def test_input_is_not_read_while_the_output_is_not(tiny_model, monkeypatch):
    class LineByLine(io.BytesIO):
        def read(self, size):
            return self.readline()

    class SlowReader(io.StringIO):
        def write(self, text):
            if not self.tell():
                time.sleep(0.5)
                read_meanwhile.append(source.tell() // len(line))
            return super().write(text)

    line, read_meanwhile = b"Kim: Hello.\n", []
    source, out = LineByLine(line * 100), SlowReader()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(source))
    watch("-", {"model": tiny_model}, LiveOptions(), out)
    assert read_meanwhile[0] <= MAX_UNANSWERED + 2
    assert out.getvalue().count("\n") == 100
