"""The conversations.json of ChatGPT's data export. Each chat is a tree of messages."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from emoflow.core.conversation import Conversation
from emoflow.core.errors import error_context
from emoflow.formats.document import Document, convert_json
from emoflow.formats.logs.branches import current_branch
from emoflow.formats.messages import EMPTY, Message, role_of, to_conversation
from emoflow.formats.responses import first_records, unwrap

_WRAPPERS = ("conversations", "items", "data")
_SPOKEN_TYPES = ("text", "multimodal_text")
# The app draws these as links and cards. An entity is shown as its name, the second of its values.
_ENTITY = re.compile('\ue200entity\ue202\\["[^"\ue200]*", ?"([^"\ue200]*)"[^\ue200\ue201]*\ue201')
_CITATION = re.compile(" ?\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue206]|【[\\d:]+†[^【】]*】")


class _Author(msgspec.Struct):
    role: str


class _Part(msgspec.Struct):
    """A picture or a sound, which has no text, or the transcript of something that was spoken."""

    text: str | None = None


class _Content(msgspec.Struct):
    content_type: str = "text"
    parts: list[str | _Part | None] | None = None


class _Message(msgspec.Struct):
    author: _Author
    content: _Content | None = None
    create_time: float | str | None = None
    recipient: str | None = None
    metadata: dict[str, Any] | None = None

    def is_shown(self) -> bool:
        """False for instructions, the model's reasoning, and messages to and from tools."""
        return (
            self.author.role in ("user", "assistant")
            and self.recipient in (None, "all")
            and (self.content is None or self.content.content_type in _SPOKEN_TYPES)
            and not (self.metadata or {}).get("is_visually_hidden_from_conversation")
        )

    def text(self) -> str:
        parts = self.content.parts or [] if self.content else []
        text = "\n".join(filter(None, (p.text if isinstance(p, _Part) else p for p in parts)))
        return _CITATION.sub("", _ENTITY.sub(r"\1", text))


class _Node(msgspec.Struct):
    parent: str | None = None
    message: _Message | None = None

    def creation_time(self) -> float:
        time = self.message and self.message.create_time
        return time if isinstance(time, float) else 0


class _Chat(msgspec.Struct):
    mapping: dict[str, _Node] | None
    current_node: str | None = None
    conversation_id: str | None = None
    id: str | None = None
    title: str | None = None


def recognises(document: Document) -> bool:
    return any(
        isinstance(node, dict) and "message" in node
        for record in first_records(document, _WRAPPERS)
        if isinstance(record.get("mapping"), dict)
        for node in record["mapping"].values()
    )


def read(document: Document) -> Iterator[Conversation]:
    for place, value in unwrap(document, _WRAPPERS):
        with document.skip_bad_record(), error_context(place):
            # The keys of `mapping` are ids, so they must keep their spelling.
            yield from _read_chat(convert_json(value, _Chat), document)


def _read_chat(chat: _Chat, document: Document) -> Iterator[Conversation]:
    nodes = chat.mapping or {}
    oldest_first = sorted(nodes, key=lambda id: nodes[id].creation_time())
    parents = {id: nodes[id].parent for id in oldest_first}
    messages = []
    for id in current_branch(parents, chat.current_node, document):
        message = nodes[id].message
        if message is None:
            continue
        if not message.is_shown():
            document.leave_out("system and tool messages")
        elif text := document.repair(message.text()).strip():
            sent = document.parse_timestamp(message.create_time)
            messages.append(
                Message(message.author.role, text, sent, role=role_of(message.author.role))
            )
        else:
            document.leave_out(EMPTY)
    meta = {"title": chat.title} if chat.title else {}
    return to_conversation(messages, chat.conversation_id or chat.id, meta)
