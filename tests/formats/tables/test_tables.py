import csv
import io
import re
from datetime import datetime

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import emoflow
from emoflow.formats import reading
from emoflow.formats.document import Document

HEADER = ["Ticket ID", "Author", "Created", "Message", "Queue"]
ROWS = [
    [1, "Agent", datetime(2026, 3, 14, 9, 20), "Done; sorry", None],
    [2, "Zoë", datetime(2026, 3, 4, 10), 'A "bad",\nbad day', "visits"],
    [1, "Omar", datetime(2026, 3, 14, 9, 12), "Charged twice", "billing"],
]
EXPECTED = [
    ("1", "Omar", "Charged twice", "2026-03-14T09:12:00", None, {"Queue": "billing"}),
    ("1", "Agent", "Done; sorry", "2026-03-14T09:20:00", "agent", {}),
    ("2", "Zoë", 'A "bad",\nbad day', "2026-03-04T10:00:00", None, {"Queue": "visits"}),
]


def flat(conversations):
    return [
        (c.id, u.speaker, u.text, u.sent_at, u.role, u.meta)
        for c in conversations
        for u in c.utterances
    ]


def as_csv(rows, separator=",", dates="%Y-%m-%d %H:%M"):
    out = io.StringIO()
    cells = ([c.strftime(dates) if isinstance(c, datetime) else c for c in row] for row in rows)
    csv.writer(out, delimiter=separator).writerows(cells)
    return out.getvalue()


def as_xlsx(**sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


FRAME = pd.DataFrame(ROWS, columns=HEADER)
UNTIDY = [
    ["Export, March"],
    [],
    [*(f" {name.upper()}" for name in HEADER[:4]), "Queue"],
    ROWS[0],
    [None] * 5,
    *ROWS[1:],
]
FILES = {
    **{f"separator {s!r}": as_csv([HEADER, *ROWS], s) for s in ",;\t|"},
    **{
        f: as_csv([HEADER, *ROWS], dates=f)
        for f in ("%d.%m.%Y %H:%M", "%m/%d/%y %I:%M %p", "%d/%m/%Y %H:%M", "%b %d, %Y %H:%M")
    },
    "untidy csv": "sep=;\n" + as_csv(UNTIDY, ";"),
    "untidy xlsx": as_xlsx(Notes=[["nothing"]], Data=UNTIDY),
    "parquet": FRAME.to_parquet(),
    "json": FRAME.to_json(orient="records", date_format="iso"),
    "wrapped json": f'{{"comments": {FRAME.to_json(orient="records", date_format="iso")}}}',
}


@pytest.mark.parametrize("name", FILES)
def test_every_way_to_save_a_table_reads_the_same(parsed, name):
    assert flat(parsed(FILES[name])) == EXPECTED


@pytest.mark.parametrize(
    "rows",
    [
        FRAME,
        FRAME.set_index("Ticket ID"),
        FRAME.convert_dtypes().astype({"Ticket ID": "Float64"}),
        pa.Table.from_pandas(FRAME),
        (dict(zip(HEADER, row, strict=True)) for row in ROWS),
    ],
    ids=range(5),
)
def test_pythons_own_tables(rows):
    assert flat(emoflow.read(rows)) == EXPECTED


def test_flags_name_other_columns(cli, saved):
    path = saved(as_csv([["Fall", "Wer", "Wann", "Was", "Queue"], *ROWS]))
    assert (
        "give --text-column one of 'Fall', 'Wer', 'Wann', 'Was', 'Queue'"
        in cli("convert", path).err
    )
    flags = [
        "--text-column=was",
        "--speaker-column=Wer",
        "--conversation-column=Fall",
        "--time-column=Wann",
    ]
    result = cli("convert", path, *flags)
    assert "read as csv; text in 'Was', speaker in 'Wer'" in result.err
    assert flat(emoflow.read(saved(result.out, "records"))) == EXPECTED


def test_each_sheet_with_text_is_read(parsed):
    found = parsed(as_xlsx(March=[HEADER, ROWS[0]], April=[HEADER, ROWS[2]]))
    assert [c.source.rpartition("#")[2] for c in found] == ["March", "April"]


def test_a_chat_log_in_parquet(said):
    frame = pd.DataFrame({"messages": [[{"role": "user", "content": "Hi"}]]})
    assert said(frame.to_parquet()) == [["user|Hi"]]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            "id,parent_id,user,text\n3,2,A,c\n9,0,C,x\n2,1,B,b\n8,0,D,y\n1,,A,a",
            [["C|x"], ["D|y"], ["A|a", "B|b", "A|c"]],
        ),
        (
            "id,reply_to,user,text\n2,1,A,a\n3,1.0,B,b\n4,5,C,c\n5,4,D,d",
            [["A|a", "B|b"], ["D|d", "C|c"]],
        ),
        ("speaker,text\nA,a\n,b", [["A|a", "None|b"]]),
        ("text\na\nb\na", [["None|a"], ["None|b"], ["None|a"]]),
        ("id,requester,description\n1,A,a\n2,B,b", [["A|a"], ["B|b"]]),
        ("ticket,from,body\n1,A,a\n,B,b\n2,A,c", [["A|a", "B|b"], ["A|c"]]),
        ("turn,role,text\n2,agent,b\n1,user,a", [["user|a", "agent|b"]]),
        (
            "date,time,from,text\n14/3/26,9:30,B,b\n14/3/26,9:05,A,a\n16/3/26,9:00,A,c",
            [["A|a", "B|b"], ["A|c"]],
        ),
        ("ts,from,text\n1773479000,A,c\n1773478000,B,b\n1773478000,A,a", [["A|a", "B|b", "A|c"]]),
        ("start\tend\ttext\n0\t1\ta\n1\t2\tb", [["None|a", "None|b"]]),
    ],
)
def test_which_rows_belong_together_and_in_what_order(said, content, expected):
    assert said(content) == expected


