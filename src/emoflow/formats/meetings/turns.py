"""A turn of a written transcript: a speaker, an optional time, and lines of text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from emoflow.formats import date_orders, times
from emoflow.formats.chats.notices import without_notices
from emoflow.formats.document import Document
from emoflow.formats.meetings.names import STAMP
from emoflow.formats.messages import EMPTY, Message

_STAMP = rf"[\[(]?{STAMP}[\])]?[\s-]{{1,4}}"
_PERSON = r"(?!(?:I|We|You|He|She|They|It)\b)[^\Wa-z][\w.'’-]*+(?: [^\sa-z:]\S*+(?<!:)){0,3}"
_MOVES = r"(?:has )?(?:joined|left|entered|ended)"
_APP_NOTICE = re.compile(
    rf"{_STAMP}(?:\*\*\* .*|{_PERSON} {_MOVES}\.?)"  # (09:05) *** Ana joined ***
    rf"|(?:{_STAMP})?{_PERSON} {_MOVES} the (?:call|channel|chat|conversation|meeting|room)\.?"
    r"|[^:]{1,60} (?:started|stopped) transcription|Transcribed by \S+"
)


@dataclass(slots=True)
class Turn:
    line: int
    speaker: str | None
    stamp: str | None
    lines: list[str]


def is_app_notice(line: str) -> bool:
    """Whether the app wrote the line, as in `Ana joined the chat`."""
    return _APP_NOTICE.fullmatch(line) is not None


def to_messages(
    turns: Sequence[Turn], document: Document, order: str | None = None
) -> list[Message]:
    """Convert the turns that have text to messages, with their times.

    `9:12` is read as an offset into a recording only if the first stamp starts with zero. Otherwise
    it could be a time of day, so it is kept as written, in `meta`.
    """
    stamps = [turn.stamp for turn in turns if turn.stamp]
    order = order or date_orders.choose(stamps, document, in_sequence=True)
    are_offsets = bool(stamps) and stamps[0].startswith(("0:", "00:"))
    messages = []
    for turn in turns:
        message = Message(
            turn.speaker, "\n".join(filter(None, turn.lines)), place=f"line {turn.line}"
        )
        if turn.stamp:
            message.start_s = times.parse_offset_seconds(turn.stamp) if are_offsets else None
            if message.start_s is None:
                message.sent = times.parse_time(turn.stamp, order)
                message.meta = {} if message.sent else {"time": turn.stamp}
        if message.text:
            messages.append(message)
        else:
            document.leave_out(EMPTY, turn.line)
    return without_notices(messages, document)
