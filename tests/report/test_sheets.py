import csv
import io

import openpyxl
import pandas as pd
import pytest

import emoflow
from emoflow.report import sheets
from tests.paths import LABELLED, ROOT

FORMULAS = ["=1+1", "+1", "-1+2", "@SUM(A1)", "\t=1", " =1", "{=1}", "http://example.org"]


def analysis(text):
    turn = {"speaker": text, "text": text, "meta": {text: text, "id": 2**60}}
    triplet = {"emotion_id": 1, "cause_id": 1, "emotion": "anger"}
    return emoflow.from_record({"id": text, "utterances": [turn], "triplets": [triplet]})


def workbook_rows(analyses):
    out = io.TextIOWrapper(io.BytesIO())
    sheets.write_xlsx(analyses, out)
    header, *rows = openpyxl.load_workbook(out.buffer).active.iter_rows()
    return [dict(zip((cell.value for cell in header), row, strict=True)) for row in rows]


def csv_rows(analyses):
    out = io.StringIO(newline="")
    sheets.write_csv(analyses, out)
    return list(csv.DictReader(io.StringIO(out.getvalue().removeprefix("\ufeff"), newline="")))


def test_a_row_for_each_triplet():
    frame = pd.DataFrame(emoflow.to_rows(emoflow.read(LABELLED)))
    assert len(frame) == 12
    expected = {
        "conversation": "refund",
        "emotion": "joy",
        "emotion_speaker": "Omar",
        "emotion_text": "Brilliant, thank you!",
        "cause_speaker": "Bea",
        "cause_words": "I have sent one back",
        "meta.labels": "model-labelled",
    }
    assert frame.iloc[1][list(expected)].to_dict() == expected


@pytest.mark.parametrize("text", FORMULAS)
def test_no_formula_in_a_workbook(text):
    (row,) = workbook_rows([analysis(text)])
    assert (row["emotion_text"].value, row["emotion_text"].hyperlink) == (text, None)
    assert "f" not in {cell.data_type for cell in row.values()}
    assert row["meta.id"].value == str(2**60)


@pytest.mark.parametrize("text", FORMULAS[:6])
def test_no_formula_in_a_csv(text):
    (row,) = csv_rows([analysis(text)])
    assert {
        row[key] for key in ("conversation", "cause_speaker", "cause_text", f"meta.{text}")
    } == {f"'{text}"}


def test_no_escape_code_in_a_csv():
    assert csv_rows([analysis("a\x1b[2J\nb")])[0]["emotion_text"] == "a\ufffd[2J\nb"


def test_a_cell_that_excel_cannot_hold_is_cut_with_a_warning(caplog):
    long = emoflow.to_record(analysis("x"))
    long["utterances"][0]["text"] = "😀" * 20_000
    assert workbook_rows([emoflow.from_record(long)])[0]["cause_text"].value == "😀" * 16_383 + "…"
    assert "cells cut to Excel's 32767 characters" in caplog.text


def test_no_triplets_is_a_header_alone():
    assert csv_rows([]) == workbook_rows([]) == []


def test_the_command_writes_the_same_rows_to_both(cli, model, tmp_path):
    for name in ("out.csv", "out.xlsx"):
        assert cli("analyze", ROOT / "examples" / "tickets.csv", "-o", tmp_path / name).status == 0
    frame = pd.read_csv(tmp_path / "out.csv")
    pd.testing.assert_frame_equal(frame, pd.read_excel(tmp_path / "out.xlsx"))
    assert (frame["meta.Queue"][0], frame["emotion_sent_at"][0]) == (
        "billing",
        "2026-03-02T09:12:00",
    )
