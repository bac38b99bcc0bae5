"""A Discord channel in DiscordChatExporter's plain text: `[time] name`, then the message."""

import re
from collections.abc import Iterator
from itertools import takewhile

from emoflow.core.conversation import Conversation
from emoflow.formats.chats.discord_notices import is_notice_text
from emoflow.formats.date_orders import parse_chat_times
from emoflow.formats.document import Document
from emoflow.formats.meetings.turns import Turn
from emoflow.formats.messages import EMPTY, SYSTEM, Message, split_at_silences

_SEPARATOR_LINE = "=" * 62
_HEADER = re.compile(r"\[([^\[\]]{6,24}\d[:.]\d\d[^\[\]]{0,10})\] (.{1,80}?)(?: \(pinned\))?")
# These headings come after a message's text. Only links or details follow them.
_SECTIONS = ("{Attachments}", "{Embed}", "{Reactions}", "{Stickers}")


def recognises(document: Document) -> bool:
    return document.text.lstrip().startswith(f"{_SEPARATOR_LINE}\nGuild:")


def read(document: Document) -> Iterator[Conversation]:
    turns: list[Turn] = []
    in_message = False
    for number, line in document.lines():
        if header := _HEADER.fullmatch(line):
            turns.append(Turn(number, header[2], header[1], []))
            in_message = True
        elif in_message and line != _SEPARATOR_LINE:
            turns[-1].lines.append(line)
        else:
            in_message = False
            document.leave_out("lines about the export", number)
    stamps = [(f"line {turn.line}", turn.stamp or "") for turn in turns]
    times = parse_chat_times(stamps, document)
    messages = []
    for turn, sent in zip(turns, times, strict=True):
        text = _text(turn.lines)
        if text and not is_notice_text(text):
            messages.append(Message(turn.speaker, text, sent, place=f"line {turn.line}"))
        else:
            document.leave_out(SYSTEM if text else EMPTY, turn.line)
    return split_at_silences(messages, document.options.gap)


def _text(lines: list[str]) -> str:
    """The message's own text. Bots write in an embed instead."""
    if lines[:1] == ["{Embed}"]:
        lines = [line for line in lines[1:] if not line.startswith(("http://", "https://"))]
    return "\n".join(takewhile(lambda line: line not in _SECTIONS, lines))
