"""ShareGPT: `conversations`, a list of `from` and `value`."""

from collections.abc import Iterator

import msgspec

from emoflow.core.conversation import Conversation
from emoflow.core.errors import error_context
from emoflow.core.fields import expect, other_keys, required
from emoflow.formats.document import Document, typed
from emoflow.formats.logs.dialogue import dialogue


class _Turn(msgspec.Struct):
    role: str = msgspec.field(name="from")
    value: str | None = None


def recognises(document: Document) -> bool:
    match document.first_object:
        case {"conversations": [{"from": _}, *_]}:
            return True
    return False


def read(document: Document) -> Iterator[Conversation]:
    for place, record in document.objects():
        with document.skip_bad_record(), error_context(place):
            turns = typed(required(expect(record, dict, "it"), "conversations", list), list[_Turn])
            said = ((turn.role, None, turn.value or "") for turn in turns)
            yield from dialogue(said, other_keys(record, "conversations"), document)
