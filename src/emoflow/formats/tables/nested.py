"""Rows that each hold a list of messages, as a ticket holds its comments."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from emoflow.core.conversation import Conversation
from emoflow.core.errors import short_list, short_repr
from emoflow.core.fields import expect
from emoflow.formats.document import Document
from emoflow.formats.tables.cells import as_name, as_text
from emoflow.formats.tables.columns import (
    REQUESTER_COLUMNS,
    THREAD_COLUMNS,
    Columns,
    column_key,
    find_columns,
    known_column,
)
from emoflow.formats.tables.entries import Row
from emoflow.formats.tables.rows import read_rows

_MESSAGE_LIST_NAMES = frozenset(f"{THREAD_COLUMNS} turns replies conversations".split())


def list_column(rows: Sequence[Row]) -> str | None:
    """The column in which the rows hold a list of messages. None if there is none."""
    cells = (cell for _, row in rows for cell in row.items())
    for name, value in cells:
        if (
            isinstance(value, list)
            and value
            and isinstance(value[0], dict)
            and column_key(name) in _MESSAGE_LIST_NAMES
        ):
            return name
    return None


def read_nested(rows: Sequence[Row], column: str, document: Document) -> Iterator[Conversation]:
    """A row's other fields describe the conversation, so they become its `meta`."""
    message_lists = [
        [expect(item, dict, place) for item in expect(row.get(column) or [], list, place)]
        for place, row in rows
    ]
    id_column = document.options.conversation_column or "conversation_id"
    names = dict.fromkeys(
        name for messages in message_lists for message in messages for name in message
    )
    all_names = [id_column, *names] if names else [id_column, "text"]
    columns = find_columns(all_names, document.options)
    flat_rows: list[Row] = []
    meta = []
    for index, ((place, row), messages) in enumerate(zip(rows, message_lists, strict=True)):
        row = document.repair({name: value for name, value in row.items() if name != column})
        meta.append({name: value for name, value in row.items() if as_text(value)})
        all_messages = [*_opening_message(row, document.repair(messages), columns), *messages]
        # Rows are grouped by their index, because two of them can have the same id.
        flat_rows += [(place, {**message, id_column: index}) for message in all_messages]
        if not all_messages:
            document.leave_out("rows with no text")
    if deeper := list_column(flat_rows):
        document.warn(f"messages nested deeper, under {short_repr(deeper)}, are kept only as meta")
    ids = _unique_ids([row for _, row in rows], id_column, document)
    for conversation in read_rows(flat_rows, all_names, document):
        index = int(conversation.id)
        yield replace(conversation, id=ids[index], meta={**meta[index], **conversation.meta})


def _unique_ids(rows: Sequence[Mapping[str, Any]], id_column: str, document: Document) -> list[str]:
    """Each row's own id, or else its number. An id that is already taken gets a suffix."""
    own_ids = []
    for row in rows:
        column = id_column if id_column in row else known_column("conversation id", row)
        own_ids.append(as_text(row.get(column or "")))
    uses = Counter(own_ids)
    if repeated := [short_repr(id) for id, count in uses.items() if id and count > 1]:
        document.warn(f"conversations that share an id are kept apart: {short_list(repeated)}")
    first_numbers = {id: number for number, id in reversed(list(enumerate(own_ids, 1)))}
    ids = []
    for number, own_id in enumerate(own_ids, 1):
        id = own_id or str(number)
        while first_numbers.setdefault(id, number) != number:
            id = f"{id}-{number}"
        ids.append(id)
    return ids


def _opening_message(
    row: Mapping[str, Any], messages: Sequence[Mapping[str, Any]], columns: Columns
) -> Iterator[dict[str, Any]]:
    """Yield the row's own text as a first message, unless one of its messages has that text."""
    text = as_text(row.get(known_column("opening text", row) or ""))
    if not text or any(as_text(message.get(columns.text)) == text for message in messages):
        return
    fields = {column_key(name): value for name, value in row.items()}
    candidates = [*REQUESTER_COLUMNS, column_key(known_column("speaker", row))]
    requesters = [name for field in candidates if (name := as_name(fields.get(field)))]
    # Comments give their author by name or by id. Prefer the form of the requester that they use.
    authors = {as_name(message.get(columns.speaker or "")) for message in messages}
    speaker = max(requesters, key=authors.__contains__, default=None)
    cells = {columns.text: text, columns.speaker: speaker}
    cells[columns.time] = row.get(known_column("time", row) or "")
    yield {name: value for name, value in cells.items() if name}
