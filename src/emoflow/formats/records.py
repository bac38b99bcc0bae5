"""emoflow's own records, one JSON object a line."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TextIO

from emoflow.core.conversation import Conversation
from emoflow.core.emotions import NEUTRAL
from emoflow.core.errors import InputError, error_context
from emoflow.core.record import from_record, to_record
from emoflow.formats.document import Document
from emoflow.formats.files import open_document

# Legal inside a JSON string, but a terminal would obey them or a reader break the line there.
_ESCAPES = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)}


def recognises(document: Document) -> bool:
    return "utterances" in document.first_object


def read(document: Document) -> Iterator[Conversation]:
    for place, record in document.objects():
        with document.skip_bad_record(), error_context(place):
            labels = document.options.labels
            yield from_record(_relabelled(record, labels) if labels else record)


def load(path: Path) -> list[Conversation]:
    """The records of a file that is to be written again, with nothing filled in."""
    document = open_document(path)
    with error_context(str(path)):
        if not path.is_file() or not recognises(document):
            raise InputError("it is not a file of records; write one with `analyze -o FILE.jsonl`")
        return list(read(document))


def _relabelled(record: dict[str, Any], labels: Mapping[str, str]) -> dict[str, Any]:
    """A triplet whose label stands for neutral is dropped. Faults are left to `from_record`."""
    known = {name.strip().casefold(): label for name, label in labels.items()}
    changed = dict(record)
    for key in ("utterances", "triplets"):
        if isinstance(record.get(key), list):
            changed[key] = []
            for item in record[key]:
                given = item.get("emotion") if isinstance(item, dict) else None
                label = None if given is None else known.get(str(given).strip().casefold())
                if (key, label) != ("triplets", NEUTRAL):
                    changed[key].append(item | {"emotion": label} if label else item)
    return changed


def write(conversations: Iterable[Conversation], out: TextIO) -> None:
    for conversation in conversations:
        out.write(line(conversation))


def line(conversation: Conversation) -> str:
    return json.dumps(to_record(conversation), ensure_ascii=False).translate(_ESCAPES) + "\n"
