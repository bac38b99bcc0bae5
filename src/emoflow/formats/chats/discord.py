"""A Discord channel, as DiscordChatExporter writes it in JSON."""

from collections.abc import Iterator

import msgspec

from emoflow.core.conversation import Conversation
from emoflow.formats.chats.discord_notices import is_notice_type
from emoflow.formats.document import Document
from emoflow.formats.messages import EMPTY, SYSTEM, Message, split_at_silences


class _Named(msgspec.Struct):
    name: str | None = None
    nickname: str | None = None


class _Embed(msgspec.Struct):
    title: str | None = None
    description: str | None = None


class _Message(msgspec.Struct):
    author: _Named
    type: str | int = "default"
    timestamp: str | None = None
    content: str | None = None
    embeds: list[_Embed] | None = None

    def text(self) -> str:
        """Bots write in embeds. Next to a message's own text, an embed is a link's preview."""
        if self.content and self.content.strip():
            return self.content
        lines = (line for embed in self.embeds or () for line in (embed.title, embed.description))
        return "\n".join(filter(None, lines)).strip()


class _Export(msgspec.Struct):
    messages: list[_Message]
    channel: _Named | None = None


def recognises(document: Document) -> bool:
    return {"guild", "channel", "messages"} <= document.first_object.keys()


def read(document: Document) -> Iterator[Conversation]:
    for export in document.json_items_as(_Export):
        messages = []
        for message in export.messages:
            if is_notice_type(message.type):
                document.leave_out(SYSTEM)
            elif text := message.text():
                speaker = message.author.nickname or message.author.name
                messages.append(Message(speaker, text, document.parse_timestamp(message.timestamp)))
            else:
                document.leave_out(EMPTY)
        meta = {"channel": export.channel.name} if export.channel else {}
        yield from split_at_silences(messages, document.options.gap, meta=meta)
