"""The JSON of WhisperX and Whisper. Speakers are there only after diarisation."""

from collections.abc import Iterator

import msgspec

from emoflow.core.conversation import Conversation
from emoflow.formats.document import Document
from emoflow.formats.speech.fragments import fragment, spoken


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
    for result in document.each(_Result):
        fragments = (fragment(s.speaker, s.text, s.start, s.end) for s in result.segments)
        yield from spoken(fragments, document)
