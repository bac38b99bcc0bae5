"""What a user can settle about how input is read."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta

from emoflow.core.errors import InputError, short_repr

GAP = "6h"
DATE_ORDERS = ("dmy", "mdy", "ymd")
EVERYONE_ELSE = "*"

_UNITS = {"s": "seconds", "m": "minutes", "min": "minutes", "h": "hours", "d": "days"}


def parse_gap(gap: str | timedelta | None) -> timedelta | None:
    """A silence such as `30m`, `6h` or `2d`. None, or `none`, for never splitting."""
    if gap is None or isinstance(gap, timedelta):
        return gap
    text = str(gap).strip().lower()
    if text == "none":
        return None
    length = re.fullmatch(r"(\d{1,7}(?:\.\d+)?) ?([a-z]+)", text)
    if length is None or length[2] not in _UNITS:
        raise InputError(
            f"the gap is {short_repr(gap)}; give it a unit, as in 30m, 6h or 2d, or say none"
        )
    return timedelta(**{_UNITS[length[2]]: float(length[1])})


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    format: str | None = None
    gap: timedelta | None = field(default_factory=lambda: parse_gap(GAP))
    date_order: str | None = None
    text_column: str | None = None
    speaker_column: str | None = None
    conversation_column: str | None = None
    time_column: str | None = None
    role_column: str | None = None
    speaker_roles: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    """What each label of a record's own stands for."""
    announce: bool = False
    """Log what each file was read as. What was left out is logged regardless."""
    on_fault: Callable[[InputError], None] | None = None
    """Told of each bad file or record, and reading goes on. Without it, the first one raises."""

    def __post_init__(self) -> None:
        if self.date_order not in (None, *DATE_ORDERS):
            orders = ", ".join(DATE_ORDERS)
            raise InputError(
                f"the date order is {short_repr(self.date_order)}; use one of {orders}"
            )

    @contextmanager
    def continue_on_error(self) -> Iterator[None]:
        """Around the reading of one file, whose fault need not stop the others."""
        try:
            yield
        except InputError as error:
            if self.on_fault is None:
                raise
            self.on_fault(error)
