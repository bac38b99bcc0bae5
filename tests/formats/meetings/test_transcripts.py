import io

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from emoflow.formats import reading
from emoflow.formats.document import Document

TWO = [["Ana Ruiz|It broke: again.", "Ben|Oh no."]]


@pytest.mark.parametrize(
    "content",
    [
        "Ana Ruiz: It broke: again.\nBen: Oh no.",
        "\n  Ana Ruiz :It broke: again.  \n\n\nBen：Oh no.\n",
        "Weekly call\nDate: 3 March\n---\nAna Ruiz: It broke: again.\n[MUSIC]\nBen: Oh no.",
        "Transcript\nAna Ruiz: It broke: again.\nBen: Oh no.",
        "**Ana Ruiz:** It broke: again.\n**Ben**: Oh no.",
        "- Ana Ruiz: It broke: again.\n- Ben: Oh no.",
        "[00:01] Ana Ruiz: It broke: again.\n[00:09] Ben: Oh no.",
        "9:12 AM Ana Ruiz: It broke: again.\n9:13 AM Ben: Oh no.",
        "Ana Ruiz (00:01):\nIt broke: again.\n\nBen (00:09):\nOh no.",
        "[Ana Ruiz]: It broke: again.\n[Ben]: Oh no.",
        "Ana Ruiz  0:01\nIt broke: again.\n\nBen  0:09\nOh no.\n\nTranscribed by https://otter.ai",
        "[Ana Ruiz] 10:02:33\nIt broke: again.\n\n[Ben] 10:02:40\nOh no.",
        "Sync\nMarch 3, 2026, 9:00AM\nBen started transcription\nAna Ruiz 0:01\nIt broke: again.\n"
        "Ben 0:09\nOh no.\nBen stopped transcription",
        "0:0:0.0 --> 0:0:1.5\nAna Ruiz\nIt broke: again.\n0:0:2.0 --> 0:0:3.0\nBen\nOh no.",
    ],
)
def test_layouts(said, content):
    assert said(content) == TWO


def test_lines_without_a_name_continue_the_turn(said, caplog):
    lines = ["Ana: See", "https://example.org at 10:30", "One thing first: rest", "Note: soon"]
    assert said("\n".join([*lines, "Ben: ok"])) == [["Ana|" + "\n".join(lines)[5:], "Ben|ok"]]
    assert "lines 3, 4: read as part of the turn above" in caplog.text


def test_what_is_left_out_is_reported_without_its_text(said, caplog):
    said("Secret title\nAna: hi\n(laughs)\nBen:\nCy: yes")
    assert "not speech: 2 (lines 1, 3); messages with no text: 1 (line 4)" in caplog.text
    assert "Secret" not in caplog.text


def test_one_speaker_in_several_spellings(said):
    assert said("Ana: a\nANA: b\nAna (softly): c\nSam (agent): d\nSam (customer): e") == [
        ["Ana|a", "Ana|b", "Ana|c", "Sam (agent)|d", "Sam (customer)|e"]
    ]


def test_google_meet(parsed):
    (found,) = parsed(
        "# Sync - Transcript\n### 00:00:00\nAna: Hello.\nBen: Hi.\n00:01:05\nAna: Next.\n"
        "Transcription ended after 00:02:00\nThis editable transcript was computer generated."
    )
    assert [(u.text, u.start_s) for u in found.utterances] == [
        ("Hello.", 0),
        ("Hi.", None),
        ("Next.", 65),
    ]


def test_a_time_of_day_is_not_an_offset(parsed):
    (found,) = parsed("[09:12] Ana: Hello.")
    assert (found.utterances[0].start_s, found.utterances[0].meta) == (None, {"time": "09:12"})


def test_a_sentence_that_ends_in_a_time_is_no_header(said):
    assert said("Ana  0:01\nWe meet\nAround 10:30\n\n0:07\nFine.") == [
        ["Ana|We meet\nAround 10:30", "None|Fine."]
    ]


def test_a_screenplay(said):
    script = "INT. SHOP\n\nShe enters.\n\n ANA\n  (tired)\n  It broke.\n\n  BEN (O.S.)\n  Oh no."
    assert said(script) == [["ANA|It broke.", "BEN|Oh no."]]


@pytest.mark.parametrize(
    ("paragraphs", "start_s"),
    [
        (["Ana Ruiz   0:01\nIt broke: again.", "Ben   0:09\nOh no."], 9),
        (
            [
                "0:0:0.0 --> 0:0:1.5\nAna Ruiz\nIt broke: again.",
                "0:1:2.50 --> 0:1:3.0\nBen\nOh no.",
            ],
            62.05,
        ),
    ],
)
def test_teams_word_files(parsed, said, paragraphs, start_s):
    document, content = docx.Document(), io.BytesIO()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.save(content)
    assert said(content.getvalue()) == TWO
    assert parsed(content.getvalue())[0].utterances[1].start_s == start_s


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["Ana", "Dr. van Dijk", "李雷", "spk_0", "Speaker 2"]),
            st.text("ab é😀:,.!?'\"|;-", min_size=1).map(lambda text: f"So {text}".strip()),
        ),
        min_size=1,
    )
)
def test_any_turns_read_back(turns):
    content = "\n".join(f"{speaker}: {text}" for speaker, text in turns).encode()
    (found,) = reading.read_document(Document("x", content))
    assert [(u.speaker, u.text) for u in found.utterances] == turns


@pytest.mark.parametrize(
    "content",
    [
        "09:01:02 From Ana Li to Everyone:\n\tLate?\n09:02:10 From Ben To Ana Li(direct):\n\tYes.",
        "09:01:02\t From  Ana Li : Late?\n09:02:10\t From  Ben  to  Ana Li(Privately) : Yes.",
        "(09:01:02) Ana Li: Late?\n(09:02:00) *** Ben joined the chat ***\n(09:02:10) Ben: Yes.",
    ],
)
def test_saved_live_chats(said, content):
    assert said(content) == [["Ana Li|Late?", "Ben|Yes."]]
