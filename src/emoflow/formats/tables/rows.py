"""Turn a table's rows into conversations, with their messages in order."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from emoflow.core import limits
from emoflow.core.conversation import Conversation
from emoflow.core.errors import error_context
from emoflow.formats import times
from emoflow.formats.chats.notices import without_notices
from emoflow.formats.document import Document
from emoflow.formats.messages import (
    SYSTEM,
    Message,
    parts_between_silences,
    speaker_name,
    split_at_silences,
    to_conversation,
)
from emoflow.formats.options import ReadOptions
from emoflow.formats.tables import threads
from emoflow.formats.tables.clutter import find_clutter
from emoflow.formats.tables.columns import Columns, column_key, find_columns
from emoflow.formats.tables.entries import Entry, Row, to_entry
from emoflow.formats.tables.groups import group_rows
from emoflow.formats.tables.notices import is_notice
from emoflow.formats.tables.time_format import TimeFormat
from emoflow.scratch import DiskList


def read_rows(
    rows: Iterable[Row], names: Sequence[str], document: Document
) -> Iterator[Conversation]:
    """Rows are first stored on disk, because some decisions need all of them."""
    columns = find_columns(names, document.options)
    document.findings.append(columns.describe())
    stored_rows, has_long_group = group_rows(
        _message_rows(rows, names, document), columns, document
    )
    if has_long_group:
        columns = replace(columns, opening=None)
    # The first passes report to a silent document, so that each problem is reported only once.
    silent = Document(document.name, b"", ReadOptions(on_fault=lambda _: None))

    def places_by_conversation(time_format: TimeFormat) -> Iterator[list[str | None]]:
        for id, messages in _groups(stored_rows, time_format, silent):
            gap = document.options.gap if id is None else None
            for part in parts_between_silences(messages, gap):
                yield [message.place for message in part]

    time_format = TimeFormat.detect(
        lambda: (to_entry(row, columns) for _, row in stored_rows),
        columns,
        document,
        places_by_conversation,
    )

    def tickets(report_to: Document) -> Iterator[tuple[str | None, Message]]:
        groups = _groups(stored_rows, time_format, report_to)
        return ((id, messages[0]) for id, messages in groups if messages)

    sizes = (len(messages) for _, messages in _groups(stored_rows, time_format, silent))
    if not has_long_group or all(size <= 1 for size in sizes):
        texts = DiskList(ticket.text for _, ticket in tickets(silent))
        yield from threads.read_tickets(tickets(document), texts, columns, document)
        return
    for id, messages in _groups(stored_rows, time_format, document):
        for message in messages:
            message.skip = find_clutter(message.text)
        with document.skip_bad_record():
            if id is None:
                yield from split_at_silences(messages, document.options.gap)
            else:
                yield from to_conversation(messages, id)


def _message_rows(rows: Iterable[Row], names: Sequence[str], document: Document) -> Iterator[Row]:
    """The repaired rows, without an app's notices."""
    columns_by_key = {column_key(name): name for name in names}
    for place, cells in rows:
        with document.skip_bad_record(), error_context(place):
            size = sum(len(cell) for cell in cells.values() if isinstance(cell, str))
            limits.check_limit(size, limits.ROW_CHARS, "characters in one row")
            cells = document.repair(cells)
            if is_notice(cells, columns_by_key):
                document.leave_out(SYSTEM)
            else:
                yield place, cells


def _groups(
    stored_rows: DiskList[tuple[str | None, Row]], time_format: TimeFormat, document: Document
) -> Iterator[tuple[str | None, list[Message]]]:
    for group in stored_rows.groups():
        id, entries = group[0][0], [to_entry(row, time_format.columns) for _, row in group]
        with document.skip_bad_record():
            yield id, _to_messages(entries, time_format, document)


def _to_messages(
    entries: list[Entry], time_format: TimeFormat, document: Document
) -> list[Message]:
    for entry in entries:
        time_format.apply(entry)
        if not entry.message.text:
            document.leave_out("rows with no text")
    messages = [entry.message for entry in _in_order(entries, time_format.columns)]
    messages = without_notices(messages, document)
    _unify_speaker_names(messages)
    return messages


def _unify_speaker_names(messages: Sequence[Message]) -> None:
    """`Ana`, `ANA` and `ana` are one speaker in a conversation. The first spelling is used."""
    spellings: dict[str, str] = {}
    for message in messages:
        if name := speaker_name(message.speaker):
            message.speaker = spellings.setdefault(name.casefold(), name)


def _in_order(group: list[Entry], columns: Columns) -> list[Entry]:
    """Sort by turn number, or else by time, if every row has one. Otherwise keep the order."""
    group = [entry for entry in group if entry.message.text]
    with suppress(ValueError):
        turns = [float(entry.cell(columns.turn)) for entry in group]
        if len(set(turns)) == len(turns):
            return _sorted_by(turns, group)
    moments = [times.with_time_zone(e.message.sent).timestamp() for e in group if e.message.sent]
    if len(moments) == len(group):
        return _sorted_by(moments, group)
    with suppress(ValueError):
        return _sorted_by([float(entry.cell(columns.time)) for entry in group], group)
    return group


def _sorted_by(keys: Sequence[float], group: Sequence[Entry]) -> list[Entry]:
    """Rows that run newest first are reversed before sorting, to keep equal times in order."""
    pairs = list(zip(keys, group, strict=True))
    if keys and keys[0] > keys[-1] and list(keys) == sorted(keys, reverse=True):
        pairs.reverse()
    return [entry for _, entry in sorted(pairs, key=lambda pair: pair[0])]
