"""Prints users' text so that it cannot send commands to the terminal."""

import unicodedata
from typing import TextIO

from rich.console import Console

# Control characters start escape sequences; the others reorder or break the line around them.
_UNSAFE_CODES = [
    *(code for code in range(0xA0) if unicodedata.category(chr(code)) == "Cc"),
    *range(0x2028, 0x202F),
    *range(0x2066, 0x206A),
    *range(0xD800, 0xE000),
]
_REPLACEMENTS = {code: " " if chr(code).isspace() else "\ufffd" for code in _UNSAFE_CODES}


def inert(text: str) -> str:
    """`text` on one line, without control characters. Its length stays the same, for spans."""
    return text.translate(_REPLACEMENTS)


def console(out: TextIO) -> Console:
    """Uses colour on a terminal, unless NO_COLOR is set. Strings are never read as markup."""
    width = None if out.isatty() else 100
    return Console(file=out, width=width, markup=False, emoji=False, highlight=False)
