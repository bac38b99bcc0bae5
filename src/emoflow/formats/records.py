"""emoflow's own records, one JSON object a line."""

import json
from collections.abc import Iterable, Iterator
from typing import TextIO

from emoflow.core.conversation import Conversation
from emoflow.core.errors import at
from emoflow.core.record import from_record, to_record
from emoflow.formats.document import Document

# Legal inside a JSON string, but a terminal would obey them or a reader break the line there.
_ESCAPES = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)}


def recognises(document: Document) -> bool:
    return "utterances" in document.first_object


def read(document: Document) -> Iterator[Conversation]:
    for place, record in document.objects():
        with at(place):
            yield from_record(record)


def write(conversations: Iterable[Conversation], out: TextIO) -> None:
    for conversation in conversations:
        line = json.dumps(to_record(conversation), ensure_ascii=False)
        out.write(line.translate(_ESCAPES) + "\n")
