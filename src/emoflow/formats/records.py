"""emoflow's own records: one JSON object on each line."""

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

# JSON allows these in a string, but terminals treat them as commands and some programs as line
# breaks.
_ESCAPES = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)}


def recognises(document: Document) -> bool:
    return "utterances" in document.first_object


def read(document: Document) -> Iterator[Conversation]:
    for place, record in document.json_items():
        with document.skip_bad_record(), error_context(place):
            labels = document.options.labels
            yield from_record(_relabelled(record, labels) if labels else record)


def load(path: Path) -> list[Conversation]:
    """Read records exactly as they are, with no source or role added, to write them back later."""
    document = open_document(path)
    with error_context(str(path)):
        if not path.is_file() or not recognises(document):
            raise InputError("it is not a file of records; write one with `analyze -o FILE.jsonl`")
        return list(read(document))


def _relabelled(record: dict[str, Any], labels: Mapping[str, str]) -> dict[str, Any]:
    """Apply the user's label map. A triplet whose label maps to neutral is dropped.

    Invalid values are left as they are, for `from_record` to report.
    """
    known = {name.strip().casefold(): label for name, label in labels.items()}
    changed = dict(record)
    for key in ("utterances", "triplets"):
        if isinstance(record.get(key), list):
            changed[key] = []
            for item in record[key]:
                given = item.get("emotion") if isinstance(item, dict) else None
                label = None if given is None else known.get(str(given).strip().casefold())
                if key == "triplets" and label == NEUTRAL:
                    continue
                changed[key].append(item | {"emotion": label} if label else item)
    return changed


def write(conversations: Iterable[Conversation], out: TextIO) -> None:
    for conversation in conversations:
        out.write(line(conversation))


def line(conversation: Conversation) -> str:
    """The conversation's record as one line of JSON, with its line ending."""
    return json.dumps(to_record(conversation), ensure_ascii=False).translate(_ESCAPES) + "\n"
