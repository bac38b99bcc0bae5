import csv
import io

import openpyxl
import pandas as pd
import pytest

import emoflow
from emoflow.core.failure import build_failure
from emoflow.report import sheets
from tests.chats import chat, scores, turn
from tests.paths import LABELLED, ROOT

FORMULAS = ["=1+1", "+1", "-1+2", "@SUM(A1)", "\t=1", " =1", "{=1}", "http://example.org"]


def analysis(text):
    turn = {"speaker": text, "text": text, "meta": {text: text, "id": 2**60}}
    triplet = {"emotion_id": 1, "cause_id": 1, "emotion": "anger"}
    return emoflow.from_record({"id": text, "utterances": [turn], "triplets": [triplet]})


def workbook_rows(analyses, rows="triplets"):
    out = io.TextIOWrapper(io.BytesIO())
    sheets.write_xlsx(analyses, out, rows)
    header, *rows = openpyxl.load_workbook(out.buffer).active.iter_rows()
    return [dict(zip((cell.value for cell in header), row, strict=True)) for row in rows]


def csv_rows(analyses, rows="triplets"):
    out = io.StringIO(newline="")
    sheets.write_csv(analyses, out, rows)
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


TICKETS = [
    chat(
        turn("Kim", "I was charged twice.", meta={"Queue": "billing", "Status": "open"}),
        turn("Kim", "Well?", "frustration", (1, "charged twice"), scores=scores(anger=0.5)),
        turn("Lee", "Stop it!", "anger", meta={"Queue": "billing", "Status": "closed"}),
        id="T-1",
        meta={"Plan": 3},
    ),
    chat(turn("Ada", "When do you open?", meta={"Queue": "shop"}), id="T-2"),
    build_failure(chat(turn("Ada", "Hello", meta={"Queue": "shop"}), id="T-3"), "llm", "cut off"),
]


def cells(rows, *columns):
    return [tuple(row[column] for column in columns) for row in rows]


def test_every_turn_has_a_row_even_if_it_is_calm_or_has_no_cause():
    rows = emoflow.to_rows(TICKETS, per="turn")
    assert cells(rows, "id", "emotion", "feeling", "upset", "cause_words", "moment", "error") == [
        (1, "neutral", None, 0, None, 1, None),
        (2, "anger", "frustration", 0.5, "charged twice", 1, None),
        (3, "anger", None, 1, None, 1, None),
        (1, "neutral", None, 0, None, None, None),
        (1, None, None, None, None, None, "cut off"),
    ]
    assert cells(rows[:2], "meta.Plan", "meta.Status") == [(3, "open"), (3, None)]


def test_every_conversation_has_a_row_with_its_triage_and_the_users_columns():
    rows = emoflow.to_rows(TICKETS, per="conversation")
    assert cells(rows, "score", "ending", "reason", "feeling", "turns", "upset_turns", "error") == [
        (0.1, "upset", "charged twice", "frustration", 3, 1, None),
        (0, "calm", None, None, 1, 0, None),
        (None, None, None, None, 1, None, "cut off"),
    ]
    assert cells(rows, "meta.Plan", "meta.Queue", "meta.Status") == [
        (3, "billing", "open; closed"),
        (None, "shop", None),
        (None, "shop", None),
    ]


def test_an_unknown_kind_of_row_is_refused(cli):
    with pytest.raises(emoflow.InputError, match='use "triplet", "turn" or "conversation"'):
        emoflow.to_rows(TICKETS, per="speaker")
    result = cli("convert", LABELLED, "--rows", "turns", "--format", "html")
    assert (result.status, "--rows is for tables" in result.err) == (2, True)


def test_a_workbook_has_all_three_tables_and_rows_chooses_the_first(cli, tmp_path):
    assert cli("convert", LABELLED, "-o", tmp_path / "a.xlsx").status == 0
    book = pd.read_excel(tmp_path / "a.xlsx", sheet_name=None)
    sizes = [(name, len(frame)) for name, frame in book.items()]
    assert sizes == [("triplets", 12), ("turns", 19), ("conversations", 6)]
    for name, frame in book.items():
        printed = cli("convert", LABELLED, "--rows", name).out
        pd.testing.assert_frame_equal(frame, pd.read_csv(io.StringIO(printed)), check_dtype=False)
    assert cli("convert", LABELLED, "--rows", "turns", "-o", tmp_path / "b.xlsx").status == 0
    assert openpyxl.load_workbook(tmp_path / "b.xlsx").sheetnames[0] == "turns"


def test_only_the_chosen_sheet_must_fit_into_excel(monkeypatch, caplog):
    monkeypatch.setattr(sheets, "_SHEET_ROWS", 15)
    assert len(workbook_rows(emoflow.read(LABELLED))) == 12
    assert "the sheet of turns is left out" in caplog.text
    with pytest.raises(emoflow.InputError, match="the turns need 19 rows"):
        workbook_rows(emoflow.read(LABELLED), "turns")


@pytest.mark.parametrize(("rows", "column"), [("turns", "text"), ("conversations", "peak_text")])
def test_no_formula_in_the_other_tables(rows, column):
    (row,) = workbook_rows([analysis("=1+1")], rows)
    assert row[column].value == "=1+1"
    assert "f" not in {cell.data_type for cell in row.values()}
    assert csv_rows([analysis("=1+1")], rows)[0][column] == "'=1+1"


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
