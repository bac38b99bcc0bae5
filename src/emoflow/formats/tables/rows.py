"""A table's rows as conversations: which belong together, and in what order."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from emoflow.core.conversation import Conversation
from emoflow.core.emotions import find_label
from emoflow.core.errors import InputError, shown
from emoflow.formats import times
from emoflow.formats.document import Document
from emoflow.formats.messages import (
    AGENT,
    CUSTOMER,
    Message,
    by_silence,
    conversation,
    role_of,
    speaker_name,
)
from emoflow.formats.speech.fragments import from_milliseconds
from emoflow.formats.tables import threads
from emoflow.formats.tables.cells import as_text
from emoflow.formats.tables.clutter import clutter
from emoflow.formats.tables.columns import WHOLE_TEXTS, Columns, key
from emoflow.formats.tables.replies import thread_positions

Row = tuple[str, Mapping[str, Any]]
"""A row's place in its file, and its cells by column."""

_YES, _NO = ("true", "yes", "y", "1", "wahr"), ("false", "no", "n", "0", "falsch")
# The role that "yes" means in a column of that name.
_FLAGS = {"inbound": CUSTOMER, "incoming": CUSTOMER, "iscustomer": CUSTOMER, "isagent": AGENT}
_SLOWEST_S_A_CHARACTER = 5


class _Entry(NamedTuple):
    message: Message
    cells: Mapping[str, Any]

    def cell(self, column: str | None) -> str:
        return as_text(self.cells.get(column)) if column else ""


def read_rows(rows: Sequence[Row], columns: Columns, document: Document) -> Iterator[Conversation]:
    document.findings.append(columns.describe())
    entries = [_Entry(_message(row, columns), row[1]) for row in rows]
    _add_times(entries, columns, document)
    if (columns.start, columns.end, columns.text) == ("start", "end", "text"):
        _to_seconds([entry.message for entry in entries], document)
    groups = []
    for id, group in _grouped(entries, columns, document):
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


def _message(row: Row, columns: Columns) -> Message:
    place, cells = row

    def cell(column: str | None) -> str:
        value = cells.get(column or "")
        if isinstance(value, dict) and column != columns.text:
            value = value.get("name") or value.get("email") or value.get("id")
        if isinstance(value, list | dict):
            raise InputError(f"{place}: {shown(column)} holds a list or an object; flatten it")
        return as_text(value)

    role = cell(columns.role)
    flag = _FLAGS.get(key(columns.role))
    if flag and role.lower() in _YES + _NO:
        role = flag if role.lower() in _YES else {AGENT: CUSTOMER, CUSTOMER: AGENT}[flag]
    used = (columns.text, columns.speaker, columns.conversation, columns.role)
    return Message(
        cell(columns.speaker) if columns.speaker else role,
        cell(columns.text),
        start_s=times.seconds(cell(columns.start)),
        end_s=times.seconds(cell(columns.end)),
        role=role_of(role),
        emotion=find_label(cell(columns.emotion)),
        meta={name: value for name, value in cells.items() if name not in used and as_text(value)},
        place=place,
    )


def _spell_alike(messages: Sequence[Message]) -> None:
    """Within a conversation `Ana`, `ANA` and `ana` are one speaker, spelled as at first."""
    spellings: dict[str, str] = {}
    for message in messages:
        if name := speaker_name(message.speaker):
            message.speaker = spellings.setdefault(name.casefold(), name)


def _add_times(entries: Sequence[_Entry], columns: Columns, document: Document) -> None:
    """A column with no date in it, such as one of clock times or counters, stays in `meta`."""
    dated = [entry for entry in entries if entry.cell(columns.time) and entry.message.text]
    stamps = [entry.cell(columns.time) for entry in dated]
    # Under a bare "time" such numbers may as well be seconds.
    days = [] if key(columns.time) in ("time", "ts") else list(map(times.from_day_number, stamps))
    if days and all(days):
        document.findings.append("dates as a spreadsheet's day numbers")
        stamps = [day.isoformat() for day in days if day]
    if columns.clock and key(columns.time) == "date":
        # A spreadsheet's date comes with a midnight of its own.
        dates = (stamp.removesuffix("T00:00:00") for stamp in stamps)
        stamps = [f"{day} {e.cell(columns.clock)}" for day, e in zip(dates, dated, strict=True)]
    if not any(times.parse_time(stamp, order) for stamp in stamps[:50] for order in ("dmy", "mdy")):
        if stamps:
            document.findings.append(f"no dates in {shown(columns.time)}")
        return
    places = (entry.message.place or "" for entry in dated)
    moments = times.parse_times(list(zip(places, stamps, strict=True)), document.options.date_order)
    for entry, moment in zip(dated, moments, strict=True):
        entry.message.sent = moment
        del entry.message.meta[columns.time or ""]


def _to_seconds(messages: Sequence[Message], document: Document) -> None:
    """Whisper's tables count milliseconds and do not say so; the pace of the speech does."""
    length = sum((message.end_s or 0) - (message.start_s or 0) for message in messages)
    if length > _SLOWEST_S_A_CHARACTER * sum(len(message.text) for message in messages):
        document.findings.append("start and end in milliseconds")
        for message in messages:
            message.start_s = from_milliseconds(message.start_s)
            message.end_s = from_milliseconds(message.end_s)


def _grouped(
    entries: Sequence[_Entry], columns: Columns, document: Document
) -> list[tuple[str | None, list[_Entry]]]:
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


def _ordered(group: list[_Entry], columns: Columns) -> list[_Entry]:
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


def _sorted_by(keys: Sequence[float], group: Sequence[_Entry]) -> list[_Entry]:
    """Rows that run newest first are turned round, so that equal times come out in order too."""
    pairs = list(zip(keys, group, strict=True))
    if keys and keys[0] > keys[-1] and list(keys) == sorted(keys, reverse=True):
        pairs.reverse()
    return [entry for _, entry in sorted(pairs, key=lambda pair: pair[0])]
