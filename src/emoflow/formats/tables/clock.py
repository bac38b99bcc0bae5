"""How a table writes its times. That is decided once, from all of its rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from emoflow.core.errors import short_repr
from emoflow.formats import times
from emoflow.formats.document import Document
from emoflow.formats.speech.fragments import from_milliseconds
from emoflow.formats.tables.columns import Columns, column_key
from emoflow.formats.tables.entries import Entry

_SLOWEST_S_A_CHARACTER = 5
_TRIED_STAMPS = 50

_Entries = Callable[[], Iterator[Entry]]


@dataclass(frozen=True)
class Clock:
    columns: Columns
    in_milliseconds: bool
    in_day_numbers: bool
    order: str | None = None
    """None for a column with no date in it, such as one of counters, which stays in `meta`."""

    @classmethod
    def of(cls, entries: _Entries, columns: Columns, document: Document) -> "Clock":
        def dated() -> Iterator[Entry]:
            every = entries() if columns.time else ()
            return (entry for entry in every if _is_dated(entry, columns))

        clock = cls(
            columns,
            in_milliseconds=_in_milliseconds(entries, columns),
            # Under a bare "time" such numbers may as well be seconds.
            in_day_numbers=column_key(columns.time) not in ("time", "ts")
            and all(times.from_day_number(entry.cell(columns.time)) for entry in dated()),
        )
        if clock.in_milliseconds:
            document.findings.append("start and end in milliseconds")
        first = list(map(clock._stamp, islice(dated(), _TRIED_STAMPS)))
        if first and clock.in_day_numbers:
            document.findings.append("dates as a spreadsheet's day numbers")
        if any(times.parse_time(stamp, order) for stamp in first for order in ("dmy", "mdy")):
            stamps = map(clock._stamp, dated())
            return replace(clock, order=times.date_order(stamps, document.options.date_order))
        if first:
            document.findings.append(f"no dates in {short_repr(columns.time)}")
        return clock

    def set(self, entry: Entry) -> None:
        """Give the entry's message its times."""
        message = entry.message
        if self.in_milliseconds:
            message.start_s = from_milliseconds(message.start_s)
            message.end_s = from_milliseconds(message.end_s)
        if self.order and _is_dated(entry, self.columns):
            stamp = (message.place or "", self._stamp(entry))
            (message.sent,) = times.parse_times([stamp], self.order)
            del message.meta[self.columns.time or ""]

    def _stamp(self, entry: Entry) -> str:
        stamp = entry.cell(self.columns.time)
        if self.in_day_numbers and (day := times.from_day_number(stamp)):
            stamp = day.isoformat()
        if self.columns.clock and column_key(self.columns.time) == "date":
            # A spreadsheet's date comes with a midnight of its own.
            return f"{stamp.removesuffix('T00:00:00')} {entry.cell(self.columns.clock)}"
        return stamp


def _is_dated(entry: Entry, columns: Columns) -> bool:
    return bool(entry.cell(columns.time) and entry.message.text)


def _in_milliseconds(entries: _Entries, columns: Columns) -> bool:
    """Whisper's tables count milliseconds and do not say so; the pace of the speech does."""
    if (columns.start, columns.end, columns.text) != ("start", "end", "text"):
        return False
    messages = (entry.message for entry in entries())
    spare = (
        (m.end_s or 0) - (m.start_s or 0) - _SLOWEST_S_A_CHARACTER * len(m.text) for m in messages
    )
    return sum(spare) > 0
