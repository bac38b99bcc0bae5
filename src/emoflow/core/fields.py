"""Typed access to parsed JSON, with errors that name the key and what it should hold."""

import json
import math
import sys
from collections.abc import Mapping
from typing import Any, TypeVar

from emoflow.core.errors import InputError, short_repr

T = TypeVar("T")

_TYPE_NAMES: dict[type, str] = {
    str: "a string",
    int: "a whole number",
    float: "a number",
    list: "a list",
    dict: "an object",
    bool: "true or false",
    type(None): "null",
}


def expect(value: Any, kind: type[T], name: str) -> T:
    """Return `value` if it has the type `kind`. 2 passes as a float, and 2.0 as an int."""
    if kind is int and isinstance(value, float) and value.is_integer():
        value = int(value)
    has_type = isinstance(value, (int, float) if kind is float else kind)
    if not has_type or isinstance(value, bool):
        found = _TYPE_NAMES.get(type(value), type(value).__name__)
        raise InputError(f"{name} is {found}; make it {_TYPE_NAMES[kind]}")
    # A whole number can be too large for a float, and NaN fails every comparison.
    if kind is float and not abs(value) <= sys.float_info.max:
        raise InputError(f"{name} is {short_repr(value)}; make it a finite number")
    checked: T = value
    return checked


def required(fields: Mapping[str, Any], key: str, kind: type[T]) -> T:
    if key not in fields:
        raise InputError(f'"{key}" is missing; add it, as {_TYPE_NAMES[kind]}')
    return expect(fields[key], kind, f'"{key}"')


def optional(fields: Mapping[str, Any], key: str, kind: type[T]) -> T | None:
    return None if fields.get(key) is None else required(fields, key, kind)


def optional_name(fields: Mapping[str, Any], key: str) -> str | None:
    """An id or a speaker, which can be a string or a number. None if it is missing or blank."""
    value = fields.get(key)
    name = str(value) if type(value) is int else optional(fields, key, str)
    return name if name and name.strip() else None


def without_nan(value: Any) -> Any:
    """`value` with None in place of every NaN and infinity, which JSON and sheets cannot hold."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict | list | tuple):
        try:
            json.dumps(value, allow_nan=False, skipkeys=True, default=str)
        except ValueError:
            text = json.dumps(value, skipkeys=True, default=str)
            return json.loads(text, parse_constant=lambda _: None)
    return value


def other_keys(fields: Mapping[str, Any], *known: str) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if key not in known}
