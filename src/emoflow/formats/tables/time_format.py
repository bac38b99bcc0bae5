"""The format of a table's times. It is decided once, from all of the table's rows."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from emoflow.core.errors import short_repr
from emoflow.formats import date_orders, times
from emoflow.formats.document import Document
from emoflow.formats.speech.fragments import from_milliseconds
from emoflow.formats.tables.columns import Columns, column_key
from emoflow.formats.tables.entries import Entry

_MAX_SECONDS_PER_CHARACTER = 5
_TRIED_STAMPS = 50

_Entries = Callable[[], Iterator[Entry]]


@dataclass(frozen=True)
class TimeFormat:
    columns: Columns
    in_milliseconds: bool
    in_day_numbers: bool
    order: str | None = None
    """The date order. None if the time column has no dates: it then stays in `meta`."""

    @classmethod
    def detect(
        cls,
        entries: _Entries,
        columns: Columns,
        document: Document,
        outcome: Callable[["TimeFormat"], Iterable[object]],
    ) -> "TimeFormat":
        """`outcome` tells how a format would sort and split the rows."""

        def dated() -> Iterator[Entry]:
            all_entries = entries() if columns.time else ()
            return (entry for entry in all_entries if _is_dated(entry, columns))

        time_format = cls(
            columns,
            in_milliseconds=_in_milliseconds(entries, columns),
            # In a column named only "time" or "ts", such numbers could also be seconds.
            in_day_numbers=column_key(columns.time) not in ("time", "ts")
            and all(times.from_day_number(entry.cell(columns.time)) for entry in dated()),
        )
        if time_format.in_milliseconds:
            document.findings.append("start and end in milliseconds")
        first_stamps = list(map(time_format._stamp, islice(dated(), _TRIED_STAMPS)))
        if first_stamps and time_format.in_day_numbers:
            document.findings.append("dates as a spreadsheet's day numbers")
        if any(
            times.parse_time(stamp, order) for stamp in first_stamps for order in ("dmy", "mdy")
        ):
            order = date_orders.choose(
                map(time_format._stamp, dated()),
                document,
                lambda order: outcome(replace(time_format, order=order)),
            )
            return replace(time_format, order=order)
        if first_stamps:
            document.findings.append(f"no dates in {short_repr(columns.time)}")
        return time_format

    def apply(self, entry: Entry) -> None:
        """Set the times of the entry's message."""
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
            # A spreadsheet's date cell includes the time 00:00:00.
            return f"{stamp.removesuffix('T00:00:00')} {entry.cell(self.columns.clock)}"
        return stamp


def _is_dated(entry: Entry, columns: Columns) -> bool:
    return bool(entry.cell(columns.time) and entry.message.text)


def _in_milliseconds(entries: _Entries, columns: Columns) -> bool:
    """Whether `start` and `end` are in milliseconds, as in Whisper's tables.

    The table does not give the unit. Milliseconds are assumed if seconds would make the speech
    impossibly slow.
    """
    if (columns.start, columns.end, columns.text) != ("start", "end", "text"):
        return False
    messages = (entry.message for entry in entries())
    excess_seconds = (
        (m.end_s or 0) - (m.start_s or 0) - _MAX_SECONDS_PER_CHARACTER * len(m.text)
        for m in messages
    )
    return sum(excess_seconds) > 0
