"""The user's options for reading input."""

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
    """Parse a length of silence such as `30m`, `6h` or `2d`. None or `none` means never split."""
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
    """Maps the user's own labels in records to emoflow's labels."""
    announce: bool = False
    """Whether to log each file's format. What was left out is always logged."""
    on_fault: Callable[[InputError], None] | None = None
    """Called for each bad file or record, and reading continues. If None, the error is raised."""

    def __post_init__(self) -> None:
        if self.date_order not in (None, *DATE_ORDERS):
            orders = ", ".join(DATE_ORDERS)
            raise InputError(
                f"the date order is {short_repr(self.date_order)}; use one of {orders}"
            )

    @property
    def names_a_column(self) -> bool:
        columns = (self.text_column, self.speaker_column, self.conversation_column)
        return any((*columns, self.time_column, self.role_column))

    @contextmanager
    def continue_on_error(self) -> Iterator[None]:
        """Give an InputError inside the block to `on_fault`. If that is None, raise it."""
        try:
            yield
        except InputError as error:
            if self.on_fault is None:
                raise
            self.on_fault(error)
