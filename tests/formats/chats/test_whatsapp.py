import io
import zipfile

import pytest

from emoflow import InputError


@pytest.mark.parametrize(
    "stamp",
    [
        "3/14/26, 9:05\u202fPM - ",
        "14/03/2026, 21:05 - ",
        "14/03/2026 à 21:05 - ",
        "14.3.2026 klo 21.05 - ",
        "14/3/26, 9:05 p. m. - ",
        "14-03-2026 21:05 - ",
        "2026/3/14 下午9:05 - ",
        "2026. 3. 14. 오후 9:05 - ",
        "١٤\u200f/٣\u200f/٢٠٢٦، ٩:٠٥ م - ",
        "\ufeff[14.03.26, 21:05:00] ",
        "[3/14/26, 21:05:00 PM] ",
        "[2026-03-14 21:05:00] ",
        "[9:05 PM, 3/14/2026] ",
    ],
)
def test_locales(parsed, stamp):
    (found,) = parsed(f"{stamp}+44 7700 900000: Look: one\n\ntwo\n{stamp}Ben: ok")
    first = found.utterances[0]
    assert (first.speaker, first.text) == ("+44 7700 900000", "Look: one\n\ntwo")
    assert (first.sent_at, len(found.utterances)) == ("2026-03-14T21:05:00", 2)


def android(*lines):
    return "\n".join(f"3/14/26, 9:05 PM - {line}" for line in lines)


@pytest.mark.parametrize(
    "line",
    [
        'Ana changed the group name from "Plan: A" to "Plan: B"',
        "Ana: <Media omitted>",
        "Ana: <Multimedia omitido>",
        "Ana: <メディアなし>",
        "Ana: IMG-20260314-WA0001.jpg (bifogad fil)",
        "Ana: notes.pdf (file attached)",
        "Ana: This message was deleted",
        "Ana: location: https://maps.google.com/?q=1,2",
        "Ana:",
    ],
)
def test_what_the_app_wrote_is_left_out(said, line, caplog):
    assert said(android(line, "Ben: hi")) == [["Ben|hi"]]
    assert "left out" in caplog.text


@pytest.mark.parametrize(
    "text", ["<3", "<sigh>", "my name was omitted", "POLL:\nLunch?\nOPTION: yes"]
)
def test_what_only_looks_like_it_stays(said, text):
    assert said(android(f"Ana: {text}")) == [[f"Ana|{text}"]]


def test_captions_stay_and_edit_marks_go(said):
    lines = [
        "Ana: IMG-20260314-WA0001.jpg (file attached)\nWow",
        "Ben: hi <This message was edited>",
    ]
    assert said(android(*lines)) == [["Ana|Wow", "Ben|hi"]]


def test_ios_marks_its_own_lines_in_any_locale(said):
    stamp = "[14.03.26, 21:05:00]"
    lines = [
        f"{stamp} Choir: \u200eViestit on salattu",
        f"\u200e{stamp} Ana: \u200ekuva jätetty pois",
        f"{stamp} Ana: \u200eBen lisäsi henkilön Ana",
        f"{stamp} ~\u202fAna: hei",
    ]
    assert said("\n".join(lines)) == [["Ana|hei"]]


def test_a_chat_splits_at_long_silences(parsed):
    content = "\n".join(f"3/14/26, {time} - Ana: hi" for time in ("8:00", "14:00", "20:01"))
    assert [c.id for c in parsed(content)] == ["2026-03-14T08:00:00", "2026-03-14T20:01:00"]
    assert [len(parsed(content, gap=gap)) for gap in ("90m", "1d", None, "none")] == [3, 1, 1, 1]


def test_an_ambiguous_date_names_its_flag(parsed):
    content = "3/4/26, 23:55 - Ana: hi\n4/4/26, 0:05 - Ben: hi"
    with pytest.raises(InputError, match=r"3/4/26 may be day first or month first.*--date-order"):
        parsed(content)
    assert [parsed(content, date_order=o)[0].id[:10] for o in ("dmy", "mdy")] == [
        "2026-04-03",
        "2026-03-04",
    ]


def test_the_order_of_messages_can_settle_the_dates(parsed):
    assert parsed("11/3/26, 9:05 - Ana: hi\n2/4/26, 9:05 - Ana: hi")[0].id[:10] == "2026-03-11"


def test_a_zip_with_media(said, caplog):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("_chat.txt", android("Ana: hi"))
        archive.writestr("photo.jpg", b"\xff\xd8")
        archive.writestr("__MACOSX/._chat.txt", b"\0")
    assert said(content.getvalue()) == [["Ana|hi"]]
    assert "left out media files: photo.jpg" in caplog.text


def test_no_break_spaces_change_nothing(said):
    chat = (
        "[14/03/2026, 21:05:00] Ana Li: \u200eAna Li changed the subject\n"
        "[14/03/2026, 21:06:00] Ana Li: This message was deleted\n"
        "[14/03/2026, 21:07:00] Ana Li: Late <This message was edited>\n"
    )
    assert said(chat.replace(" ", "\u00a0")) == said(chat) == [["Ana Li|Late"]]
