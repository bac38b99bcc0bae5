"""Convert a cell's value to a JSON value, or to text."""

import math
from collections.abc import Iterable, Mapping
from datetime import date, time
from typing import Any

_NAME_KEYS = ("name", "displayName", "display_name", "global_name", "username", "email", "id")


def to_json_value(value: Any) -> Any:
    """Convert a value from a spreadsheet, Arrow, pandas or NumPy. Missing values become None."""
    if hasattr(value, "dtype") and hasattr(value, "tolist"):
        value = value.tolist()
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, Mapping):
        return {str(name): to_json_value(item) for name, item in value.items()}
    return [to_json_value(item) for item in value] if isinstance(value, Iterable) else str(value)


def as_text(value: Any) -> str:
    """The value as stripped text. An id that a spreadsheet turned into 12.0 becomes "12"."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value in (None, []) else str(value).strip()


def as_name(value: Any) -> str:
    """Like `as_text`, but a person given as an object gives its name, email or id."""
    if isinstance(value, dict):
        value = next(filter(None, map(value.get, _NAME_KEYS)), None)
    return as_text(value)
