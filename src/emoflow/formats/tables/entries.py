"""One row of a table as a message, with its time."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from emoflow.core.emotions import find_label
from emoflow.core.errors import InputError, shown
from emoflow.formats import times
from emoflow.formats.document import Document
from emoflow.formats.messages import (
    AGENT,
    CUSTOMER,
    Message,
    role_of,
)
from emoflow.formats.speech.fragments import from_milliseconds
from emoflow.formats.tables.cells import as_name, as_text
from emoflow.formats.tables.columns import Columns, key

Row = tuple[str, Mapping[str, Any]]
"""A row's place in its file, and its cells by column."""

_YES, _NO = ("true", "yes", "y", "1", "wahr"), ("false", "no", "n", "0", "falsch")
# The role that "yes" means in a column of that name.
_FLAGS = {"inbound": CUSTOMER, "incoming": CUSTOMER, "iscustomer": CUSTOMER, "isagent": AGENT}
_SLOWEST_S_A_CHARACTER = 5


class Entry(NamedTuple):
    message: Message
    cells: Mapping[str, Any]

    def cell(self, column: str | None) -> str:
        return as_text(self.cells.get(column)) if column else ""


def to_entry(row: Row, columns: Columns) -> Entry:
    place, cells = row

    def cell(column: str | None) -> str:
        value = cells.get(column or "")
        if isinstance(value, dict) and column != columns.text:
            return as_name(value)
        if value and isinstance(value, list | dict):
            raise InputError(f"{place}: {shown(column)} holds a list or an object; flatten it")
        return as_text(value)

    role = cell(columns.role)
    flag = _FLAGS.get(key(columns.role))
    if flag and role.lower() in _YES + _NO:
        role = flag if role.lower() in _YES else {AGENT: CUSTOMER, CUSTOMER: AGENT}[flag]
    used = (columns.text, columns.speaker, columns.conversation, columns.role)
    message = Message(
        cell(columns.speaker) if columns.speaker else role,
        cell(columns.text),
        start_s=times.seconds(cell(columns.start)),
        end_s=times.seconds(cell(columns.end)),
        role=role_of(role),
        emotion=find_label(cell(columns.emotion)),
        meta={name: value for name, value in cells.items() if name not in used and as_text(value)},
        place=place,
    )
    return Entry(message, cells)


def add_times(entries: Sequence[Entry], columns: Columns, document: Document) -> None:
    """A column with no date in it, such as one of clock times or counters, stays in `meta`."""
    if (columns.start, columns.end, columns.text) == ("start", "end", "text"):
        _to_seconds([entry.message for entry in entries], document)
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
