"""A Discord channel, as DiscordChatExporter writes it in JSON."""

from collections.abc import Iterator

import msgspec

from emoflow.core.conversation import Conversation
from emoflow.formats.document import Document
from emoflow.formats.messages import EMPTY, SYSTEM, Message, split_at_silences

# The message types that people write, by name and by their number in Discord's API.
_USER_MESSAGE_TYPES = ("default", "reply", "0", "19", "20")


class _Named(msgspec.Struct):
    name: str | None = None
    nickname: str | None = None


class _Message(msgspec.Struct):
    author: _Named
    type: str | int = "default"
    timestamp: str | None = None
    content: str | None = None


class _Export(msgspec.Struct):
    messages: list[_Message]
    channel: _Named | None = None


def recognises(document: Document) -> bool:
    return {"guild", "channel", "messages"} <= document.first_object.keys()


def read(document: Document) -> Iterator[Conversation]:
    for export in document.json_items_as(_Export):
        messages = []
        for message in export.messages:
            if str(message.type).strip().lower() not in _USER_MESSAGE_TYPES:
                document.leave_out(SYSTEM)
            elif message.content and message.content.strip():
                speaker = message.author.nickname or message.author.name
                messages.append(
                    Message(speaker, message.content, document.parse_timestamp(message.timestamp))
                )
            else:
                document.leave_out(EMPTY)
        meta = {"channel": export.channel.name} if export.channel else {}
        yield from split_at_silences(messages, document.options.gap, meta=meta)
