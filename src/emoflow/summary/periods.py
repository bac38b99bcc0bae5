"""The periods of a trend: days, weeks, months or years."""

import logging
from collections.abc import Callable, Sequence
from datetime import date
from typing import NamedTuple

from emoflow.core.errors import InputError
from emoflow.formats import times

log = logging.getLogger(__name__)

_MAX_PERIODS = 36


class _Unit(NamedTuple):
    name: str
    number: Callable[[date], int]
    label: Callable[[int], str]


_UNITS = (
    _Unit("day", date.toordinal, lambda n: date.fromordinal(n).isoformat()),
    _Unit("week", lambda d: (d.toordinal() - 1) // 7, lambda n: str(date.fromordinal(7 * n + 1))),
    _Unit("month", lambda d: 12 * d.year + d.month - 1, lambda n: f"{n // 12}-{n % 12 + 1:02}"),
    _Unit("year", lambda d: d.year, str),
)


def days_of(start_times: Sequence[str | None]) -> list[date | None]:
    """emoflow writes ISO 8601, but another program's records may not."""
    try:
        order = times.date_order(filter(None, start_times), None)
    except InputError:
        log.warning("no trend: `sent_at` may be day first or month first; write it as 2026-03-04")
        return [None] * len(start_times)
    moments = (times.parse_time(text, order) if text else None for text in start_times)
    days = [moment.date() if moment else None for moment in moments]
    if any(start_times) and (undated := days.count(None)):
        log.warning("the trends leave out %d conversations with no date in `sent_at`", undated)
    return days


def periods(days: Sequence[date | None]) -> tuple[str | None, list[str | None]]:
    """The shortest unit that gives few periods, and each day's period. The labels sort by time.

    Only periods with a conversation count, so that one wrong date does not force a long unit.
    """
    known = set(filter(None, days))
    unit = next((u for u in _UNITS if len(set(map(u.number, known))) <= _MAX_PERIODS), _UNITS[-1])
    return unit.name if known else None, [unit.label(unit.number(d)) if d else None for d in days]