def test_roles(parsed):
    def roles(content, **options):
        return [u.role for c in parsed(content, **options) for u in c.utterances]

    assert roles("user,inbound,text\nA,True,a\nB,FALSE,b") == ["customer", "agent"]
    assert roles("user,kind,text\nA,End-user,a\nB,Bot,b", role_column="kind") == ["customer", "bot"]
    mapping = {"lee": "agent", "*": "customer"}
    assert roles("Kim: a\nLee: b", speaker_roles=mapping) == ["customer", "agent"]


@pytest.mark.parametrize(
    "cell",
    [
        "Customer: It broke\nAgent: Sorry",
        "Customer: It broke<br>Agent: Sorry",
        "(09:12:01) Customer: It broke\n(09:13:00) Agent: Sorry",
        "[2026-03-14 09:12] Customer: It broke\n[2026-03-14 09:13] Agent: Sorry",
        "Customer, Mar 14, 2026 09:12\nIt broke\n\nAgent, Mar 14, 2026 09:13\nSorry",
        "2026-03-14 09:13:00 - Agent (Comments)\nSorry\n\n"
        "2026-03-14 09:12:00 - Customer (Comments)\nIt broke",
    ],
)
def test_a_thread_in_one_cell(parsed, cell):
    first, second = parsed(
        as_csv([["Ticket", "Body", "Queue"], [1, cell, "a"], [2, "Just this", "b"]])
    )
    assert [(u.role, u.text) for u in first.utterances] == [
        ("customer", "It broke"),
        ("agent", "Sorry"),
    ]
    assert (first.meta, second.utterances[0].text) == ({"Queue": "a"}, "Just this")


def test_nothing_in_a_threads_cell_is_lost(said):
    cell = "Help!\nAna: a\n(really)\nBen: b"
    assert said(as_csv([["Ticket", "Thread"], [1, cell]])) == [
        ["None|Help!", "Ana|a\n(really)", "Ben|b"]
    ]


