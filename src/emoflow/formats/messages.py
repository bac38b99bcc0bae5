"""The messages that readers find in a file, and how they become conversations."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from emoflow.core import limits
from emoflow.core.conversation import Conversation, Utterance, content_id
from emoflow.core.errors import InputError, error_context, short_repr
from emoflow.core.spans import Span
from emoflow.formats.options import EVERYONE_ELSE
from emoflow.formats.times import with_time_zone

CUSTOMER, AGENT = "customer", "agent"
# Reasons for `Document.leave_out` that several readers share.
EMPTY = "messages with no text"
SYSTEM = "system lines"
NOT_SPEECH = "lines that are not speech"

_COLOUR_CODE = re.compile("\x1b\\[[0-9;]*m")
_ROLES = {
    **dict.fromkeys("customer client caller enduser user requester visitor".split(), CUSTOMER),
    **dict.fromkeys("contact consumer human inbound incoming".split(), CUSTOMER),
    **dict.fromkeys("agent admin assistant operator support staff teammate".split(), AGENT),
    **dict.fromkeys("advisor gpt model outbound outgoing".split(), AGENT),
}


@dataclass(slots=True)
class Message:
    speaker: str | None
    text: str
    sent: datetime | None = None
    start_s: float | None = None
    end_s: float | None = None
    role: str | None = None
    emotion: str | None = None
    skip: tuple[Span, ...] = ()
    meta: dict[str, Any] = field(default_factory=dict)
    place: str | None = None
    """Its place in the file, such as "line 7", for error messages."""


def role_of(word: str | None) -> str | None:
    """`customer` or `agent` for the words that mean them; any other role in lower case."""
    if not word or not word.strip():
        return None
    word = unicodedata.normalize("NFKC", word).strip().lower()
    return _ROLES.get("".join(filter(str.isalpha, word)), word)


def speaker_name(written: str | None) -> str | None:
    """Normalise a name's spaces and accents, and remove terminal colour codes. None if blank."""
    return (
        " ".join(unicodedata.normalize("NFC", _COLOUR_CODE.sub("", written or "")).split()) or None
    )


def check_name(name: str | None, kind: str) -> None:
    if name and len(name) > limits.NAME_CHARS:
        raise InputError(
            f"the {kind} {short_repr(name)} is over the limit of {limits.NAME_CHARS:,} characters;"
            " shorten it"
        )


def in_time_order(messages: list[Message]) -> list[Message]:
    """Sort by time, if every message has one. Messages with the same time keep their order."""
    times = [with_time_zone(message.sent) for message in messages if message.sent]
    if len(times) < len(messages):
        return messages
    pairs = list(zip(times, messages, strict=True))
    if times and times[0] > times[-1] and times == sorted(times, reverse=True):
        pairs.reverse()  # The export runs newest first.
    return [message for _, message in sorted(pairs, key=lambda pair: pair[0])]


class SpeakerRoles:
    """The roles for turns that have none: those that the user gave, and a name such as `Agent`."""

    def __init__(self, given: Mapping[str, str]) -> None:
        self._by_name = {CUSTOMER: CUSTOMER, AGENT: AGENT} | {
            (speaker_name(name) or "").casefold(): role_of(role) for name, role in given.items()
        }

    def of(self, speaker: str | None) -> str | None:
        if not speaker:
            return None
        return self._by_name.get(speaker.casefold(), self._by_name.get(EVERYONE_ELSE))


def to_conversation(
    messages: Iterable[Message], id: str | None = None, meta: Mapping[str, Any] | None = None
) -> Iterator[Conversation]:
    """Yield the messages as one conversation. Yields nothing if there are no messages."""
    utterances = []
    for number, message in enumerate(messages, 1):
        with error_context(message.place or f"message {number}"):
            check_name(message.speaker, "speaker's name")
            utterances.append(
                Utterance(
                    id=number,
                    speaker=speaker_name(message.speaker),
                    text=message.text,
                    emotion=message.emotion,
                    role=message.role,
                    start_s=message.start_s,
                    end_s=message.end_s,
                    sent_at=message.sent.isoformat() if message.sent else None,
                    skip=message.skip,
                    meta=message.meta,
                )
            )
    if utterances:
        id = id or content_id(utterances)
        yield Conversation(id=id, utterances=tuple(utterances), meta=meta or {})


def split_at_silences(
    messages: Sequence[Message],
    gap: timedelta | None,
    chat: str | None = None,
    meta: Mapping[str, Any] | None = None,
) -> Iterator[Conversation]:
    """Split a chat into conversations at each silence longer than `gap`.

    A part's id is the time of its first message, so the id stays the same in a later, longer
    export.
    """
    for name in (chat, *(meta or {}).values()):
        check_name(str(name), "chat's name")
    for part in parts_between_silences(messages, gap):
        start_time = next((message.sent.isoformat() for message in part if message.sent), None)
        yield from to_conversation(part, "/".join(filter(None, (chat, start_time))), meta)


def parts_between_silences(
    messages: Sequence[Message], gap: timedelta | None
) -> list[list[Message]]:
    parts: list[list[Message]] = [[]]
    latest = None
    for message in messages:
        if message.sent:
            now = with_time_zone(message.sent)
            if latest and gap is not None and now - latest > gap:
                parts.append([])
            latest = max(latest or now, now)
        parts[-1].append(message)
    return parts
