"""ShareGPT logs: each record has `conversations`, a list of turns with `from` and `value`."""

from collections.abc import Iterator

import msgspec

from emoflow.core.conversation import Conversation
from emoflow.core.errors import error_context
from emoflow.core.fields import expect, other_keys, required
from emoflow.formats.document import Document, convert_json
from emoflow.formats.logs.dialogue import log_to_conversation


class _Turn(msgspec.Struct):
    role: str = msgspec.field(name="from")
    value: str | None = None


def recognises(document: Document) -> bool:
    match document.first_object:
        case {"conversations": [{"from": _}, *_]}:
            return True
    return False


def read(document: Document) -> Iterator[Conversation]:
    for place, record in document.json_items():
        with document.skip_bad_record(), error_context(place):
            turns = convert_json(
                required(expect(record, dict, "it"), "conversations", list), list[_Turn]
            )
            messages = ((turn.role, None, turn.value or "") for turn in turns)
            yield from log_to_conversation(messages, other_keys(record, "conversations"), document)
