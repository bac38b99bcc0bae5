"""Parsing dates and times in the many forms that users' files have."""

import re
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from itertools import pairwise

from emoflow.core.errors import InputError, short_repr
from emoflow.formats.options import DATE_ORDERS

DATE = r"\d{1,4}[-./] ?\d{1,2}[-./] ?\d{1,4}\.?"
_AM = r"a\.?\s?m\b\.?|vorm\.|morgens|fm\b|öö|ص|上午|凌晨|清晨|早上|午前|오전|da manhã|da madrugada"
_PM = r"p\.?\s?m\b\.?|nachm\.|abends|em\b|ös|م|下午|中午|傍晚|晚上|午後|오후|da tarde|da noite"
MERIDIEM = rf"(?i:{_AM}|{_PM})"

_DATE = re.compile(r"(?<![\d:])(\d{1,4})([-./]) ?(\d{1,2})\2 ?(\d{1,4})(?!\d|:\d)")
_CLOCK = re.compile(r"(?<!\d)(\d{1,2})[:.h](\d\d)(?:[:.](\d\d)(?:[.,](\d{1,9}))?)?")
_ZONE = re.compile(r"(?:Z|UTC|GMT)$|([+-])(\d\d):?(\d\d)?$")
_IS_AM, _IS_PM = (re.compile(words, re.IGNORECASE) for words in (_AM, _PM))
_OFFSET = re.compile(r"(?:(\d{1,4}):)?(\d{1,4}):(\d{1,2}(?:[.,]\d+)?)|(\d{1,9}(?:[.,]\d+)?)")
_EPOCH_SECONDS_RANGE = (6e8, 4e9)
_DAY_ZERO = datetime(1899, 12, 30)
_DAY_NUMBER_RANGE = (32_874, 73_051)
_MAX_STAMP_CHARS = 64


class AmbiguousDatesError(InputError):
    """Every date of a file is valid both day first and month first."""


def with_time_zone(moment: datetime) -> datetime:
    """Assume UTC if the time has no zone, so that it can be compared with any other."""
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def parse_offset_seconds(text: str) -> float | None:
    """Parse an offset into a recording, such as `75.5`, `1:15.5` or `00:01:15,500`."""
    parts = _OFFSET.fullmatch(text.strip())
    if parts is None:
        return None
    whole = 3600 * int(parts[1] or 0) + 60 * int(parts[2] or 0)
    return round(whole + float((parts[3] or parts[4]).replace(",", ".")), 3)


def from_epoch(number: float) -> datetime | None:
    """Unix time in seconds, milli-, micro- or nanoseconds. None unless from 1989 to 2096."""
    for scale in (1, 1e3, 1e6, 1e9):
        if _EPOCH_SECONDS_RANGE[0] < number / scale < _EPOCH_SECONDS_RANGE[1]:
            return datetime.fromtimestamp(number / scale, UTC)
    return None


def from_day_number(stamp: str) -> datetime | None:
    """A spreadsheet's unformatted date, such as 46083.5. None unless from 1990 to 2099."""
    with suppress(ValueError):
        days = float(stamp.replace(",", "."))
        if _DAY_NUMBER_RANGE[0] <= days < _DAY_NUMBER_RANGE[1]:
            return _DAY_ZERO + timedelta(seconds=round(days * 86_400))
    return None


