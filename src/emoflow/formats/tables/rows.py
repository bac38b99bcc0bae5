"""A table's rows as conversations: their messages, and the order of those."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from emoflow.core.conversation import Conversation
from emoflow.formats import times
from emoflow.formats.document import Document
from emoflow.formats.messages import (
    Message,
    speaker_name,
    split_at_silences,
    to_conversation,
)
from emoflow.formats.options import ReadOptions
from emoflow.formats.tables import threads
from emoflow.formats.tables.clock import Clock
from emoflow.formats.tables.clutter import clutter
from emoflow.formats.tables.columns import Columns
from emoflow.formats.tables.entries import Entry, Row, to_entry
from emoflow.formats.tables.groups import grouped
from emoflow.scratch import DiskList


def read_rows(rows: Iterable[Row], columns: Columns, document: Document) -> Iterator[Conversation]:
    """The rows wait on a shelf, since some things are decided from all of them."""
    document.findings.append(columns.describe())
    shelf, has_long_group = grouped(rows, columns, document)
    if has_long_group:
        columns = replace(columns, opening=None)
    clock = Clock.of(lambda: (to_entry(row, columns) for _, row in shelf), columns, document)

    def groups(notes: Document) -> Iterator[tuple[str | None, list[Message]]]:
        for group in shelf.groups():
            id, entries = group[0][0], [to_entry(row, columns) for _, row in group]
            with notes.skip_bad_record():
                yield id, _messages(entries, clock, notes)

    def tickets(notes: Document) -> Iterator[tuple[str | None, Message]]:
        return ((id, messages[0]) for id, messages in groups(notes) if messages)

    unheard = Document(document.name, b"", ReadOptions(on_fault=lambda _: None))
    if not has_long_group or all(len(messages) <= 1 for _, messages in groups(unheard)):
        texts = DiskList(ticket.text for _, ticket in tickets(unheard))
        yield from threads.read_tickets(tickets(document), texts, columns, document)
        return
    for id, messages in groups(document):
        for message in messages:
            message.skip = clutter(message.text)
        with document.skip_bad_record():
            if id is None:
                yield from split_at_silences(messages, document.options.gap)
            else:
                yield from to_conversation(messages, id)


def _messages(entries: list[Entry], clock: Clock, document: Document) -> list[Message]:
    for entry in entries:
        clock.set(entry)
        if not entry.message.text:
            document.leave_out("rows with no text")
    messages = [entry.message for entry in _ordered(entries, clock.columns)]
    _spell_alike(messages)
    return messages


def _spell_alike(messages: Sequence[Message]) -> None:
    """Within a conversation `Ana`, `ANA` and `ana` are one speaker, spelled as at first."""
    spellings: dict[str, str] = {}
    for message in messages:
        if name := speaker_name(message.speaker):
            message.speaker = spellings.setdefault(name.casefold(), name)


def _ordered(group: list[Entry], columns: Columns) -> list[Entry]:
    """By turn number, else by time, where every row has one. Else as they stand."""
    group = [entry for entry in group if entry.message.text]
    with suppress(ValueError):
        turns = [float(entry.cell(columns.turn)) for entry in group]
        if len(set(turns)) == len(turns):
            return _sorted_by(turns, group)
    moments = [times.comparable(e.message.sent).timestamp() for e in group if e.message.sent]
    if len(moments) == len(group):
        return _sorted_by(moments, group)
    with suppress(ValueError):
        return _sorted_by([float(entry.cell(columns.time)) for entry in group], group)
    return group


def _sorted_by(keys: Sequence[float], group: Sequence[Entry]) -> list[Entry]:
    """Rows that run newest first are turned round, so that equal times come out in order too."""
    pairs = list(zip(keys, group, strict=True))
    if keys and keys[0] > keys[-1] and list(keys) == sorted(keys, reverse=True):
        pairs.reverse()
    return [entry for _, entry in sorted(pairs, key=lambda pair: pair[0])]
