"""WhatsApp's exported text, from Android (`date, time - Name: `) or iOS (`[date, time] Name: `)."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from emoflow.core.conversation import Conversation
from emoflow.formats import times
from emoflow.formats.chats import whatsapp_notices as notices
from emoflow.formats.date_orders import parse_chat_times
from emoflow.formats.document import Document
from emoflow.formats.meetings.field_lists import is_field_name
from emoflow.formats.messages import EMPTY, NOT_SPEECH, SYSTEM, Message, split_at_silences

_MARK = "\u200e"
_INVISIBLE = re.compile("[\u200e\u200f\ufeff\u202a-\u202e\u2066-\u2069]")
_CLOCK = rf"(?:{times.MERIDIEM}\s?)?\d{{1,2}}[:.h]\d\d(?:[:.]\d\d)?(?:\s?{times.MERIDIEM})?"
# Between date and time a locale may put a comma, and a short word such as "à" or "klo".
_STAMP = rf"({times.DATE}[,،]?\s(?:[^\W\d]{{1,4}}\.?\s)?{_CLOCK}|{_CLOCK},\s{times.DATE})"
_IOS_STYLE = re.compile(rf"\[{_STAMP}\]\s")
_ANDROID_STYLE = re.compile(rf"{_STAMP}\s[-–]\s")
_STYLES = (_IOS_STYLE, _ANDROID_STYLE)
# A system line can have a colon too, but only inside quotes or after many words.
_SENDER = re.compile(r'([^:"“„«]{1,80}):(?!//)\s?')
_MARKED = re.compile(rf"[^\]]*\][^:]*:\s{_MARK}")
_MAX_NAME_WORDS = 8
_FIRST_LINES = 1000


@dataclass
class _Entry:
    line: int
    stamp: str
    sender: str | None
    lines: list[str]
    is_marked: bool
    """iOS puts an invisible mark before any text that the app wrote itself."""
    is_attachment: bool


def recognises(document: Document) -> bool:
    lines = [_INVISIBLE.sub("", line) for _, line in islice(document.lines(), _FIRST_LINES)]
    stamps = [stamp for line in lines for style in _STYLES if (stamp := style.match(line))]
    # A group chat can start with hundreds of system lines, but those have timestamps too.
    starts_with_stamp = any(stamp.string in lines[:3] for stamp in stamps)
    senders = [name[1] for stamp in stamps if (name := _SENDER.match(stamp.string, stamp.end()))]
    # A program's log can have the same layout, with `INFO` in the place of a name.
    return starts_with_stamp and 2 * sum(map(is_field_name, senders)) < len(senders)


def read(document: Document) -> Iterator[Conversation]:
    entries = _entries(document)
    stamps = [(f"line {entry.line}", entry.stamp) for entry in entries]
    sent = parse_chat_times(stamps, document)
    people = {entry.sender for entry in entries if not entry.is_marked}
    messages = []
    for entry, moment in zip(entries, sent, strict=True):
        first, *others = entry.lines
        if entry.sender and (question := notices.poll_or_event_text(entry.lines)):
            messages.append(Message(entry.sender, question, moment, place=f"line {entry.line}"))
            continue
        if _is_system_line(entry, people):
            document.leave_out(SYSTEM)
            continue
        is_placeholder = entry.is_attachment or notices.is_placeholder(first)
        # What follows a placeholder is its caption.
        text = notices.without_edit_note(
            "\n".join(others if is_placeholder else entry.lines)
        ).strip()
        if text:
            messages.append(Message(entry.sender, text, moment, place=f"line {entry.line}"))
        else:
            document.leave_out(
                "placeholders for media, calls or deleted messages" if first else EMPTY
            )
    return split_at_silences(messages, document.options.gap)


def _is_system_line(entry: _Entry, people: set[str | None]) -> bool:
    if entry.sender is None:
        return True
    if not entry.is_marked or entry.is_attachment:
        return False
    return entry.sender not in people or notices.is_event(entry.lines[0], entry.sender)


def _is_name(words: str) -> bool:
    return len(words.split()) <= _MAX_NAME_WORDS and not notices.reports_action(words)


def _style(document: Document) -> re.Pattern[str] | None:
    """The style of the first timestamp. A line in the other style was pasted into a message."""
    lines = (_INVISIBLE.sub("", line) for _, line in document.lines())
    return next((style for line in lines for style in _STYLES if style.match(line)), None)


def _without_attachment_note(line: str) -> str:
    """iOS writes a caption first, and `image omitted` after it on the same line."""
    caption, mark, note = line.rpartition(_MARK)
    is_own_note = mark and caption.strip() and not caption.rstrip().endswith(":")
    return caption if is_own_note and notices.follows_caption(note, caption) else line


def _entries(document: Document) -> list[_Entry]:
    style = _style(document) or _IOS_STYLE
    entries: list[_Entry] = []
    for number, raw in enumerate(document.all_lines(), 1):
        line = _INVISIBLE.sub("", _without_attachment_note(raw)).strip()
        if stamp := style.match(line):
            sender = _SENDER.match(line, stamp.end())
            name = sender[1] if sender and _is_name(sender[1]) else None
            marked = style is _IOS_STYLE and _MARKED.match(raw) is not None
            text = line[sender.end() :] if sender else ""
            attached = marked and raw.lstrip("\ufeff").startswith(_MARK)
            name = name and " ".join(name.removeprefix("~").split())
            entries.append(_Entry(number, stamp[1], name, [text], marked, attached))
        elif entries:
            entries[-1].lines.append(line)
        elif line:
            document.leave_out(NOT_SPEECH, number)
    return entries
