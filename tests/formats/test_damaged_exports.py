"""Whatever is changed in a vendor's export, it is read or refused with an InputError."""

import copy
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import emoflow
from emoflow.formats import reading
from emoflow.formats.document import Document
from emoflow.formats.options import ReadOptions
from tests.formats import vendors

EXPORTS = {
    "chatgpt": vendors.chatgpt,
    "claude": vendors.claude,
    "intercom": vendors.intercom,
    "zendesk": lambda id: vendors.zendesk_ticket(id, comments=vendors.ZENDESK_COMMENTS),
    "zendesk-events": lambda _: vendors.zendesk_events(vendors.ZENDESK_COMMENTS),
    "teams-graph": lambda _: vendors.teams_chat(),
    "azure-speech": lambda _: vendors.azure_batch(),
    "google-speech": lambda _: vendors.google_v1(),
    "fireflies": vendors.fireflies,
    "gong": vendors.gong,
}
ODD_VALUES = [None, True, -1, 10**400, 1e308, "", "nan", "infs", "P9" * 9, "Q1", "\ud800", "<p"]
ODD_VALUES += [[], [None], [[1]], ["x"], {}, {"seconds": 1e308, "nanos": 1e308}]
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


def slots(value):
    """Each (container, key) at any depth."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


def check(data, format):
    with suppress(emoflow.InputError):
        for found in reading.read_document(Document("x", data, ReadOptions(format=format))):
            record = json.dumps(emoflow.to_record(found), allow_nan=False)
            assert emoflow.from_record(json.loads(record)) == found


@pytest.mark.parametrize("format", EXPORTS)
@settings(max_examples=60)
@given(data=st.data())
def test_any_value_in_any_place(format, data):
    export = json.loads(json.dumps(EXPORTS[format]("a")))
    container, key = data.draw(st.sampled_from(list(slots(export))))
    container[key] = copy.deepcopy(data.draw(st.sampled_from(ODD_VALUES)))
    check(json.dumps(export).encode(), data.draw(st.sampled_from([None, format])))


@given(st.lists(st.tuples(st.integers(0, 200), st.sampled_from(MAIL_PIECES)), max_size=4))
def test_any_bytes_in_a_mail(edits):
    data = vendors.mailbox(vendors.mail("a")).encode()
    for place, piece in edits:
        data = data[:place] + piece + data[place:]
    check(data, "email")


@pytest.mark.parametrize(
    "format", ["chatgpt", "claude", "intercom", "zendesk", "fireflies", "gong"]
)
def test_a_bad_record_does_not_stop_the_others(format):
    faults = []
    data = json.dumps([EXPORTS[format]("a"), 7, EXPORTS[format]("b")]).encode()
    found = reading.read_document(Document("x", data, ReadOptions(on_fault=faults.append)))
    assert [conversation.id for conversation in found] == ["a", "b"]
    assert [str(fault)[:10] for fault in faults] == ["x: item 2:"]
