"""A turn of a written transcript: a speaker, an optional time, and lines of text."""

from collections.abc import Sequence
from dataclasses import dataclass

from emoflow.formats import times
from emoflow.formats.document import Document
from emoflow.formats.messages import EMPTY, Message


@dataclass(slots=True)
class Turn:
    line: int
    speaker: str | None
    stamp: str | None
    lines: list[str]


def to_messages(
    turns: Sequence[Turn], document: Document, order: str | None = None
) -> list[Message]:
    """Convert the turns that have text to messages, with their times.

    `9:12` is read as an offset into a recording only if the first stamp starts with zero. Otherwise
    it could be a time of day, so it is kept as written, in `meta`.
    """
    stamps = [turn.stamp for turn in turns if turn.stamp]
    order = order or times.date_order(stamps, document.options.date_order, in_sequence=True)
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
    return messages
