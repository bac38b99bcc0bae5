"""Amazon Transcribe's batch output: words, with speakers by segment, by word or by channel."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

import msgspec

from emoflow.core.conversation import Conversation
from emoflow.formats.document import Document
from emoflow.formats.messages import Message
from emoflow.formats.speech.fragments import fragment, speech_to_conversation


class _Alternative(msgspec.Struct):
    content: str


class _Item(msgspec.Struct):
    alternatives: list[_Alternative]
    type: str = "pronunciation"
    start_time: float | None = None
    end_time: float | None = None
    speaker_label: str | None = None


class _Segment(msgspec.Struct):
    speaker_label: str
    start_time: float


class _Channel(msgspec.Struct):
    channel_label: str
    items: list[_Item]


class _Labels(msgspec.Struct):
    segments: list[_Segment] = []
    channels: list[_Channel] = []


class _Results(msgspec.Struct):
    items: list[_Item] = []
    speaker_labels: _Labels | None = None
    channel_labels: _Labels | None = None


class _Job(msgspec.Struct):
    results: _Results
    name: str | None = msgspec.field(name="jobName", default=None)


def recognises(document: Document) -> bool:
    match document.first_object:
        case {"results": {"transcripts": list()}}:
            return True
    return False


def read(document: Document) -> Iterator[Conversation]:
    for job in document.json_items_as(_Job):
        results = job.results
        channels = results.channel_labels.channels if results.channel_labels else []
        segments = results.speaker_labels.segments if results.speaker_labels else []
        speech = [word for c in channels for word in _to_fragments(c.items, [], c.channel_label)]
        yield from speech_to_conversation(
            speech or _to_fragments(results.items, segments, None), document, job.name
        )


def _to_fragments(
    items: Sequence[_Item], segments: Sequence[_Segment], channel: str | None
) -> list[Message]:
    """One fragment for each speaker's segment. Without segments, one for each word."""
    segments = sorted(segments, key=lambda segment: segment.start_time)
    fragments: list[Message] = []
    previous_number = 0
    for item in items:
        content = item.alternatives[0].content if item.alternatives else ""
        # Punctuation has no time and no speaker, so it goes with the word before it.
        if item.type == "punctuation" and fragments:
            fragments[-1].text += content
            continue
        segment_number = bisect_right(segments, item.start_time or 0, key=lambda s: s.start_time)
        speaker = item.speaker_label or (
            segments[segment_number - 1].speaker_label if segment_number else channel
        )
        if (
            segment_number
            and segment_number == previous_number
            and speaker == fragments[-1].speaker
        ):
            fragments[-1].text += f" {content}"
            fragments[-1].end_s = item.end_time
        else:
            fragments.append(fragment(speaker, content, item.start_time, item.end_time))
        previous_number = segment_number
    return fragments
