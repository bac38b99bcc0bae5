"""A cell's value as JSON can hold it, and as text."""

import math
from collections.abc import Iterable, Mapping
from datetime import date, time
from typing import Any


def plain(value: Any) -> Any:
    """From what a spreadsheet, Arrow, pandas or NumPy gives. Each one's missing value is None."""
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
        return {str(name): plain(item) for name, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, Iterable) else str(value)


def as_text(value: Any) -> str:
    """Stripped. An id that a spreadsheet made 12.0 is 12 again."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value in (None, []) else str(value).strip()


def as_name(value: Any) -> str:
    """As text, also where a person is given as an object."""
    if isinstance(value, dict):
        value = value.get("name") or value.get("email") or value.get("id")
    return as_text(value)
