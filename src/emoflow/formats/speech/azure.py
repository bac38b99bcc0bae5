"""Azure's speech to text: batch transcription, fast transcription, and the SDK's live results."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

import msgspec

from emoflow.core.conversation import Conversation
from emoflow.core.errors import error_context
from emoflow.formats.document import Document, convert_json
from emoflow.formats.responses import Record, first_records, to_record, unwrap
from emoflow.formats.speech.fragments import fragment, speech_to_conversation

# Version 2 of the batch API lists its results under this key.
_WRAPPERS = ("audiofileresults",)
_TICKS_PER_SECOND = 10_000_000


class _Guess(Record):
    display: str = ""
    lexical: str = ""
    speaker: int | str | None = None


class _Phrase(Record):
    text: str = ""
    display_text: str = ""
    n_best: list[_Guess] = []
    speaker: int | str | None = None
    speaker_id: int | str | None = None
    channel: int = 0
    channel_number: int = 0
    offset: float | str | None = None
    duration: float | str | None = None
    offset_in_ticks: float | None = None
    duration_in_ticks: float | None = None
    offset_milliseconds: float | None = None
    duration_milliseconds: float | None = None

    def spoken_text(self) -> str:
        best = self.n_best[0] if self.n_best else _Guess()
        return self.text or self.display_text or best.display or best.lexical

    def voice(self) -> int | str | None:
        given = (self.speaker, self.speaker_id, *(guess.speaker for guess in self.n_best[:1]))
        return next((v for v in given if v not in (None, "Unknown", "Unidentified")), None)

    def times(self) -> tuple[float | None, float | None]:
        # A bare number is in milliseconds in fast transcription, which alone has `text`.
        units_per_second = 1000 if self.text else _TICKS_PER_SECOND
        start = _seconds(
            self.offset_in_ticks, self.offset_milliseconds, self.offset, units_per_second
        )
        length = _seconds(
            self.duration_in_ticks, self.duration_milliseconds, self.duration, units_per_second
        )
        return start, None if start is None or length is None else round(start + length, 7)


class _Result(_Phrase):
    """A whole recording, or one phrase of a live session."""

    recognition_status: str | int | None = None
    recognized_phrases: list[_Phrase] = []
    phrases: list[_Phrase] = []
    segment_results: list[_Phrase] = []
    audio_file_name: str = ""


def recognises(document: Document) -> bool:
    for record in first_records(document, _WRAPPERS):
        match record:
            case {"recognizedphrases": list()} | {"segmentresults": list()}:
                return True
            case {"phrases": list(), "combinedphrases": _} | {"recognitionstatus": _, "offset": _}:
                return True
            case {"phrases": [{"offsetMilliseconds": _}, *_]}:
                return True
    return False


def read(document: Document) -> Iterator[Conversation]:
    # The results of a live session, and the channel files of version 2, are each one recording.
    parts: list[_Phrase] = []
    for number, (place, value) in enumerate(unwrap(document, _WRAPPERS)):
        with document.skip_bad_record(), error_context(place):
            result = to_record(value, _Result)
            phrases = result.recognized_phrases or result.phrases or result.segment_results
            if result.recognition_status is not None:
                parts.append(result)
            elif result.audio_file_name.startswith("Channel."):
                parts += [msgspec.structs.replace(phrase, channel=number) for phrase in phrases]
            else:
                yield from _to_conversation(phrases, document)
    yield from _to_conversation(parts, document)


def _to_conversation(phrases: Sequence[_Phrase], document: Document) -> Iterator[Conversation]:
    # If both channels of a stereo file have the same sound, every phrase is in the result twice.
    by_channel: dict[int, list[_Phrase]] = {}
    for phrase in phrases:
        by_channel.setdefault(phrase.channel or phrase.channel_number, []).append(phrase)
    channel_by_speech: dict[tuple[object, ...], int] = {}
    for channel, own_phrases in by_channel.items():
        speech = tuple((phrase.times()[0], phrase.spoken_text()) for phrase in own_phrases)
        channel_by_speech.setdefault(speech, channel)
    fragments = []
    for channel in channel_by_speech.values():
        for phrase in by_channel[channel]:
            speaker = phrase.voice()
            if len(channel_by_speech) > 1:
                speaker = f"channel {channel}" + (f", speaker {speaker}" if speaker else "")
            fragments.append(fragment(speaker, phrase.spoken_text(), *phrase.times()))
    return speech_to_conversation(fragments, document, join=False)


def _seconds(
    ticks: float | None, milliseconds: float | None, other: float | str | None, per_second: int
) -> float | None:
    if ticks is not None:
        return ticks / _TICKS_PER_SECOND
    if milliseconds is not None:
        return milliseconds / 1000
    if isinstance(other, str) and other.startswith("P"):
        return convert_json(other, timedelta).total_seconds()
    return None if other is None else convert_json(other, float) / per_second
