"""Turns as written transcripts give them: a speaker, perhaps a time, and some lines."""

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


def messages(turns: Sequence[Turn], document: Document, order: str | None = None) -> list[Message]:
    """The turns that say something, with their times.

    `9:12` is an offset into a recording only where the first stamp starts at zero; else it may be
    a time of day, and is kept as written.
    """
    stamps = [turn.stamp for turn in turns if turn.stamp]
    order = order or times.date_order(stamps, document.options.date_order, in_sequence=True)
    are_offsets = bool(stamps) and stamps[0].startswith(("0:", "00:"))
    found = []
    for turn in turns:
        message = Message(
            turn.speaker, "\n".join(filter(None, turn.lines)), place=f"line {turn.line}"
        )
        if turn.stamp:
            message.start_s = times.seconds(turn.stamp) if are_offsets else None
            if message.start_s is None:
                message.sent = times.parse_time(turn.stamp, order)
                message.meta = {} if message.sent else {"time": turn.stamp}
        if message.text:
            found.append(message)
        else:
            document.leave_out(EMPTY, turn.line)
    return found
