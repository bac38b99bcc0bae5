"""A ConvoKit corpus, read from its utterances.jsonl."""

from collections.abc import Iterator

from emoflow.core.conversation import Conversation
from emoflow.core.errors import error_context
from emoflow.core.fields import expect, optional, other_keys
from emoflow.formats.document import Document
from emoflow.formats.tables.json_rows import read_objects

SIDE_FILES = frozenset(
    f"{name}.json" for name in "speakers users conversations corpus index".split()
)

_DELETED = ("[deleted]", "[removed]")
# The names that older corpora use.
_RENAMED = {"root": "conversation_id", "user": "speaker"}


def recognises(document: Document) -> bool:
    keys = {_RENAMED.get(key, key) for key in document.first_object}
    has_replies = bool(keys & {"reply-to", "reply_to"})
    return has_replies and {"id", "conversation_id", "speaker", "text"} <= keys


def read(document: Document) -> Iterator[Conversation]:
    rows = []
    for place, value in document.json_items():
        with error_context(place):
            fields = other_keys(expect(value, dict, "it"), "meta", "vectors")
            row = {_RENAMED.get(key, key): field for key, field in fields.items()}
            row |= other_keys(optional(value, "meta", dict) or {}, *row)
        if row.get("text") in _DELETED:
            document.leave_out("deleted posts")
        else:
            if row.get("speaker") in _DELETED:
                row["speaker"] = None
            rows.append((place, row))
    return read_objects(rows, document)
