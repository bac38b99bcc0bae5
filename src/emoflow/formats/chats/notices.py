"""Reactions, placeholders and the quoted starts of replies, which apps write as if they were typed.

Their wording is the same in a transcript and in a table, so they are left out of both.
"""

import re
from collections.abc import Sequence

from emoflow.formats.document import Document
from emoflow.formats.messages import SYSTEM, Message

_PLACEHOLDER = re.compile(
    r"<Media omitted>|\u200e?(?:image|video|audio|sticker|GIF) omitted"
    r"|\u200e?(?:This message was deleted|You deleted this message)\.?"
    r"|(?:Liked|Loved|Disliked|Laughed at|Emphasi[sz]ed|Questioned) an (?:image|attachment)"
)
_QUOTE = r'["“„«「](?P<quote>.{0,300}?)["”“»」]'
_REACTION = re.compile(rf"(?P<before>[^\"“„«「\n]{{0,40}}){_QUOTE}(?P<after>[^\"\n]{{0,40}})", re.S)
_ZOOM_REACTION = re.compile(
    r"Reacted to |Removed an? \S+ reaction from |A réagi à |Se ha reaccionado a "
    r"|Heeft gereageerd op "
)
# An iPhone sends these as text messages.
_PHONE_REACTION = re.compile(
    r"(?:Liked|Loved|Disliked|Laughed at|Emphasi[sz]ed|Questioned|Reacted \S+ to"
    r"|Removed (?:an? [\w ]{1,20}|\S+) from) "
)
_REPLY_WORDS = "Replying to|Répondre à|Antwoord verzenden naar"
_REPLY = re.compile(rf"(?:{_REPLY_WORDS}) (?:{_QUOTE}:?(?:\n|$)|\".{{1,25}}?\.\.\.\" )", re.S)
_ANY_REPLY = re.compile(rf"[^\"“„«「\n]{{0,30}}{_QUOTE}[^\"\n]{{0,20}}\n", re.S)
# Zoom cuts a quote after 17 or 20 characters. The start of it is enough to find the message.
_QUOTED_CHARS = 15
_CUT_QUOTE_LENGTHS = range(20, 24)


def without_notices(messages: Sequence[Message], document: Document) -> list[Message]:
    """The messages that people typed. A reply loses its quote of the earlier message."""
    typed, starts = [], {message.text[:_QUOTED_CHARS] for message in messages}
    for message in messages:
        text = _without_quoted_message(message.text, starts)
        if not text or _PLACEHOLDER.fullmatch(text) or _is_reaction(text, starts):
            document.leave_out(SYSTEM)
        else:
            message.text = text
            starts.add(text[:_QUOTED_CHARS])
            typed.append(message)
    return typed


def _is_reaction(text: str, starts: set[str]) -> bool:
    """Each person's Zoom writes notices in that person's language, so the shape is tested too."""
    found = _REACTION.fullmatch(text)
    if found is None:
        return False
    # A person could type `Loved "Dune"`, so the quote must be one of the messages.
    ends_with_message = not found["after"] and found["quote"][:_QUOTED_CHARS] in starts
    if ends_with_message and _PHONE_REACTION.fullmatch(found["before"]):
        return True
    is_from_zoom = _ZOOM_REACTION.fullmatch(found["before"]) or _is_cut(found["quote"], starts)
    return bool(is_from_zoom) and _has_emoji(found["before"] + found["after"])


def _without_quoted_message(text: str, starts: set[str]) -> str:
    if reply := _REPLY.match(text):
        return text[reply.end() :].strip()
    reply = _ANY_REPLY.match(text)
    return text[reply.end() :].strip() if reply and _is_cut(reply["quote"], starts) else text


def _is_cut(quote: str, starts: set[str]) -> bool:
    """Whether the quote is the start of another message, cut as Zoom cuts it."""
    has_shape = quote.endswith("...") and len(quote) in _CUT_QUOTE_LENGTHS
    return has_shape and quote[:_QUOTED_CHARS] in starts


def _has_emoji(text: str) -> bool:
    import emoji

    return emoji.emoji_count(text) > 0
