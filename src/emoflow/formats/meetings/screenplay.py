"""Scripts that put a name in capitals on a line of its own, above the speech."""

import re
from collections.abc import Iterator
from itertools import groupby

from emoflow.core.conversation import Conversation
from emoflow.formats.document import Document
from emoflow.formats.meetings import names
from emoflow.formats.meetings.turns import Turn, to_messages
from emoflow.formats.messages import NOT_SPEECH, to_conversation

_SPEAKER_LINE = re.compile(
    r"(?!INT\.|EXT\.|ACT |SCENE )([^\W\d][\w.'’ -]{0,30}?)\.?(?: ?\([^()]*\))?"
)


def recognises(document: Document) -> bool:
    return not document.is_json and sum(1 for block in _blocks(document) if _speaker(block)) > 1


def read(document: Document) -> Iterator[Conversation]:
    turns = []
    for block in _blocks(document):
        speaker = _speaker(block)
        if speaker:
            turns.append(Turn(block[0][0], speaker, None, []))
        speech = block[1:] if speaker else block
        for number, line in speech:
            if speaker and not names.SOUND.fullmatch(line):
                turns[-1].lines.append(line)
            else:
                document.leave_out(NOT_SPEECH, number)
    return to_conversation(to_messages(turns, document))


def _blocks(document: Document) -> Iterator[list[tuple[int, str]]]:
    """Runs of lines with no blank line between them."""
    # Within a run, a line's number and its index among the non-blank lines grow together.
    for _, run in groupby(enumerate(document.lines()), key=lambda item: item[1][0] - item[0]):
        yield [line for _, line in run]


def _speaker(block: list[tuple[int, str]]) -> str | None:
    match = _SPEAKER_LINE.fullmatch(block[0][1]) if len(block) > 1 else None
    return match[1] if match and match[1].isupper() else None
