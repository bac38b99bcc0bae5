"""A line with a name and a time, then what was said: Otter, Teams and Zoom's saved captions.

Helpdesks write a ticket's history the same way, with dates.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from emoflow.core.conversation import Conversation
from emoflow.formats.document import Document
from emoflow.formats.meetings import names, zoom_chat
from emoflow.formats.meetings.turns import Turn, is_app_notice, to_messages
from emoflow.formats.messages import NOT_SPEECH, SYSTEM, to_conversation

_NAME = r"(?!#+ )[^\s:\[\]*!?][^:\[\]*!?\t]{0,59}?"
_HEADERS = (
    re.compile(rf"(?P<name>{_NAME})(?:\t|\s{{2,8}})(?P<stamp>{names.STAMP})"),
    re.compile(rf"(?:\[|\*\*)(?P<name>{_NAME})(?:\]|\*\*)\s{{1,8}}(?P<stamp>{names.STAMP})"),
    re.compile(rf"(?P<stamp>{names.STAMP}) - (?P<name>{_NAME})(?: \([\w ]{{1,30}}\))?"),
    # This also matches a sentence such as "See you at 10:30", so it is tried last.
    re.compile(rf"(?P<name>{_NAME}),? [\[(]?(?P<stamp>{names.STAMP})[\])]?"),
)
_BARE_TIME = re.compile(names.CLOCK)
_FIRST_LINES = 200


def recognises(document: Document) -> bool:
    return not document.is_json and has_headers(list(islice(document.lines(), _FIRST_LINES)))


def has_headers(lines: Sequence[tuple[int, str]]) -> bool:
    """Whether more turns start with a name-and-time line than with `Name:`."""
    if zoom_chat.has_headers(lines):
        return False
    headers = _headers(lines)
    labels = {
        number: label.name
        for number, line in lines
        if (label := names.speaker_label(line)) and names.is_name(label.name)
    }
    if len(headers) > len(labels):
        return True
    # A message can list many lines such as `BUG-12: login`, but speakers come back.
    returning = sum(count for count in Counter(labels.values()).values() if count > 1)
    above_text = sum(a in headers and b not in labels for (a, _), (b, _) in pairwise(lines))
    return above_text > max(returning, 1) and min(headers) < min(labels)


def read(document: Document) -> Iterator[Conversation]:
    return to_conversation(to_messages(find_turns(list(document.lines()), document), document))


def find_turns(lines: Sequence[tuple[int, str]], document: Document) -> list[Turn]:
    headers = _headers(lines)
    found: list[Turn] = []
    for number, line in lines:
        if header := headers.get(number):
            found.append(Turn(number, header["name"], header["stamp"], []))
        elif _BARE_TIME.fullmatch(line):
            found.append(Turn(number, None, line, []))
        elif is_app_notice(line):
            document.leave_out(SYSTEM, number)
        elif not found:
            document.leave_out(NOT_SPEECH, number)
        else:
            found[-1].lines.append(line)
    for turn in found:
        if turn.speaker == "Unknown Speaker":
            turn.speaker = None
    return found


def _headers(lines: Sequence[tuple[int, str]]) -> dict[int, re.Match[str]]:
    """The header lines by line number, in the first style that matches any line."""
    for style in _HEADERS:
        found = {number: header for number, line in lines if (header := style.fullmatch(line))}
        found = {n: header for n, header in found.items() if _may_be_person(header["name"])}
        if style is _HEADERS[-1]:
            found = {n: header for n, header in found.items() if _is_person(header["name"])}
        if found:
            return found
    return {}


def _may_be_person(name: str) -> bool:
    return not (names.is_heading(name) or re.fullmatch(names.NAMED_DAY, name))


def _is_person(name: str) -> bool:
    # The date in a title, such as `March 3, 2026, 9:00`, is not a name.
    return names.is_name(name) and not re.search(r"\d{4}", name)
