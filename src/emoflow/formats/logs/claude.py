"""The conversations.json of Claude's data export."""

import re
from collections.abc import Iterator

from emoflow.core.conversation import Conversation
from emoflow.formats.document import Document
from emoflow.formats.logs.branches import current_branch
from emoflow.formats.messages import EMPTY, Message, role_of, to_conversation
from emoflow.formats.responses import Record, first_records, read_each

_WRAPPERS = ("conversations", "data")
_HIDDEN_BLOCKS = ("thinking", "tool_use", "tool_result")
# What the export writes in place of a tool call, and the tags of its older artifacts and thoughts.
_NOT_SPEECH = re.compile(
    r"```\nThis block is not supported on your current device yet\.\n```\n*"
    r"|<(antThinking|antArtifact)\b.*?(?:</\1>\n*|\Z)",
    re.DOTALL,
)


class _Block(Record):
    type: str = "text"
    text: str = ""


class _Message(Record):
    sender: str
    uuid: str = ""
    parent_message_uuid: str | None = None
    created_at: str | float | None = None
    text: str = ""
    content: list[_Block] | str = ""

    def spoken_text(self) -> str:
        # Where there are blocks, `text` can also hold the model's reasoning.
        if self.content and isinstance(self.content, list):
            text = "\n".join(
                b.text for b in self.content if b.text and b.type not in _HIDDEN_BLOCKS
            )
        else:
            text = self.text or str(self.content or "")
        return (_NOT_SPEECH.sub("", text) if self.sender == "assistant" else text).strip()


class _Chat(Record):
    chat_messages: list[_Message] = []
    current_leaf_message_uuid: str | None = None
    uuid: str | None = None
    name: str = ""


def recognises(document: Document) -> bool:
    for record in first_records(document, _WRAPPERS):
        match record:
            case {"chatmessages": [{"sender": "human" | "assistant"}, *_]}:
                return True
            case {"chatmessages": [], "uuid": _}:
                return True
    return False


def read(document: Document) -> Iterator[Conversation]:
    return read_each(document, _Chat, _read_chat, _WRAPPERS)


def _read_chat(chat: _Chat, document: Document) -> Iterator[Conversation]:
    messages = []
    for message in _shown_messages(chat, document):
        if text := message.spoken_text():
            sent = document.parse_timestamp(message.created_at)
            messages.append(Message(message.sender, text, sent, role=role_of(message.sender)))
        else:
            document.leave_out(EMPTY)
    return to_conversation(messages, chat.uuid, {"title": chat.name} if chat.name else {})


def _shown_messages(chat: _Chat, document: Document) -> list[_Message]:
    """Older exports do not link their messages, so all of those are read."""
    by_id = {message.uuid: message for message in chat.chat_messages}
    parents = {id: message.parent_message_uuid for id, message in by_id.items()}
    has_links = any(parent in by_id for parent in parents.values())
    if not has_links or not all(message.parent_message_uuid for message in chat.chat_messages[1:]):
        return chat.chat_messages
    return [by_id[id] for id in current_branch(parents, chat.current_leaf_message_uuid, document)]
