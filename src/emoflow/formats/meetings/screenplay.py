"""Scripts that put a name in capitals on a line of its own, above the speech."""

import re
from collections.abc import Iterator
from itertools import groupby

from emoflow.core.conversation import Conversation
from emoflow.formats.document import Document
from emoflow.formats.meetings import names
from emoflow.formats.meetings.turns import Turn, messages
from emoflow.formats.messages import NOT_SPEECH, to_conversation

_CUE = re.compile(r"(?!INT\.|EXT\.|ACT |SCENE )([^\W\d][\w.'’ -]{0,30}?)\.?(?: ?\([^()]*\))?")


def recognises(document: Document) -> bool:
    return not document.is_json and sum(1 for block in _blocks(document) if _speaker(block)) > 1


def read(document: Document) -> Iterator[Conversation]:
    turns = []
    for block in _blocks(document):
        speaker = _speaker(block)
        if speaker:
            turns.append(Turn(block[0][0], speaker, None, []))
        for number, line in block[bool(speaker) :]:
            if speaker and not names.SOUND.fullmatch(line):
                turns[-1].lines.append(line)
            else:
                document.leave_out(NOT_SPEECH, number)
    return to_conversation(messages(turns, document))


def _blocks(document: Document) -> Iterator[list[tuple[int, str]]]:
    """Runs of lines with no blank one between them."""
    for _, run in groupby(enumerate(document.lines()), key=lambda item: item[1][0] - item[0]):
        yield [line for _, line in run]


def _speaker(block: list[tuple[int, str]]) -> str | None:
    cue = _CUE.fullmatch(block[0][1]) if block[1:] else None
    return cue[1] if cue and cue[1].isupper() else None
