"""SubViewer captions, as YouTube writes them."""

import re
from collections.abc import Iterator
from itertools import islice

from emoflow.core.conversation import Conversation
from emoflow.formats.document import Document
from emoflow.formats.meetings.cues import Cue, from_cues
from emoflow.formats.messages import NOT_SPEECH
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
    return from_cues(cues, document)
