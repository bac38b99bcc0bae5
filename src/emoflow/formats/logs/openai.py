"""Logs in OpenAI's `messages` format: one record for each conversation, or a list of messages."""

from collections.abc import Iterator
from typing import Any

import msgspec

from emoflow.core.conversation import Conversation
from emoflow.core.errors import error_context
from emoflow.core.fields import expect, other_keys, required
from emoflow.formats.document import Document, convert_json
from emoflow.formats.logs.dialogue import log_to_conversation


class _Part(msgspec.Struct):
    text: str | None = None


class _Turn(msgspec.Struct):
    role: str
    name: str | None = None
    content: str | list[str | _Part] | None = None
    refusal: str | None = None

    def text(self) -> str:
        if not isinstance(self.content, list):
            return self.content or self.refusal or ""
        return "\n".join(filter(None, (p if isinstance(p, str) else p.text for p in self.content)))


def recognises(document: Document) -> bool:
    match document.first_object:
        case {"messages": [{"role": _}, *_]}:
            return True
    return is_bare_list(document.first_object)


def is_bare_list(first: dict[str, Any]) -> bool:
    """Whether the file's first object is itself a message, not a record with `messages`."""
    # With any other key, such as a conversation's id, these are the rows of a table.
    return {"role", "content"} <= first.keys() <= {"role", "content", "name"}


def read(document: Document) -> Iterator[Conversation]:
    records = document.json_items()
    if is_bare_list(document.first_object):
        lists = [(line, value) for line, value in document.json_values if isinstance(value, list)]
        lists = lists or [(1, [value for _, value in document.json_values])]
        records = ((f"line {line}", {"messages": turns}) for line, turns in lists)
    for place, record in records:
        with document.skip_bad_record(), error_context(place):
            turns = convert_json(
                required(expect(record, dict, "it"), "messages", list), list[_Turn]
            )
            messages = ((turn.role, turn.name, turn.text()) for turn in turns)
            yield from log_to_conversation(messages, other_keys(record, "messages"), document)
