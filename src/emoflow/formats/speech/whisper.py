"""The JSON of WhisperX and Whisper. It has speakers only if diarisation was run."""

from collections.abc import Iterator

import msgspec

from emoflow.core.conversation import Conversation
from emoflow.formats.document import Document
from emoflow.formats.speech.fragments import fragment, speech_to_conversation


class _Segment(msgspec.Struct):
    text: str | None = None
    start: float | None = None
    end: float | None = None
    speaker: str | int | None = None


class _Result(msgspec.Struct):
    segments: list[_Segment]


def recognises(document: Document) -> bool:
    match document.first_object:
        case {"segments": [] | [{"text": _}, *_]}:
            return True
    return False


def read(document: Document) -> Iterator[Conversation]:
    for result in document.json_items_as(_Result):
        fragments = (fragment(s.speaker, s.text, s.start, s.end) for s in result.segments)
        yield from speech_to_conversation(fragments, document)
