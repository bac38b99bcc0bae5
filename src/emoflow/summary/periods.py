"""The stretches of time that a trend is counted in."""

import logging
from collections.abc import Callable, Sequence
from datetime import date
from typing import NamedTuple

from emoflow.core.errors import InputError
from emoflow.formats import times

log = logging.getLogger(__name__)

_MOST = 36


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


def days_of(stamps: Sequence[str | None]) -> list[date | None]:
    """emoflow writes ISO 8601, but another program's records may not."""
    try:
        order = times.date_order(filter(None, stamps), None)
    except InputError:
        log.warning("no trend: `sent_at` may be day first or month first; write it as 2026-03-04")
        return [None] * len(stamps)
    moments = (times.parse_time(stamp, order) if stamp else None for stamp in stamps)
    days = [moment.date() if moment else None for moment in moments]
    if any(stamps) and (undated := days.count(None)):
        log.warning("conversations with no date in `sent_at`, and so in no trend: %d", undated)
    return days


def periods(days: Sequence[date | None]) -> tuple[str | None, list[str | None]]:
    """The finest unit that gives few periods, and each day's period. Their labels sort by time.

    Only periods with a conversation count, so that one stray date does not flatten the rest.
    """
    known = set(filter(None, days))
    unit = next((u for u in _UNITS if len(set(map(u.number, known))) <= _MOST), _UNITS[-1])
    return unit.name if known else None, [unit.label(unit.number(d)) if d else None for d in days]
