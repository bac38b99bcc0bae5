"""Whatever is changed in a file, it is read or refused with an InputError."""

import copy
import io
import json
from contextlib import suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import emoflow
from emoflow.formats import files, reading, registry
from emoflow.formats.document import Document
from emoflow.formats.options import ReadOptions
from tests.formats import vendors
from tests.formats.seeds import ODD_VALUES, SEEDS, slots

EXPORTS = {
    "chatgpt": vendors.chatgpt,
    "claude": vendors.claude,
    "intercom": vendors.intercom,
    "zendesk": lambda id: vendors.zendesk_ticket(id, comments=vendors.ZENDESK_COMMENTS),
    "fireflies": vendors.fireflies,
    "gong": vendors.gong,
}
JSON_FORMATS = [format for format, seed in SEEDS.items() if seed.startswith((b"{", b"["))]
TEXT_FORMATS = [format for format in SEEDS if format not in ("xlsx", "parquet")]
DAMAGE = '09:-./,"[]{}<>|\n\t a²\u200e'
MAIL_PIECES = [
    *(bytes([byte]) for byte in b'\n\r <>(:;"@\xff\0'),
    b"=?x?b?=?=",
    b"=?utf-7?q?+2AA-?=",
    b"\nFrom - \n",
    b"\nContent-Type: multipart/mixed; boundary*0*=a; boundary*=b\n",
    b"\nContent-Type: text/html; charset*=idna''%ff\n",
    b"\nContent-Transfer-Encoding: base64\n",
    b"\nDate: 1 Jan 0001 00:00 +9999\n",
    b"\nDate: 31 Dec 9999 23:59 -2300\n",
]


def check(data, format):
    found = []
    with suppress(emoflow.InputError):
        opened = files.open_stream("x", io.BytesIO(data), ReadOptions(format=format))
        found = list(reading.read_opened(opened))
    for conversation in found:
        record = json.dumps(emoflow.to_record(conversation), allow_nan=False)
        assert emoflow.from_record(json.loads(record)) == conversation


@pytest.mark.parametrize("format", registry.READERS)
def test_every_format_has_a_valid_seed(format):
    assert registry.detect_format(Document("x", SEEDS[format])) == format
    assert list(reading.read_document(Document("x", SEEDS[format])))


@settings(max_examples=600)
@given(format=st.sampled_from(JSON_FORMATS), data=st.data())
def test_any_value_in_any_place(format, data):
    export = json.loads(SEEDS[format])
    container, key = data.draw(st.sampled_from(list(slots(export))))
    container[key] = copy.deepcopy(data.draw(st.sampled_from(ODD_VALUES)))
    check(json.dumps(export).encode(), data.draw(st.sampled_from([None, format])))


@settings(max_examples=600)
@given(
    seed=st.sampled_from(TEXT_FORMATS),
    edits=st.lists(
        st.tuples(st.integers(0, 120), st.integers(0, 4), st.text(DAMAGE, max_size=4)), max_size=3
    ),
    format=st.none() | st.sampled_from(TEXT_FORMATS),
)
def test_any_characters_in_any_place(seed, edits, format):
    text = SEEDS[seed].decode()
    for place, length, characters in edits:
        text = text[:place] + characters + text[place + length :]
    check(text.encode(), format)


ZIP = vendors.zipped(**{"a.txt": "Ana: Hi"})


@given(place=st.integers(4, len(ZIP) - 1), byte=st.sampled_from(b"\0\1/\xff"))
@example(place=ZIP.rindex(b"a.txt"), byte=0)
def test_any_byte_in_a_zip(place, byte):
    check(ZIP[:place] + bytes([byte]) + ZIP[place + 1 :], None)


@given(st.lists(st.tuples(st.integers(0, 200), st.sampled_from(MAIL_PIECES)), max_size=4))
def test_any_bytes_in_a_mail(edits):
    data = vendors.mailbox(vendors.mail("a")).encode()
    for place, piece in edits:
        data = data[:place] + piece + data[place:]
    check(data, "email")


@pytest.mark.parametrize("format", EXPORTS)
def test_a_bad_record_does_not_stop_the_others(format):
    faults = []
    data = json.dumps([EXPORTS[format]("a"), 7, EXPORTS[format]("b")]).encode()
    found = reading.read_document(Document("x", data, ReadOptions(on_fault=faults.append)))
    assert [conversation.id for conversation in found] == ["a", "b"]
    assert [str(fault)[:10] for fault in faults] == ["x: item 2:"]
