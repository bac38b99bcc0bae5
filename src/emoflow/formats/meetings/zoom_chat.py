"""Zoom's saved chat. Every message starts with a time, and reactions are written as messages."""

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

_QUOTE = r'["“„«「](?P<quote>.{0,300}?)["”“»」]'
_REACTION = re.compile(rf"(?P<before>[^\"“„«「\n]{{0,40}}){_QUOTE}(?P<after>[^\"\n]{{0,40}})", re.S)
_REACTION_WORDS = re.compile(
    r"Reacted to |Removed an? \S+ reaction from |A réagi à |Se ha reaccionado a "
    r"|Heeft gereageerd op "
)
_REPLY_WORDS = "Replying to|Répondre à|Antwoord verzenden naar"
_REPLY = re.compile(rf"(?:{_REPLY_WORDS}) (?:{_QUOTE}:?(?:\n|$)|\".{{1,25}}?\.\.\.\" )", re.S)
_ANY_REPLY = re.compile(rf"[^\"“„«「\n]{{0,30}}{_QUOTE}[^\"\n]{{0,20}}\n", re.S)
# Newer versions list the reactions below the message, as `Ana, Ben:👍`.
_REACTIONS_BELOW = re.compile(r"[^:]{1,500}:(\S{1,30})")
# Zoom cuts a quote after 17 or 20 characters. The start of it is enough to find the message.
_QUOTED_CHARS = 15
_CUT_QUOTE_LENGTHS = range(20, 24)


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
    spoken, earlier = [], set[str]()
    for turn in turns:
        text = "\n".join(filter(None, turn.lines))
        if _is_reaction(text, earlier):
            document.leave_out(SYSTEM, turn.line)
            continue
        text = _without_quoted_message(text, earlier)
        earlier.add(text[:_QUOTED_CHARS])
        spoken.append(Turn(turn.line, turn.speaker, turn.stamp, [text]))
    return spoken


def _header(line: str) -> re.Match[str] | None:
    return next(filter(None, (layout.match(line) for layout in _HEADERS)), None)


def _lists_reactions(line: str) -> bool:
    reactions = _REACTIONS_BELOW.fullmatch(line)
    return reactions is not None and _has_emoji(reactions[1], only=True)


def _is_reaction(text: str, earlier: set[str]) -> bool:
    """Each person's Zoom writes notices in that person's language, so the shape is tested too."""
    found = _REACTION.fullmatch(text)
    if found is None or not _has_emoji(found["before"] + found["after"]):
        return False
    return bool(_REACTION_WORDS.fullmatch(found["before"])) or _is_cut(found["quote"], earlier)


def _without_quoted_message(text: str, earlier: set[str]) -> str:
    if reply := _REPLY.match(text):
        return text[reply.end() :]
    reply = _ANY_REPLY.match(text)
    return text[reply.end() :] if reply and _is_cut(reply["quote"], earlier) else text


def _is_cut(quote: str, earlier: set[str]) -> bool:
    """Whether the quote is the start of an earlier message, cut as Zoom cuts it."""
    has_shape = quote.endswith("...") and len(quote) in _CUT_QUOTE_LENGTHS
    return has_shape and quote[:_QUOTED_CHARS] in earlier


def _has_emoji(text: str, *, only: bool = False) -> bool:
    import emoji

    return emoji.purely_emoji(text) if only else emoji.emoji_count(text) > 0
