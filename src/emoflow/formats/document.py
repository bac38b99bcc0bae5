"""A file's text, decoded once and shared by the readers that look at it."""

import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

import charset_normalizer

from emoflow.core import limits
from emoflow.core.errors import InputError, at

STDIN = "-"

# By preference. Left to guess among all code pages, the library often misreads a short chat.
_ENCODINGS = ("utf_8", "utf_32", "utf_16", "cp1252")
_LINE_END = re.compile(r"\r\n?")
_NOT_BLANK = re.compile(r"\S")
_JSON_START = re.compile(r'\s*(\[\s*)?(\{\s*(["\'}]|$)|\]\s*$)')


@dataclass(frozen=True)
class Document:
    name: str
    text: str

    @classmethod
    def open(cls, path: str | Path) -> "Document":
        """Read a file, or standard input for `-`."""
        name = "stdin" if path == STDIN else Path(path).as_posix()
        with at(name):
            try:
                if path == STDIN:
                    return cls(name, _decode(sys.stdin.buffer))
                limits.check_limit(Path(path).stat().st_size, limits.FILE_BYTES, "bytes")
                with Path(path).open("rb") as file:
                    return cls(name, _decode(file))
            except OSError as error:
                raise InputError(f"cannot be read ({error.strerror}); check the path") from None

    def lines(self) -> Iterator[tuple[int, str]]:
        """The lines that are not blank, stripped, with their numbers."""
        # Not splitlines(), which also breaks at separators that may stand inside a message.
        for number, line in enumerate(self.text.split("\n"), 1):
            if stripped := line.strip():
                yield number, stripped

    @property
    def is_json(self) -> bool:
        return _JSON_START.match(self.text) is not None

    @cached_property
    def values(self) -> list[tuple[int, Any]]:
        """The JSON values with their first lines: one in a .json file, one a line in .jsonl."""
        # Python writes NaN for a missing number, but JSON has only null.
        decoder = json.JSONDecoder(parse_constant=lambda _: None)
        found = []
        line, start, end = 1, 0, 0
        while following := _NOT_BLANK.search(self.text, end):
            line += self.text.count("\n", start, following.start())
            start = following.start()
            try:
                value, end = decoder.raw_decode(self.text, start)
            except json.JSONDecodeError as error:
                begun = "" if error.lineno == line else f" in the value that starts on line {line}"
                raise InputError(
                    f"line {error.lineno}, column {error.colno}: not valid JSON"
                    f" ({error.msg.removesuffix(' at')}){begun}; correct it or export it again"
                ) from None
            except (RecursionError, ValueError):
                raise InputError(
                    f"line {line}: JSON nested too deeply or with too long a number; simplify it"
                ) from None
            found.append((line, value))
        return found

    def objects(self) -> Iterator[tuple[str, Any]]:
        """Each JSON value with its place, those of a list one by one."""
        for line, value in self.values:
            if isinstance(value, list):
                yield from ((f"item {number}", item) for number, item in enumerate(value, 1))
            else:
                yield f"line {line}", value

    @property
    def first_object(self) -> dict[str, Any]:
        """What readers recognise JSON by; empty for any other file."""
        first = next((value for _, value in self.objects()), None) if self.is_json else None
        return first if isinstance(first, dict) else {}


def _decode(file: BinaryIO) -> str:
    data = file.read(limits.FILE_BYTES + 1)
    limits.check_limit(len(data), limits.FILE_BYTES, "bytes")
    readings = charset_normalizer.from_bytes(data, cp_isolation=list(_ENCODINGS))
    decoded = min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=None)
    if decoded is None or "\0" in (text := str(decoded)):
        raise InputError("this is binary data, or text in a rare encoding; save it as UTF-8 text")
    if not text.strip():
        raise InputError("there is nothing in it; give a file that holds a conversation")
    return _LINE_END.sub("\n", text)
