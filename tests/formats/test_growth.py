"""Small files that would unpack to gigabytes, or take hours, are read or refused at once."""

import io
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest
from openpyxl.utils import get_column_letter

from emoflow import InputError
from emoflow.core import limits
from tests.formats.vendors import START, zipped

LONG = "n" * 100_000
UNPACKED = "when unpacked"


def workbook(rows, text):
    """Each row is the letters of its filled columns. All these cells share one stored text."""
    empty = io.BytesIO()
    openpyxl.Workbook().save(empty)
    with zipfile.ZipFile(empty) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    sheet = '<row r="1"><c r="A1" t="s"><v>0</v></c></row>'
    for number, letters in enumerate(rows, 2):
        cells = "".join(f'<c r="{letter}{number}" t="s"><v>1</v></c>' for letter in letters)
        sheet += f'<row r="{number}">{cells}</row>'
    space = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    listed = f'<Override PartName="/xl/strings.xml" ContentType="{kind}"/></Types>'
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace("</Types>", listed, 1)
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace(
        "sharedStrings.", "strings."
    )
    parts["xl/strings.xml"] = f"<sst {space}><si><t>text</t></si><si><t>{text}</t></si></sst>"
    parts["xl/worksheets/sheet1.xml"] = (
        f"<worksheet {space}><sheetData>{sheet}</sheetData></worksheet>"
    )
    return zipped(**parts)


def parquet(columns):
    out = io.BytesIO()
    pyarrow.parquet.write_table(pa.table(columns), out, compression="zstd")
    return out.getvalue()


def slack_posts():
    post = {"type": "message", "ts": f"{START}.1", "user": "U", "text": "Hi"}
    return [post | {"user_profile": {"name": LONG}}, post]


REFUSED = {
    "digits in SRT": (lambda: "1\n00:00:01,000 --> x\n" + "1" * 3000, "line 2: .* not valid SRT"),
    "a shared text": (lambda: workbook([["A"]] * 200, LONG), UNPACKED),
    "a diagonal of cells": (
        lambda: workbook([[get_column_letter(n)] for n in range(1, 4200)], "Hi"),
        UNPACKED,
    ),
    "a dictionary": (
        lambda: parquet({"text": pa.DictionaryArray.from_arrays([0] * 100_000, [LONG])}),
        UNPACKED,
    ),
    "nulls": (lambda: parquet({"text": pa.nulls(200_000, pa.string())}), UNPACKED),
    "a column's name": (lambda: parquet({"text": ["Hi"] * 999, LONG: pa.nulls(999)}), UNPACKED),
    "a zip": (lambda: zipped(chat="Ana: Hi\n" * 2_200_000), UNPACKED),
    "a speaker's name": (slack_posts, "speaker's name .* over the limit"),
    "a chat's name": (
        lambda: {"name": LONG, "messages": [{"type": "message", "text": "Hi"}]},
        "chat's name .* over the limit",
    ),
    "an id for the rows below": (lambda: f"ticket,text\n{LONG},Hi\n,Hi", "id .* over the limit"),
    "an id for its replies": (
        lambda: f"id,reply to,text\n{LONG},,Hi\n1,{LONG},Hi",
        "id .* over the limit",
    ),
    "nested JSON": (lambda: '{"text": ' + "[" * 300 + "]" * 300 + "}", "nested too deeply"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_it_is_refused(parsed, name):
    content, message = REFUSED[name]
    with pytest.raises(InputError, match=message):
        parsed(content())


def test_a_cell_in_the_last_column_is_read(parsed):
    found = parsed(workbook([["A", "XFD"]] * 300, "Hi"))
    assert [conversation.meta for conversation in found] == [{"column 16384": "Hi"}] * 300


def test_a_long_column_name_is_cut(parsed):
    (found,) = parsed(f"text,speaker,{LONG}\nHi,Ana,1")
    assert list(found.meta) == [LONG[: limits.NAME_CHARS]]


@pytest.mark.parametrize(("limit", "cell"), [("ROW_CHARS", "a" * 99), ("ROW_LINES", "a\n" * 99)])
def test_a_huge_cell_is_refused_before_it_is_parsed(parsed, monkeypatch, limit, cell):
    monkeypatch.setattr(limits, limit, 50)
    with pytest.raises(InputError, match="line 2: the row is over the limit"):
        parsed(f'speaker,text\nAna,"{cell}"')
