"""Teams transcripts in which each turn is a time range, a line with a name, and then the text."""

import re
from collections.abc import Iterator
from itertools import islice

from emoflow.core.conversation import Conversation
from emoflow.formats.document import Document
from emoflow.formats.messages import EMPTY, NOT_SPEECH, Message, to_conversation
from emoflow.formats.sentences import join_sentences
from emoflow.formats.times import parse_offset_seconds

_RANGE = re.compile(r"(\d+:\d+:\d+)\.(\d{1,3}) --> (\d+:\d+:\d+)\.(\d{1,3})")
_FIRST_LINES = 10


def recognises(document: Document) -> bool:
    # SRT has such ranges too, but after a cue's number.
    previous = ""
    for _, line in islice(document.lines(), _FIRST_LINES):
        if _RANGE.fullmatch(line):
            return not previous.isdigit()
        previous = line
    return False


def read(document: Document) -> Iterator[Conversation]:
    blocks: list[tuple[re.Match[str], list[str]]] = []
    for number, line in document.lines():
        if times := _RANGE.fullmatch(line):
            blocks.append((times, []))
        elif blocks:
            blocks[-1][1].append(line)
        else:
            document.leave_out(NOT_SPEECH, number)
    speakers = {lines[0] for _, lines in blocks if len(lines) > 1}
    fragments = []
    for times, lines in blocks:
        speaker = lines.pop(0) if lines and lines[0] in speakers else None
        if not lines:
            document.leave_out(EMPTY)
            continue
        # Teams writes no leading zeros, so `.50` is fifty milliseconds.
        start, end = (parse_offset_seconds(f"{times[i]}.{times[i + 1]:0>3}") for i in (1, 3))
        fragments.append(Message(speaker, " ".join(lines), start_s=start, end_s=end))
    return to_conversation(join_sentences(fragments))
