"""Which of a table's rows belong to one conversation."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from emoflow.core.errors import short_repr
from emoflow.formats.document import Document
from emoflow.formats.tables.columns import WHOLE_TEXTS, Columns, column_key
from emoflow.formats.tables.entries import Entry, Row, to_entry
from emoflow.formats.tables.replies import thread_positions
from emoflow.scratch import DiskCounter, DiskList


def grouped(
    rows: Iterable[Row], columns: Columns, document: Document
) -> tuple[DiskList[tuple[str | None, Row]], bool]:
    """Each row with its conversation's id, if any, and whether some conversation has several."""
    shelf: DiskList[tuple[str | None, Row]] = DiskList()
    seen, has_long_group = DiskCounter(), False
    for name, id, row in _assigned(rows, replace(columns, opening=None), document):
        number, size = seen.add(name)
        has_long_group |= size > 1
        shelf.append((id, row), number)
    return shelf, has_long_group


def _assigned(
    rows: Iterable[Row], columns: Columns, document: Document
) -> Iterator[tuple[str, str | None, Row]]:
    """Each row with a name for its group and its conversation's id."""

    entries = _entries(rows, columns, document)
    if columns.conversation:
        id, filled = "", 0
        for entry, row in entries:
            # Merged cells leave the id on a conversation's first row only.
            filled += bool(entry.message.text) and not entry.cell(columns.conversation)
            id = entry.cell(columns.conversation) or id
            yield id, id, row
        if filled:
            document.warn(
                f"rows with no {short_repr(columns.conversation)}, put with the row above: {filled}"
            )
    elif columns.reply and columns.id:
        links, waiting = [], DiskList[Row]()
        for entry, row in entries:
            links.append((row[0], entry.cell(columns.id), entry.cell(columns.reply)))
            waiting.append(row)
        for index, (id, _) in sorted(enumerate(thread_positions(links)), key=lambda p: p[1][1]):
            yield id, id, waiting[index]
    elif column_key(columns.text) in WHOLE_TEXTS.split() or not (
        columns.speaker or columns.role or columns.start or columns.turn
    ):
        document.findings.append("each row its own conversation (see --conversation-column)")
        for number, (entry, row) in enumerate(entries):
            yield str(number), entry.cell(columns.id) or None, row
    else:
        document.findings.append("all rows one chat (see --conversation-column)")
        yield from (("", None, row) for _, row in entries)


def _entries(
    rows: Iterable[Row], columns: Columns, document: Document
) -> Iterator[tuple[Entry, Row]]:
    for row in rows:
        with document.skip_bad_record():
            yield to_entry(row, columns), row
