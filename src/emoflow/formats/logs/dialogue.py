"""Shared by the chatbot logs: turn a list of turns with roles into a conversation."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from emoflow.core.conversation import Conversation
from emoflow.core.fields import optional_name, other_keys
from emoflow.formats.document import Document
from emoflow.formats.messages import EMPTY, Message, role_of, to_conversation

_SYSTEM_AND_TOOL_ROLES = frozenset(
    "system developer tool function function_call function_response observation ipython"
    " tool_call tool_response".split()
)


def log_to_conversation(
    turns: Iterable[tuple[str, str | None, str]], fields: Mapping[str, Any], document: Document
) -> Iterator[Conversation]:
    """Each turn is (role, name, text). `fields` has the record's other keys."""
    messages = []
    for role, name, text in turns:
        if role.strip().lower() in _SYSTEM_AND_TOOL_ROLES:
            document.leave_out("system and tool messages")
        elif text.strip():
            speaker = document.repair(name or role)
            messages.append(Message(speaker, document.repair(text), role=role_of(role)))
        else:
            document.leave_out(EMPTY)
    id = optional_name(fields, "id") or optional_name(fields, "conversation_id")
    return to_conversation(messages, id, other_keys(fields, "id", "tools", "functions", "system"))
