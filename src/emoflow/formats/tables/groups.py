"""Decide which rows of a table belong to the same conversation."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from emoflow.core.errors import InputError, short_list, short_repr
from emoflow.formats.document import Document
from emoflow.formats.messages import check_name
from emoflow.formats.tables.columns import WHOLE_TEXT_COLUMNS, Columns, column_key
from emoflow.formats.tables.entries import Entry, Row, to_entry
from emoflow.formats.tables.id_columns import find_id_columns
from emoflow.scratch import DiskCounter, DiskList

_TRIED_ROWS = 2000
_NO_PARENT = ("", "0", "-1", "-", "none", "null", "nan", "n/a", "na")


def group_rows(
    rows: Iterable[Row], columns: Columns, document: Document
) -> tuple[DiskList[tuple[str | None, Row]], bool]:
    """The rows in groups, each with its conversation's id, and whether any group has several."""
    stored_rows: DiskList[tuple[str | None, Row]] = DiskList()
    seen, has_long_group = DiskCounter(), False
    for key, id, row in _assign_groups(rows, replace(columns, opening=None), document):
        number, size = seen.add(key)
        has_long_group |= size > 1
        stored_rows.append((id, row), number)
    if not columns.conversation and not (columns.reply and columns.id):
        first_rows = [row for _, row in islice(stored_rows, _TRIED_ROWS)]
        if names := find_id_columns(first_rows, columns, must_repeat=not has_long_group):
            reading = "all rows are one chat" if has_long_group else "each row stands alone"
            listed = short_list([short_repr(name) for name in names])
            document.warn(
                f"no column is known to name the conversation, so {reading}; if one of these holds"
                f" its id, give it to --conversation-column: {listed}"
            )
    return stored_rows, has_long_group


def _assign_groups(
    rows: Iterable[Row], columns: Columns, document: Document
) -> Iterator[tuple[str, str | None, Row]]:
    """Each row as (its group's key, its conversation's id, the row)."""
    entries = _valid_entries(rows, columns, document)
    if columns.conversation:
        yield from _by_conversation_column(entries, columns, document)
    elif columns.reply and columns.id:
        yield from _by_replies(entries, columns)
    elif column_key(columns.text) in WHOLE_TEXT_COLUMNS.split() or not (
        columns.speaker or columns.role or columns.start or columns.turn
    ):
        document.findings.append("each row its own conversation (see --conversation-column)")
        for number, (entry, row) in enumerate(entries):
            yield str(number), entry.cell(columns.id) or None, row
    else:
        document.findings.append("all rows one chat (see --conversation-column)")
        yield from (("", None, row) for _, row in entries)


def _by_conversation_column(
    entries: Iterable[tuple[Entry, Row]], columns: Columns, document: Document
) -> Iterator[tuple[str, str, Row]]:
    id, without_id = "", 0
    for entry, row in entries:
        # Merged cells leave the id on a conversation's first row only.
        if entry.message.text and not entry.cell(columns.conversation):
            without_id += 1
        if own_id := entry.cell(columns.conversation):
            id = own_id
        else:
            check_name(id, "id")
        yield id, id, row
    if without_id:
        column = short_repr(columns.conversation)
        document.warn(f"rows with no {column}, put with the row above: {without_id}")


def _by_replies(
    entries: Iterable[tuple[Entry, Row]], columns: Columns
) -> Iterator[tuple[str, str, Row]]:
    links, stored_rows = [], DiskList[Row]()
    for entry, row in entries:
        links.append((row[0], entry.cell(columns.id), entry.cell(columns.reply)))
        stored_rows.append(row)
    positions = _thread_positions(links)
    depths = [depth for _, depth in positions]
    for index in sorted(range(len(positions)), key=depths.__getitem__):
        id, _ = positions[index]
        check_name(id, "id")
        yield id, id, stored_rows[index]


def _valid_entries(
    rows: Iterable[Row], columns: Columns, document: Document
) -> Iterator[tuple[Entry, Row]]:
    for row in rows:
        with document.skip_bad_record():
            yield to_entry(row, columns), row


def _thread_positions(links: Sequence[tuple[str, str, str]]) -> list[tuple[str, int]]:
    """The thread's id and the depth in it of each (place, id, parent id).

    Replies to the same missing message form one thread, which has the id of the first reply.
    """
    parents: dict[str, str] = {}
    ids = [id.removesuffix(".0") or place for place, id, _ in links]
    for id, (place, _, parent) in zip(ids, links, strict=True):
        if id in parents:
            raise InputError(
                f"{place}: the id {short_repr(id)} is on an earlier row too, so replies cannot be"
                " followed; make ids unique, or pass --conversation-column"
            )
        # pandas saves a column of ids as decimals if it has empty cells.
        parents[id] = parent.removesuffix(".0")
    positions: dict[str, tuple[str, int]] = {}
    for id in ids:
        # Follow parents until a message that already has a thread, the top, or a loop.
        path: dict[str, None] = {}
        ancestor = id
        while ancestor in parents and ancestor not in positions and ancestor not in path:
            path[ancestor] = None
            ancestor = parents[ancestor]
        if not path:
            continue
        start = (next(reversed(path)), -1)
        if ancestor not in parents and ancestor.lower() not in _NO_PARENT:
            positions.setdefault(ancestor, start)
        thread, depth = positions.get(ancestor, start)
        for steps, member in enumerate(reversed(path), 1):
            positions[member] = (thread, depth + steps)
    return [positions[id] for id in ids]
