import json
import subprocess
import sys

import pytest

from tests.paths import LABELLED, PARCEL

EMOFLOW = [sys.executable, "-m", "emoflow"]


@pytest.mark.parametrize(
    "code", ["import emoflow", "from emoflow.cli.main import main; main(['-h'])"]
)
def test_import_and_help_load_no_runtime(code):
    script = f"import atexit, sys; atexit.register(lambda: print(*sys.modules))\n{code}"
    modules = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "emoflow" in modules
    assert not modules & {"numpy", "onnx", "onnxruntime", "tokenizers", "torch", "huggingface_hub"}


@pytest.mark.parametrize(
    ("name", "flags", "start"),
    [
        ("out.JSONL", [], '{"schema": 1'),
        ("out.json", [], '[\n{"conversation_ID"'),
        ("out.txt", [], str(PARCEL)[:20]),
        ("out.txt", ["--format", "jsonl"], '{"schema": 1'),
    ],
)
def test_the_format_follows_the_ending(cli, tiny_model, tmp_path, name, flags, start):
    result = cli("analyze", PARCEL, "--model", tiny_model, "-o", tmp_path / name, *flags)
    assert (result.status, result.out) == (0, "")
    assert (tmp_path / name).read_text().startswith(start)


def test_records_and_a_submission_score_the_same(cli, model, tmp_path):
    results = []
    for name in ("out.jsonl", "out.json"):
        cli("analyze", LABELLED, "-o", tmp_path / name)
        results.append(json.loads(cli("evaluate", LABELLED, tmp_path / name, "--json").out))
    assert results[0] == results[1]
    assert 0 < results[0]["span_proportional_f1"] < 100


def test_evaluate_prints_tables(cli):
    out = cli("evaluate", LABELLED, LABELLED).out
    assert "triplets, 6 Avg 100.00 100.00 to 100.00" in " ".join(out.split())
    assert "signature: scorer:1|" in out


def test_standard_input_and_half_an_emoji():
    line = b'{"utterances": [{"text": "caf\xc3\xa9 \\ud83d"}]}'
    record = json.loads(subprocess.check_output([*EMOFLOW, "convert", "-"], input=line))
    assert (record["source"], record["utterances"][0]["text"]) == ("stdin", "café \ud83d")


def test_a_closed_pipe_is_quiet(saved):
    command = [*EMOFLOW, "convert", saved("Ana: hello there\n" * 20_000)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        run.stdout.close()
        assert b"rror" not in run.stderr.read()
    assert run.returncode == 141


@pytest.mark.parametrize(
    "content", [b"", b"\x89PNG\r\n\x1a\n\0\0", b'{"utterances": [{"text"', None]
)
def test_bad_input_is_one_line_and_spares_the_output(cli, saved, tmp_path, content):
    bad = tmp_path / "absent" if content is None else saved(content)
    output = saved("precious", "out/kept.jsonl")
    result = cli("analyze", bad, "-o", output)
    assert (result.status, result.out, result.err.count("\n")) == (1, "", 1)
    assert result.err.startswith(f"emoflow: error: {bad}: ")
    assert [file.read_text() for file in output.parent.iterdir()] == ["precious"]


def test_a_failure_after_the_output_is_opened_leaves_no_file(cli, tmp_path):
    assert cli("analyze", PARCEL, "--model", "nope", "-o", tmp_path / "out.jsonl").status == 1
    assert list(tmp_path.iterdir()) == []


def test_an_output_that_cannot_be_written_is_named(cli, tmp_path):
    result = cli("convert", PARCEL, "-o", tmp_path / "absent" / "out.jsonl")
    assert result.status == 1
    assert f"{tmp_path}/absent/out.jsonl: No such file" in result.err


def test_an_input_is_never_overwritten(cli, saved):
    gold = saved(LABELLED.read_bytes(), "gold.jsonl")
    assert cli("analyze", gold, "-o", gold).status == 2
    assert gold.read_bytes() == LABELLED.read_bytes()


def test_a_conversation_is_not_written_twice(cli):
    assert "already read" in cli("convert", PARCEL, PARCEL).err


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["analyze"],
        ["analyze", PARCEL, "--format", "pdf"],
        ["analyze", PARCEL, "-o", "out.pdf"],
        ["evaluate", LABELLED, LABELLED, "--coverage", "70"],
        ["train", "recipe.toml", "--set", "epochs"],
    ],
)
def test_a_wrong_call_exits_with_2(cli, arguments):
    assert cli(*arguments).status == 2


def test_a_log_that_cannot_be_written_costs_no_result(tmp_path):
    command = [*EMOFLOW, "convert", PARCEL, "-o", tmp_path / "out.jsonl"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as run:
        run.stderr.close()
    assert json.loads((tmp_path / "out.jsonl").read_text())["utterances"]
