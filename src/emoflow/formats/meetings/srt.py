"""SubRip captions."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError
from emoflow.formats.document import Document
from emoflow.formats.meetings.cue_markup import Cue
from emoflow.formats.meetings.cues import TIMING, from_cues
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
    lines = list(document.lines())
    cue_numbers = _lines_with_cue_numbers(lines)
    for number, line in lines:
        if number in cue_numbers:
            continue
        if times := _TIME_RANGE.match(line):
            numbers = [int(part or 0) for part in times.groups()]
            cues.append(Cue(_seconds(*numbers[:4]), _seconds(*numbers[4:]), []))
        elif TIMING.match(line):
            raise InputError(
                f"line {number}: this is not valid SRT;"
                " give each cue a line such as 00:00:01,000 --> 00:00:02,000"
            )
        elif cues:
            cues[-1].lines.append(line)
        else:
            document.leave_out(NOT_SPEECH, number)
    return from_cues(cues, document)


def _lines_with_cue_numbers(lines: Sequence[tuple[int, str]]) -> set[int]:
    """A number above a time range belongs to it, unless a blank line ties it to the cue before."""
    found = set()
    for index, ((number, line), (below, following)) in enumerate(pairwise(lines)):
        ends_a_cue = index > 0 and lines[index - 1][0] == number - 1 and below > number + 1
        if line.isdigit() and _TIME_RANGE.match(following) and not ends_a_cue:
            found.add(number)
    return found


def _seconds(hours: int, minutes: int, seconds: int, milliseconds: int) -> float:
    return round(3600 * hours + 60 * minutes + seconds + milliseconds / 1000, 3)