def test_a_form_is_no_thread(said):
    cell = "Order: 12\nColour: red"
    assert said(as_csv([["Ticket", "Body"], [1, cell]])) == [[f"None|{cell}"]]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("speaker,text\nA,one, two", {}, "line 2: it has 3 cells and the header has 2"),
        ('speaker,text\nA,ok\nB,"open\nC,lost', {}, "line 3: a quote is not closed"),
        ("speaker,text\nA,a", {"speaker_column": "who"}, "no column is named 'who'"),
        ("speaker,text,text\nA,a,b", {}, "several columns are named 'text'"),
        ("date,from,text\n3/4/2026,A,a\n4/3/2026,B,b", {}, "--date-order"),
        ("date,from,text\n14/3/2026,A,a\nsoon,B,b", {}, "line 3: 'soon' is not a date"),
        (
            "date,from,text\n14/3/2026,A,a\n3/14/2026,B,b",
            {},
            "line 3: '3/14/2026' is not a date in dmy",
        ),
        ("id,reply_to,text\n1,,a\n1,,b", {}, "line 3: the id '1' is on an earlier row"),
        ("speaker,text\n", {}, "no conversation in it"),
        (FRAME.to_parquet()[:-9], {}, "Parquet file is damaged"),
        (as_xlsx(A=[HEADER])[:-30], {}, "is damaged"),
    ],
    ids=range(11),
)
def test_refusals(parsed, content, options, message):
    with pytest.raises(emoflow.InputError, match=re.escape(message)):
        parsed(content, **options)


@given(
    st.lists(st.text("a é😀,;|\t\"'\n:=<>", min_size=1).map(lambda text: f"x{text}x"), min_size=2),
    st.sampled_from(",;\t|"),
)
def test_any_text_survives_a_csv(texts, separator):
    content = as_csv([["speaker", "text"], *(["Ana", text] for text in texts)], separator)
    (found,) = reading.read_document(Document("x", content.encode()))
    assert [u.text for u in found.utterances] == texts


@pytest.mark.parametrize(
    ("column", "expected"),
    [("Created", ["2026-03-02T09:00:00", "2026-03-02T12:00:00"]), ("Time", [None, None])],
)
def test_a_spreadsheets_day_numbers_are_dates(parsed, column, expected):
    (found,) = parsed(f"Author;{column};Message\nBen;46083,5;Sorry\nAna;46083,375;Late again")
    assert [utterance.sent_at for utterance in found.utterances] == expected


def test_one_speaker_however_the_name_is_typed(parsed):
    names = ["Zoë Li", "ZOË LI", "Zoe\u0308 Li", "\x1b[32mZoë\u00a0 Li"]
    content = "speaker,text\n" + "".join(f"{name},Hello\n" for name in names)
    (found,) = parsed(content, speaker_roles={"zoe\u0308 li": "client"})
    assert [(u.speaker, u.role) for u in found.utterances] == [("Zoë Li", "customer")] * 4


@pytest.mark.parametrize("unit", [1, 1000])
def test_whispers_table_counts_milliseconds(parsed, unit):
    (found,) = parsed(f"start\tend\ttext\n{unit}\t{2 * unit}\tIs it late?")
    assert (found.utterances[0].start_s, found.utterances[0].end_s) == (1, 2)


@pytest.mark.parametrize("question", ["Q1: tell us more", "How did you feel about the delivery?"])
def test_a_survey_is_a_table_and_never_a_transcript(tmp_path, question):
    survey = tmp_path / "survey.csv"
    survey.write_text(f"id,speaker,{question}\n1,Ann,In short: late\n2,Bob,Fine\n")
    with pytest.raises(emoflow.InputError, match="--text-column"):
        list(emoflow.read(survey))
    conversations = emoflow.read(survey, text_column=question)
    assert [u.text for c in conversations for u in c.utterances] == ["In short: late", "Fine"]