def date_order(stamps: Iterable[str], given: str | None, *, in_sequence: bool = False) -> str:
    """Decide whether a file's dates, such as 3/4/26, are dmy, mdy or ymd. All dates are used.

    `in_sequence` means that the stamps are in order of time, which can rule out one order.
    """
    if given:
        return given
    found = (_DATE.search(stamp[:_MAX_STAMP_CHARS]) for stamp in stamps)
    dates = list({date[0]: date for date in found if date and len(date[1]) <= 2}.values())
    # Ignore dates that are invalid in every order. They are refused later, with their line.
    dates = [date for date in dates if any(_parse_day(date, order) for order in DATE_ORDERS)]
    days_by_order = {order: [_parse_day(date, order) for date in dates] for order in DATE_ORDERS}
    possible = {
        order: valid
        for order, days in days_by_order.items()
        if len(valid := [day for day in days if day]) == len(days)
    }
    if possible.keys() != {"ymd"}:
        # A two-digit year rarely comes first, so ymd is used only if no other order fits.
        possible.pop("ymd", None)
    if not possible:
        return min(days_by_order, key=lambda order: days_by_order[order].count(None))
    if len(possible) > 1 and possible["dmy"] != possible["mdy"]:
        forward = [o for o, days in possible.items() if all(a <= b for a, b in pairwise(days))]
        if in_sequence and len(forward) == 1:
            return forward[0]
        if any(date[2] != "." for date in dates):
            example = next(d[0] for d in dates if int(d[1]) != int(d[3]))
            raise AmbiguousDatesError(
                f"the date {example} may be day first or month first, and no other date settles"
                " it; pass --date-order dmy or --date-order mdy"
            )
    return next(iter(possible))


def parse_times(stamps: Sequence[tuple[str, str]], order: str) -> list[datetime]:
    """Parse each (place, stamp). An invalid stamp raises an InputError that names its place."""
    times = []
    for place, stamp in stamps:
        moment = parse_time(stamp, order)
        if moment is None:
            raise InputError(
                f"{place}: {short_repr(stamp)} is not a date in {order} order;"
                " correct it, or pass --date-order"
            )
        times.append(moment)
    return times


def parse_time(stamp: str, order: str) -> datetime | None:
    """Parse a date, with or without a time of day. None if the stamp is not a date."""
    stamp = stamp.strip()
    if len(stamp) > _MAX_STAMP_CHARS:
        return None
    with suppress(ValueError):
        return from_epoch(float(stamp))
    try:
        date = _DATE.search(stamp)
        if date is None:
            return _parse_with_month_name(stamp)
        day = _parse_day(date, order)
        return day and _with_time_of_day(
            day, f"{stamp[: date.start()]} {stamp[date.end() :]}".strip()
        )
    except (ValueError, OverflowError):
        return None


def _parse_day(date: re.Match[str], order: str) -> datetime | None:
    letters = "ymd" if len(date[1]) > 2 else order
    parts = dict(zip(letters, map(int, date.group(1, 3, 4)), strict=True))
    year = parts["y"] + 2000 if parts["y"] < 100 else parts["y"]
    try:
        return datetime(year, parts["m"], parts["d"])
    except ValueError:
        return None


def _with_time_of_day(day: datetime, rest: str) -> datetime:
    clock = _CLOCK.search(rest)
    if clock is None:
        return day
    hour = int(clock[1])
    # Some exports write 23:59 PM, so PM is ignored after an hour above 12.
    if hour <= 12 and _IS_PM.search(rest):
        hour = hour % 12 + 12
    elif hour == 12 and _IS_AM.search(rest):
        hour = 0
    zone = None
    if offset := _ZONE.search(rest, clock.end()):
        shift = timedelta(hours=int(offset[2] or 0), minutes=int(offset[3] or 0))
        zone = timezone(-shift if offset[1] == "-" else shift)
    microsecond = int((clock[4] or "").ljust(6, "0")[:6])
    return datetime(
        *day.timetuple()[:3], hour, int(clock[2]), int(clock[3] or 0), microsecond, zone
    )


def _parse_with_month_name(stamp: str) -> datetime | None:
    from dateutil import parser

    with warnings.catch_warnings(action="ignore"):
        # dateutil takes missing parts from `default`. Year 4 shows that the stamp has no year.
        moment = parser.parse(stamp, default=datetime(4, 1, 1))
    moment.utcoffset()  # Raises ValueError for an offset of more than a day.
    return moment if moment.year > 4 else None
