"""Zoom's saved chat. Every message starts with a time, so no other line can name a speaker."""

import re
from collections.abc import Sequence

from emoflow.formats.document import Document
from emoflow.formats.meetings.names import STAMP
from emoflow.formats.meetings.turns import Turn
from emoflow.formats.messages import NOT_SPEECH, SYSTEM

_NAME = r"(?P<name>[^\s:][^:\t]{0,99}?)"
_RECIPIENT = r"\s{1,3}(?i:to|an?|à|aan|para)\s{1,3}(?:%s)[^:]{0,80}"
# Words such as "a" are common in names, so other languages are known by their word for everyone
# or by the note that a message is private.
_EVERYONE = r"(?i:everyone|alle|iedereen|todos|tout le monde|tutti)|[^:(]{1,60}\("
_HEADERS = tuple(
    re.compile(rf"(?P<stamp>{STAMP}){layout}\s?:")
    for layout in (
        rf"\s{{1,4}}From\s{{1,3}}{_NAME}(?:\s{{1,3}}[tT]o\s[^:]{{1,80}})?",
        rf"\s{{1,4}}(?:Da|De|Van|Von)\s{{1,3}}{_NAME}{_RECIPIENT % _EVERYONE}",
        rf"\t{_NAME}(?=:(?:\t|$))",  # A cloud recording.
    )
)
_FIRST_LINES = 10
# Newer versions list the reactions below the message, as `Ana, Ben:👍`.
_REACTIONS_BELOW = re.compile(r"[^:]{1,500}:(\S{1,30})")


def has_headers(lines: Sequence[tuple[int, str]]) -> bool:
    """Whether the file starts with a Zoom message, or has more of them than lines above them."""
    headers = [bool(_header(line)) for _, line in lines[:_FIRST_LINES]]
    return any(headers) and headers.count(True) > headers.index(True)


def find_turns(lines: Sequence[tuple[int, str]], document: Document) -> list[Turn]:
    turns: list[Turn] = []
    for number, line in lines:
        if header := _header(line):
            first_line = line[header.end() :].strip()
            turns.append(Turn(number, header["name"], header["stamp"], [first_line]))
        elif not turns:
            document.leave_out(NOT_SPEECH, number)
        elif any(turns[-1].lines[-1:]) and _lists_reactions(line):
            document.leave_out(SYSTEM, number)
        else:
            turns[-1].lines.append(line)
    return turns


def _header(line: str) -> re.Match[str] | None:
    return next(filter(None, (layout.match(line) for layout in _HEADERS)), None)


def _lists_reactions(line: str) -> bool:
    reactions = _REACTIONS_BELOW.fullmatch(line)
    if reactions is None:
        return False
    import emoji

    return emoji.purely_emoji(reactions[1])
