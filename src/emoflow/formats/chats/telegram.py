"""Telegram Desktop's JSON export, of one chat or of a whole account."""

from collections.abc import Iterator

import msgspec

from emoflow.core.conversation import Conversation
from emoflow.formats.document import Document
from emoflow.formats.messages import EMPTY, SYSTEM, Message, split_at_silences


class _Entity(msgspec.Struct):
    text: str = ""


class _Poll(msgspec.Struct):
    question: str = ""


class _Message(msgspec.Struct):
    type: str = "message"
    date: str | None = None
    date_unixtime: str | int | None = None
    sender: str | None = msgspec.field(name="from", default=None)
    from_id: str | int | None = None
    text: str | list[str | _Entity] | None = None
    poll: _Poll | None = None


class _Chats(msgspec.Struct):
    chats: "list[_Chat]" = msgspec.field(name="list", default_factory=list)


class _Chat(msgspec.Struct):
    """A chat, or the account that lists its chats."""

    id: int | str | None = None
    name: str | None = None
    messages: list[_Message] = []
    chats: _Chats = msgspec.field(default_factory=_Chats)
    left_chats: _Chats = msgspec.field(default_factory=_Chats)


def recognises(document: Document) -> bool:
    match document.first_object:
        case {"chats": {"list": list()}} | {
            "messages": [{"type": "message" | "service", "text": _}, *_]
        }:
            return True
    return False


def read(document: Document) -> Iterator[Conversation]:
    for export in document.json_items_as(_Chat):
        for position, chat in enumerate([export, *export.chats.chats, *export.left_chats.chats]):
            messages = list(_messages(chat, document))
            meta = {"chat": chat.name} if chat.name else {}
            yield from split_at_silences(
                messages, document.options.gap, str(chat.id or position), meta
            )


def _messages(chat: _Chat, document: Document) -> Iterator[Message]:
    for message in chat.messages:
        parts = message.text if isinstance(message.text, list) else [message.text or ""]
        text = "".join(part if isinstance(part, str) else part.text for part in parts)
        if message.poll:
            text = text or message.poll.question
        if message.type.strip().lower() != "message":
            document.leave_out(SYSTEM)
        elif not text.strip():
            document.leave_out(EMPTY)
        else:
            # A deleted account has an id but no name.
            speaker = message.sender or str(message.from_id or "")
            yield Message(
                speaker, text, document.parse_timestamp(message.date_unixtime or message.date)
            )
