"""AssemblyAI's transcript. It has `utterances` only if speakers or channels were requested."""

from collections.abc import Iterator

import msgspec

from emoflow.core.conversation import Conversation
from emoflow.formats.document import Document
from emoflow.formats.speech.fragments import fragment, from_milliseconds, speech_to_conversation


class _Speech(msgspec.Struct):
    text: str | None = None
    start: float | None = None
    end: float | None = None
    speaker: str | int | None = None


class _Transcript(msgspec.Struct):
    id: str | None = None
    utterances: list[_Speech] | None = None
    words: list[_Speech] | None = None


def recognises(document: Document) -> bool:
    match document.first_object:
        case {"schema": _}:
            return False
        case {"audio_url": _, "status": _} | {"utterances": [{"words": _, "start": _}, *_]}:
            return True
    return False


def read(document: Document) -> Iterator[Conversation]:
    for transcript in document.json_items_as(_Transcript):
        fragments = (
            fragment(s.speaker, s.text, from_milliseconds(s.start), from_milliseconds(s.end))
            for s in transcript.utterances or transcript.words or []
        )
        yield from speech_to_conversation(
            fragments, document, transcript.id, join=not transcript.utterances
        )
