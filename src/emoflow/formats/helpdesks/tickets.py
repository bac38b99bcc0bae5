"""Shared by the helpdesks: turn a ticket's messages into a conversation."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from emoflow.core import limits
from emoflow.core.conversation import Conversation
from emoflow.formats.document import Document
from emoflow.formats.html_text import html_to_text
from emoflow.formats.messages import EMPTY, Message, in_time_order, to_conversation
from emoflow.formats.tables.clutter import find_clutter

# The customer never sees a note, so it cannot be the cause of what the customer feels.
PRIVATE_NOTES = "private notes"


def ticket_to_conversation(
    messages: Iterable[Message], id: str | None, meta: Mapping[str, Any], document: Document
) -> Iterator[Conversation]:
    kept = []
    roles_by_name = defaultdict(set)
    for message in messages:
        limits.check_limit(len(message.text), limits.UTTERANCE_CHARS, "characters in one message")
        is_only_markup = message.text.startswith("<") and not html_to_text(message.text)
        if message.text and not is_only_markup:
            message.skip = find_clutter(message.text, message.speaker or "")
            roles_by_name[message.speaker].add(message.role)
            kept.append(message)
        else:
            document.leave_out(EMPTY)
    for message in kept:
        # A customer and an agent can have the same name, and must not become one speaker.
        if message.speaker and len(roles_by_name[message.speaker] - {None}) > 1:
            message.speaker = f"{message.speaker} ({message.role})"
    return to_conversation(in_time_order(kept), id, meta)
