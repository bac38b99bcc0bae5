import json

import pytest

from tests.formats import vendors

# Each ends in a byte that Python takes for a space, once it is garbled.
SPEAKER, TEXT = "Åsa Donà", "Café? 😅"


def garbled(text):
    return text.encode().decode("latin-1")


NAME, WORDS = garbled(SPEAKER), garbled(TEXT)
EMPTY_COMMENT = {"author": "Lee", "text": ""}
FILES = {
    "transcript": f"{NAME}: {WORDS}",
    "whatsapp": f"14/3/26, 9:05 - {NAME}: {WORDS}",
    "vtt": f"WEBVTT\n\n00:01.000 --> 00:02.000\n<v {NAME}>{WORDS}",
    "csv": f"speaker,text\n{NAME},{WORDS}",
    "rows": [{"speaker": NAME, "text": WORDS}],
    "ticket": [{"requester": NAME, "description": WORDS, "comments": [EMPTY_COMMENT]}],
    "openai": {"messages": [{"role": "user", "name": NAME, "content": WORDS}]},
    "messenger": {"messages": [{"sender_name": NAME, "timestamp_ms": 177e10, "content": WORDS}]},
    "fireflies": {"sentences": [{"speaker_name": NAME, "text": WORDS, "start_time": 0}]},
}


@pytest.mark.parametrize("name", FILES)
def test_garbled_text_is_repaired(said, name):
    assert said(FILES[name]) == [[f"{SPEAKER}|{TEXT}"]]


def test_a_chatgpt_export_and_a_mail_with_no_charset_are_repaired(said):
    chat = {"mapping": {"a": vendors.chatgpt_node(None, "user", WORDS)}}
    assert said([chat]) == [[f"user|{TEXT}"]]
    assert said(vendors.mail("a", body=WORDS)) == [[f"Ana|{TEXT}"]]


def test_the_repair_is_reported_and_comes_before_the_search_for_markup(cli, saved):
    result = cli("convert", saved(f"speaker,text\nAna,<p>{garbled('é')}</p>\nBen,Wait\x85"))
    first, second = json.loads(result.out)["utterances"]
    assert (first["text"], first["skip"], second["text"]) == ("<p>é</p>", [[0, 3], [4, 8]], "Wait…")
    assert "garbled characters repaired" in result.err


@pytest.mark.parametrize("text", ["IRMÃ E NÃO", "“ﬁne” &amp; Ｏ", "¯\\_(ツ)_/¯"])
def test_other_text_stays_as_written(said, text):
    assert said(f"Ana: {text}") == [[f"Ana|{text}"]]


def test_a_record_is_never_changed_because_its_spans_count_characters(said):
    assert said({"utterances": [{"speaker": "Ana", "text": WORDS}]}) == [[f"Ana|{WORDS}"]]
