"""SubRip captions."""

import re
from collections.abc import Iterator
from itertools import islice

from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError
from emoflow.formats.document import Document
from emoflow.formats.meetings.cues import TIMING, Cue, from_cues
from emoflow.formats.messages import NOT_SPEECH

_FIRST_LINES = 6


def recognises(document: Document) -> bool:
    return any(TIMING.match(line) for _, line in islice(document.lines(), _FIRST_LINES))


def read(document: Document) -> Iterator[Conversation]:
    import srt

    lines = list(document.lines())
    first = next((index for index, (_, line) in enumerate(lines) if TIMING.match(line)), 0)
    for number, line in lines[:first]:
        if not line.isdigit():
            document.leave_out(NOT_SPEECH, number)
    # The parser needs a blank line before each cue, and is slow if there are many in a row.
    text = re.sub(
        rf"\n(?:\d+\n)?(?={TIMING.pattern})", "\n\n", "\n".join(t for _, t in lines[first:])
    )
    try:
        cues = [
            Cue(cue.start.total_seconds(), cue.end.total_seconds(), cue.content.split("\n"))
            for cue in srt.parse(text + "\n\n")
        ]
    except (srt.SRTParseError, ValueError, OverflowError):
        raise InputError(
            "this is not valid SRT; give each cue a line such as 00:00:01,000 --> 00:00:02,000"
        ) from None
    return from_cues(cues, document)
