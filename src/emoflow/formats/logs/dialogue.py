"""What chatbot logs share: a list of turns by role, of which only some are speech."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from emoflow.core.conversation import Conversation
from emoflow.core.fields import optional_name, other_keys
from emoflow.formats.document import Document
from emoflow.formats.messages import EMPTY, Message, role_of, to_conversation

_MACHINERY = frozenset(
    "system developer tool function function_call function_response observation ipython"
    " tool_call tool_response".split()
)


def dialogue(
    turns: Iterable[tuple[str, str | None, str]], fields: Mapping[str, Any], document: Document
) -> Iterator[Conversation]:
    """From each turn's (role, name, text), and the other `fields` of its record."""
    messages = []
    for role, name, text in turns:
        if role.strip().lower() in _MACHINERY:
            document.leave_out("system and tool messages")
        elif text.strip():
            messages.append(Message(name or role, text, role=role_of(role)))
        else:
            document.leave_out(EMPTY)
    id = optional_name(fields, "id") or optional_name(fields, "conversation_id")
    return to_conversation(messages, id, other_keys(fields, "id", "tools", "functions", "system"))
