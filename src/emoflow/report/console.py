"""A console for users' text, which must never act on the terminal."""

import unicodedata
from typing import TextIO

from rich.console import Console

# Control characters start escape sequences; the others reorder or break the line around them.
_ACTIVE = [
    *(code for code in range(0xA0) if unicodedata.category(chr(code)) == "Cc"),
    *range(0x2028, 0x202F),
    *range(0x2066, 0x206A),
    *range(0xD800, 0xE000),
]
_INERT = {code: " " if chr(code).isspace() else "\ufffd" for code in _ACTIVE}


def inert(text: str) -> str:
    """`text` on one line and with no control character. Its length stays, so spans still hold."""
    return text.translate(_INERT)


def console(out: TextIO) -> Console:
    """Colour on a terminal, unless NO_COLOR is set; nothing in a string is taken for markup."""
    width = None if out.isatty() else 100
    return Console(file=out, width=width, markup=False, emoji=False, highlight=False)
