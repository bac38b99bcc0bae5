"""No command erases a person's corrections."""

import json

import pytest
from openpyxl import load_workbook

ROWS = ["A,Kim,The lid is cracked.", "B,Lee,Thanks a lot!", "C,Noor,Thanks a lot!"]
REVIEW = {"version": 1, "status": "edited", "at": "2026-01-05T10:00:00+00:00"}
TRIPLET = {"emotion_id": 1, "cause_id": 1, "emotion": "disgust"}


def load(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture
def table(saved):
    return lambda rows, name="in.csv": saved("\n".join(["ticket,speaker,text", *rows]), name)


@pytest.fixture
def results(cli, table, tmp_path):
    """Three analyses, of which a person corrected the first."""
    path = tmp_path / "results.jsonl"
    assert cli("analyze", table(ROWS), "-o", path).status == 0
    first, *others = load(path)
    first["utterances"] = [{"speaker": "Kim", "text": "The lid is cracked.", "emotion": "disgust"}]
    first |= {"triplets": [TRIPLET], "review": REVIEW}
    path.write_text("".join(json.dumps(record) + "\n" for record in [first, *others]))
    return path


@pytest.mark.parametrize(
    ("rows", "name", "index"),
    [(ROWS, "in.csv", 0), (ROWS[::-1], "moved.csv", 2), (["Z" + ROWS[0], ROWS[1]], "in.csv", 0)],
    ids=["the same call", "another file and order", "another id"],
)
def test_a_new_run_keeps_reviews_whose_text_is_unchanged(rows, name, index, cli, table, results):
    run = cli("analyze", table(rows, name), "-o", results)
    found = load(results)
    assert [record["id"] for record in found] == [row.partition(",")[0] for row in rows]
    assert [n for n, record in enumerate(found) if "review" in record] == [index]
    assert found[index]["review"] == REVIEW
    assert found[index]["utterances"][0]["emotion"] == "disgust"
    assert "reviewed conversations that are kept as they are: 1" in run.err
    assert not results.with_name("results.previous.jsonl").exists()


@pytest.mark.parametrize(
    "command",
    [
        ("analyze", ["A,Kim,The lid is fine.", *ROWS[1:]]),
        ("analyze", ROWS[1:]),
        ("analyze", ROWS, "--format", "csv"),
        ("convert", ROWS),
    ],
    ids=["changed text", "left out", "another format", "another command"],
)
def test_the_old_file_is_kept_if_a_review_would_be_lost(command, cli, table, results):
    name, rows, *flags = command
    before = results.read_bytes()
    run = cli(name, table(rows), "-o", results, *flags)
    assert results.with_name("results.previous.jsonl").read_bytes() == before
    assert "lacks reviewed conversations (1)" in run.err


def test_a_damaged_or_newer_review_is_not_overwritten(cli, table, results):
    for number, damage in enumerate([('"version": 1', '"version": 9'), ("}\n", "\n")]):
        other = results.with_name(f"{number}.jsonl")
        other.write_text(before := results.read_text().replace(*damage, 1))
        assert cli("analyze", table(ROWS), "-o", other).status == 0
        assert other.with_name(f"{number}.previous.jsonl").read_text() == before


def test_convert_writes_saved_labels_as_they_are(cli, results):
    for ending in ("csv", "html", "xlsx"):
        out = results.with_suffix(f".{ending}")
        assert cli("convert", results, "--reviewed", "-o", out).status == 0
    assert ",A,disgust," in results.with_suffix(".csv").read_text()
    assert "The lid is cracked." in results.with_suffix(".html").read_text()
    assert load_workbook(results.with_suffix(".xlsx")).worksheets[0]["C2"].value == "disgust"


def test_convert_refuses_a_report_of_unlabelled_input(cli, table, tmp_path):
    run = cli("convert", table(ROWS), "-o", tmp_path / "report.html")
    assert run.status == 1
    assert "has no labels to show; use `emoflow analyze`" in run.err
    assert not (tmp_path / "report.html").exists()


def test_analysing_reviewed_records_points_to_convert(cli, results):
    assert "use `emoflow convert`" in cli("analyze", results).err
