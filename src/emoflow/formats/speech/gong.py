"""Call transcripts from Gong's API. They give speakers by id; the calls' details have the names."""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import msgspec

from emoflow.core.conversation import Conversation
from emoflow.core.errors import error_context
from emoflow.formats.document import Document
from emoflow.formats.messages import AGENT, CUSTOMER
from emoflow.formats.responses import Record, SideFile, first_records, read_each, to_record, unwrap
from emoflow.formats.speech.fragments import fragment, from_milliseconds, speech_to_conversation

SIDE_FILES = frozenset({"calls.json"})

_WRAPPERS = ("calltranscripts", "transcripts")
_ROLES = {"internal": AGENT, "external": CUSTOMER}


class _Sentence(Record):
    text: str = ""
    start: float | None = None
    end: float | None = None


class _Monologue(Record):
    speaker_id: str | int | None = None
    sentences: list[_Sentence] = []


class _Party(Record):
    speaker_id: str | int = ""
    name: str = ""
    email_address: str = ""
    affiliation: str = ""


class _MetaData(Record):
    id: str | int = ""
    title: str = ""


class _Call(Record):
    """A call's transcript, its details, or both."""

    call_id: str | int = ""
    transcript: list[_Monologue] = []
    meta_data: _MetaData = msgspec.field(default_factory=_MetaData)
    parties: list[_Party] = []


def recognises(document: Document) -> bool:
    for record in first_records(document, _WRAPPERS):
        match record:
            case {"transcript": [{"sentences": list()}, *_]} | {"transcript": [], "callid": _}:
                return True
    return False


def read(document: Document) -> Iterator[Conversation]:
    details = ChainMap(_details(document), _CALLS_FILE.records_beside(document))
    return read_each(document, _Call, partial(_read_call, details), _WRAPPERS)


def _details(document: Document) -> dict[str, _Call]:
    """The calls in a response of /v2/calls/extensive, by id."""
    found = {}
    for place, value in unwrap(document, ("calls",)):
        if isinstance(value, dict) and "parties" in value and "transcript" not in value:
            with error_context(place):
                call = to_record(value, _Call)
            found[str(call.meta_data.id)] = call
    return found


_CALLS_FILE = SideFile("calls.json", _details)


def _read_call(
    details_by_id: Mapping[str, _Call], call: _Call, document: Document
) -> Iterator[Conversation]:
    id = str(call.call_id or call.meta_data.id)
    if id and not call.transcript:
        document.leave_out("calls with no transcript")
    details = details_by_id.get(id, call)
    parties = {str(party.speaker_id): party for party in details.parties}
    fragments = []
    for monologue in call.transcript:
        party = parties.get(str(monologue.speaker_id), _Party())
        speaker = party.name or party.email_address or monologue.speaker_id
        for sentence in monologue.sentences:
            start, end = from_milliseconds(sentence.start), from_milliseconds(sentence.end)
            message = fragment(speaker, sentence.text, start, end)
            message.role = _ROLES.get(party.affiliation.lower())
            fragments.append(message)
    title = details.meta_data.title
    for found in speech_to_conversation(fragments, document, id, join=False):
        yield replace(found, meta={"title": title} if title else {})
