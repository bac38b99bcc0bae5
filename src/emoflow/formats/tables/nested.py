"""Rows that each hold a list of messages, as a ticket holds its comments."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from emoflow.core.conversation import Conversation
from emoflow.core.errors import short_repr
from emoflow.core.fields import expect
from emoflow.formats.document import Document
from emoflow.formats.tables.cells import as_name, as_text
from emoflow.formats.tables.columns import THREADS, Columns, column_key, find_columns, usual_column
from emoflow.formats.tables.entries import Row
from emoflow.formats.tables.rows import read_rows

_LISTS = frozenset(f"{THREADS} turns replies conversations".split())
_REQUESTERS = "requester reporter requestername customer requesterid reporterid".split()


def list_column(rows: Sequence[Row]) -> str | None:
    """The name under which the rows hold their messages, if they do."""
    cells = (cell for _, row in rows for cell in row.items())
    for name, value in cells:
        if (
            isinstance(value, list)
            and value
            and isinstance(value[0], dict)
            and column_key(name) in _LISTS
        ):
            return name
    return None


def read_nested(rows: Sequence[Row], column: str, document: Document) -> Iterator[Conversation]:
    """A row's other fields describe the conversation, so they become its `meta`."""
    held = [
        [expect(item, dict, place) for item in expect(row.get(column) or [], list, place)]
        for place, row in rows
    ]
    id_column = document.options.conversation_column or "conversation_id"
    names = dict.fromkeys(name for messages in held for message in messages for name in message)
    columns = find_columns([id_column, *names] if names else [id_column, "text"], document.options)
    flat: list[Row] = []
    meta = {}
    for number, ((place, row), messages) in enumerate(zip(rows, held, strict=True), 1):
        named = id_column if id_column in row else usual_column("conversation id", row)
        id = as_text(row.get(named or "")) or str(number)
        meta[id] = {n: value for n, value in row.items() if n != column and as_text(value)}
        said = [*_opening(meta[id], messages, columns), *messages]
        flat += [(place, {**message, id_column: id}) for message in said]
        if not said:
            document.leave_out("rows with no text")
    if deeper := list_column(flat):
        document.warn(f"messages nested deeper, under {short_repr(deeper)}, are only kept as meta")
    for found in read_rows(flat, columns, document):
        yield replace(found, meta={**meta[found.id], **found.meta})


def _opening(
    row: Mapping[str, Any], messages: Sequence[Mapping[str, Any]], columns: Columns
) -> Iterator[dict[str, Any]]:
    """The row's own text as the first message, unless it is among the messages too."""
    text = as_text(row.get(usual_column("opening text", row) or ""))
    if not text or any(as_text(message.get(columns.text)) == text for message in messages):
        return
    fields = {column_key(name): value for name, value in row.items()}
    candidates = [*_REQUESTERS, column_key(usual_column("speaker", row))]
    requesters = [name for field in candidates if (name := as_name(fields.get(field)))]
    # Comments name their authors by name or by id, and the requester must be named alike.
    authors = {as_name(message.get(columns.speaker or "")) for message in messages}
    speaker = max(requesters, key=authors.__contains__, default=None)
    cells = {columns.text: text, columns.speaker: speaker}
    cells[columns.time] = row.get(usual_column("time", row) or "")
    yield {name: value for name, value in cells.items() if name}
