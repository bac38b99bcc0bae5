"""A table's rows as conversations: which belong together, and in what order."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from emoflow.core.conversation import Conversation
from emoflow.core.errors import shown
from emoflow.formats import times
from emoflow.formats.document import Document
from emoflow.formats.messages import (
    Message,
    by_silence,
    conversation,
    speaker_name,
)
from emoflow.formats.tables import threads
from emoflow.formats.tables.clutter import clutter
from emoflow.formats.tables.columns import WHOLE_TEXTS, Columns, key
from emoflow.formats.tables.entries import Entry, Row, add_times, to_entry
from emoflow.formats.tables.replies import thread_positions


def read_rows(rows: Sequence[Row], columns: Columns, document: Document) -> Iterator[Conversation]:
    document.findings.append(columns.describe())
    entries = [to_entry(row, columns) for row in rows]
    grouped = _grouped(entries, columns, document)
    if len(grouped) < len(entries):
        columns = replace(columns, opening=None)
    for entry in entries:
        # A ticket that nobody has answered yet has only its description.
        entry.message.text = entry.message.text or entry.cell(columns.opening)
    add_times(entries, columns, document)
    groups = []
    for id, group in grouped:
        for _ in range(sum(not entry.message.text for entry in group)):
            document.leave_out("rows with no text")
        messages = [entry.message for entry in _ordered(group, columns)]
        _spell_alike(messages)
        groups.append((id, messages))
    if all(len(messages) <= 1 for _, messages in groups):
        tickets = [(id, messages[0]) for id, messages in groups if messages]
        yield from threads.read_tickets(tickets, columns, document)
        return
    for id, messages in groups:
        for message in messages:
            message.skip = clutter(message.text)
        if id is None:
            yield from by_silence(messages, document.options.gap)
        else:
            yield from conversation(messages, id)


def _spell_alike(messages: Sequence[Message]) -> None:
    """Within a conversation `Ana`, `ANA` and `ana` are one speaker, spelled as at first."""
    spellings: dict[str, str] = {}
    for message in messages:
        if name := speaker_name(message.speaker):
            message.speaker = spellings.setdefault(name.casefold(), name)


def _grouped(
    entries: Sequence[Entry], columns: Columns, document: Document
) -> list[tuple[str | None, list[Entry]]]:
    """Each conversation's id, None where the table gives none, and its rows."""
    groups = defaultdict(list)
    if columns.conversation:
        id, filled = "", 0
        for entry in entries:
            # Merged cells leave the id on a conversation's first row only.
            filled += bool(entry.message.text) and not entry.cell(columns.conversation)
            id = entry.cell(columns.conversation) or id
            groups[id].append(entry)
        if filled:
            document.warn(
                f"rows with no {shown(columns.conversation)}, put with the row above: {filled}"
            )
    elif columns.reply and columns.id:
        links = [
            (e.message.place or "", e.cell(columns.id), e.cell(columns.reply)) for e in entries
        ]
        placed = zip(thread_positions(links), entries, strict=True)
        for (id, _), entry in sorted(placed, key=lambda pair: pair[0][1]):
            groups[id].append(entry)
    elif key(columns.text) in WHOLE_TEXTS.split() or not (
        columns.speaker or columns.role or columns.start or columns.turn
    ):
        document.findings.append("each row its own conversation (see --conversation-column)")
        return [(entry.cell(columns.id) or None, [entry]) for entry in entries]
    else:
        document.findings.append("all rows one chat (see --conversation-column)")
        return [(None, list(entries))]
    return list(groups.items())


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
