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
# Players accept any of these separators, and a time with no milliseconds.
_TIME = r"(\d{1,6})[:,.](\d{1,4})[:,.](\d{1,4})(?:[:,.](\d{0,4}))?(?!\d)"
_TIME_RANGE = re.compile(rf"{_TIME} {{0,4}}-[ -] ?> {{0,4}}{_TIME}")


def recognises(document: Document) -> bool:
    return any(TIMING.match(line) for _, line in islice(document.lines(), _FIRST_LINES))


def read(document: Document) -> Iterator[Conversation]:
    # The SRT libraries either need each cue's number, or take cubic time on a long line of digits.
    cues: list[Cue] = []
    for number, line in document.lines():
        if times := _TIME_RANGE.match(line):
            if cues and cues[-1].lines and cues[-1].lines[-1].isdigit():
                cues[-1].lines.pop()  # It is this cue's number.
            numbers = [int(part or 0) for part in times.groups()]
            cues.append(Cue(_seconds(*numbers[:4]), _seconds(*numbers[4:]), []))
        elif TIMING.match(line):
            raise InputError(
                f"line {number}: this is not valid SRT;"
                " give each cue a line such as 00:00:01,000 --> 00:00:02,000"
            )
        elif cues:
            cues[-1].lines.append(line)
        elif not line.isdigit():
            document.leave_out(NOT_SPEECH, number)
    return from_cues(cues, document)


def _seconds(hours: int, minutes: int, seconds: int, milliseconds: int) -> float:
    return round(3600 * hours + 60 * minutes + seconds + milliseconds / 1000, 3)
