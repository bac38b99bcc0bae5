"""Deepgram's response for a recording. Without `utterances`, sentences are made from its words."""

from collections.abc import Iterator

import msgspec

from emoflow.core.conversation import Conversation
from emoflow.formats.document import Document
from emoflow.formats.speech.fragments import fragment, speech_to_conversation


class _Speech(msgspec.Struct):
    """An utterance or a word."""

    start: float | None = None
    end: float | None = None
    speaker: int | str | None = None
    channel: int = 0
    transcript: str | None = None
    punctuated_word: str | None = None
    word: str | None = None


class _Alternative(msgspec.Struct):
    words: list[_Speech] = []


class _Channel(msgspec.Struct):
    alternatives: list[_Alternative]


class _Results(msgspec.Struct):
    channels: list[_Channel]
    utterances: list[_Speech] | None = None


class _Metadata(msgspec.Struct):
    request_id: str | None = None


class _Response(msgspec.Struct):
    results: _Results
    metadata: _Metadata = msgspec.field(default_factory=_Metadata)


def recognises(document: Document) -> bool:
    match document.first_object:
        case {"results": {"channels": list()}}:
            return True
    return False


def read(document: Document) -> Iterator[Conversation]:
    for response in document.json_items_as(_Response):
        channels = response.results.channels
        speech = response.results.utterances or [
            msgspec.structs.replace(word, channel=number)
            for number, channel in enumerate(channels)
            for best in channel.alternatives[:1]
            for word in best.words
        ]
        fragments = (
            fragment(
                _speaker(s, len(channels)),
                s.transcript or s.punctuated_word or s.word,
                s.start,
                s.end,
            )
            for s in speech
        )
        yield from speech_to_conversation(fragments, document, response.metadata.request_id)


def _speaker(speech: _Speech, channel_count: int) -> str | int | None:
    """Each channel counts its own speakers from 0."""
    if channel_count <= 1:
        return speech.speaker
    return f"channel {speech.channel}" + (f", speaker {speech.speaker}" if speech.speaker else "")
