"""Transcripts from Fireflies' API. The JSON that its app downloads is a table of sentences."""

from collections.abc import Iterator
from dataclasses import replace

from emoflow.core.conversation import Conversation
from emoflow.formats.document import Document
from emoflow.formats.responses import Record, first_records, read_each
from emoflow.formats.speech.fragments import fragment, speech_to_conversation
from emoflow.formats.times import parse_offset_seconds

_WRAPPERS = ("data", "transcript", "transcripts")
_SPEAKER_KEYS = frozenset(("speaker_name", "speaker_id", "speakerName", "raw_text"))


class _Sentence(Record):
    text: str = ""
    raw_text: str = ""
    speaker_name: str = ""
    speaker_id: int | str | None = None
    start_time: float | str = ""
    end_time: float | str = ""


class _Speaker(Record):
    id: int | str = ""
    name: str = ""


class _Transcript(Record):
    sentences: list[_Sentence] = []
    speakers: list[_Speaker | str] = []
    id: str | int = ""
    title: str = ""


def recognises(document: Document) -> bool:
    for record in first_records(document, _WRAPPERS):
        match record:
            case {"speakerid": _}:
                return False  # Gong lists sentences under each speaker.
            case {"sentences": [dict(sentence), *_]} if not _SPEAKER_KEYS.isdisjoint(sentence):
                return True
    return False


def read(document: Document) -> Iterator[Conversation]:
    return read_each(document, _Transcript, _read_transcript, _WRAPPERS)


def _read_transcript(transcript: _Transcript, document: Document) -> Iterator[Conversation]:
    if not transcript.sentences:
        document.leave_out("meetings with no transcript")
    names = {str(s.id): s.name for s in transcript.speakers if isinstance(s, _Speaker)}
    fragments = (
        fragment(
            sentence.speaker_name or names.get(str(sentence.speaker_id)) or sentence.speaker_id,
            sentence.text or sentence.raw_text,
            parse_offset_seconds(str(sentence.start_time)),
            parse_offset_seconds(str(sentence.end_time)),
        )
        for sentence in transcript.sentences
    )
    for found in speech_to_conversation(fragments, document, str(transcript.id), join=False):
        yield replace(found, meta={"title": transcript.title} if transcript.title else {})
