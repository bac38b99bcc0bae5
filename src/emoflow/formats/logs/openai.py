"""Logs of messages with a `role` and a `content` or `parts`, as OpenAI's and other APIs have them.

A file has one record for each conversation, or is itself a list of messages.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from emoflow.core.conversation import Conversation
from emoflow.core.errors import error_context
from emoflow.core.fields import expect, other_keys, required
from emoflow.formats.document import Document, convert_json
from emoflow.formats.logs.dialogue import log_to_conversation
from emoflow.formats.parts import text_of_parts

# OpenTelemetry keeps the answer apart from the messages before it.
_INPUT_KEY, _ANSWER_KEY = "gen_ai.input.messages", "gen_ai.output.messages"
_MESSAGE_KEYS = ("messages", "contents", "history", _INPUT_KEY)
_KEYS_OF_A_MESSAGE = frozenset({"role", "content", "name"})
_KEYS_BESIDE_PARTS = frozenset({"parts", "id", "metadata", "createdAt", "finish_reason"})


class _Content(msgspec.Struct):
    parts: list[Any]


class _Turn(msgspec.Struct):
    role: str
    name: str | None = None
    content: str | list[Any] | _Content | None = None
    parts: list[Any] | None = None
    refusal: str | None = None

    def text(self) -> str:
        content = self.content.parts if isinstance(self.content, _Content) else self.content
        if isinstance(content, list):
            content = text_of_parts(content)
        return content or text_of_parts(self.parts or ()) or self.refusal or ""


def recognises(document: Document) -> bool:
    first = document.first_object
    return bool(_message_key(_with_span_messages(first))) or is_bare_list(first)


def is_bare_list(first: dict[str, Any]) -> bool:
    """Whether the file's first object is itself a message, not a record with `messages`."""
    # With any other key, such as a conversation's id, these are the rows of a table.
    if "parts" in first:
        return "role" in first and first.keys() <= _KEYS_OF_A_MESSAGE | _KEYS_BESIDE_PARTS
    return {"role", "content"} <= first.keys() <= _KEYS_OF_A_MESSAGE


def read(document: Document) -> Iterator[Conversation]:
    records = document.json_items()
    if is_bare_list(document.first_object):
        lists = [(line, value) for line, value in document.json_values if isinstance(value, list)]
        lists = lists or [(1, [value for _, value in document.json_values])]
        records = ((f"line {line}", {"messages": turns}) for line, turns in lists)
    for place, record in records:
        with document.skip_bad_record(), error_context(place):
            record = _with_span_messages(expect(record, dict, "it"))
            key = _message_key(record) or "messages"
            answer = expect(record.get(_ANSWER_KEY, []), list, f'"{_ANSWER_KEY}"')
            turns = convert_json(required(record, key, list) + answer, list[_Turn])
            messages = ((turn.role, turn.name, turn.text()) for turn in turns)
            yield from log_to_conversation(messages, other_keys(record, key, _ANSWER_KEY), document)


def _with_span_messages(record: dict[str, Any]) -> dict[str, Any]:
    """An OpenTelemetry span has its messages among its attributes, often as a string of JSON."""
    attributes = record.get("attributes")
    if isinstance(attributes, dict) and _INPUT_KEY in attributes:
        record = other_keys(record, "attributes") | attributes
    for key in (_INPUT_KEY, _ANSWER_KEY):
        if isinstance(text := record.get(key), str):
            with suppress(ValueError, RecursionError):  # The caller reports that it is no list.
                record = record | {key: json.loads(text)}
    return record


def _message_key(record: dict[str, Any]) -> str | None:
    for key in _MESSAGE_KEYS:
        match key, record.get(key):
            case ("messages", [{"role": _}, *_]) | (_, [{"role": _, "parts": _}, *_]):
                return key
    return None
