"""SubViewer captions, as YouTube writes them. Google Meet saves its chat in the same form."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from emoflow.core.conversation import Conversation
from emoflow.formats.document import Document
from emoflow.formats.meetings import names
from emoflow.formats.meetings.cue_markup import Cue
from emoflow.formats.meetings.cues import from_cues
from emoflow.formats.messages import EMPTY, NOT_SPEECH, Message, to_conversation
from emoflow.formats.times import parse_offset_seconds

_TIME = r"\d{1,3}:\d\d:\d\d\.\d{1,3}"
_TIMING = re.compile(rf"({_TIME}) ?, ?({_TIME})")
# SubViewer's own files start with up to a dozen lines of settings.
_FIRST_LINES = 15


def recognises(document: Document) -> bool:
    return any(_TIMING.fullmatch(line) for _, line in islice(document.lines(), _FIRST_LINES))


def read(document: Document) -> Iterator[Conversation]:
    cues = []
    for number, line in document.lines():
        if timing := _TIMING.fullmatch(line):
            start, end = (parse_offset_seconds(time) or 0 for time in timing.groups())
            cues.append(Cue(start, end, []))
        elif cues:
            cues[-1].lines.extend(line.split("[br]"))
        else:
            document.leave_out(NOT_SPEECH, number)
    # Meet writes the hour with two digits, and YouTube with one.
    if document.text.lstrip().startswith("00:") and (messages := _chat_messages(cues, document)):
        return to_conversation(messages)
    return from_cues(cues, document)


def _chat_messages(cues: Sequence[Cue], document: Document) -> list[Message]:
    """In a chat, each cue is one whole message after a name. Empty if the cues are no chat."""
    labels = [label for cue in cues if cue.lines and (label := names.speaker_label(cue.lines[0]))]
    if len(labels) < len(cues):
        return []
    messages = []
    for cue, label in zip(cues, labels, strict=True):
        if text := "\n".join([label.rest, *cue.lines[1:]]).strip():
            messages.append(Message(label.name, text, start_s=cue.start_s, end_s=cue.end_s))
        else:
            document.leave_out(EMPTY)
    return messages
