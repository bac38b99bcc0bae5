"""One input file: its bytes, its text and its JSON, each worked out once for all readers."""

import io
import json
import logging
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar

import charset_normalizer
import msgspec

from emoflow.core.errors import InputError, error_context, short_list
from emoflow.formats import archives
from emoflow.formats.options import ReadOptions
from emoflow.formats.times import parse_time

log = logging.getLogger(__name__)

T = TypeVar("T")

FAULTY = "faulty records"

# By preference. Left to rank all code pages itself, the library misreads many short chats, some
# of them valid UTF-8.
_ENCODINGS = ("utf_8", "utf_32", "utf_16", "cp1252")
_LEGACY = "Windows-1252 text"
_GARBLED = 0.2
_LINE_END = re.compile(r"\r\n?")
_NOT_BLANK = re.compile(r"\S")
_JSON_START = re.compile(r"""\s*+(\[\s*+)?(\{\s*+(["'}]|$)|\]\s*$)""")


class NoConversationError(InputError):
    """A file holds nothing that emoflow reads. Among a folder's files, it is only reported."""


class NoTextError(NoConversationError):
    """A file is empty, or its bytes are no text."""


class NoFormatError(NoConversationError):
    """A file's text is in no known format."""


@dataclass(eq=False)
class Document:
    name: str
    data: bytes
    options: ReadOptions = field(default_factory=ReadOptions)
    neighbour: "Callable[[str], Document | None]" = lambda _: None
    """Opens a path relative to this file's folder, on disk or in the same archive."""
    left_out: defaultdict[str, list[int | None]] = field(default_factory=lambda: defaultdict(list))
    """For each reason, the line of each thing left out, where it has one."""
    findings: list[str] = field(default_factory=list)
    """What a reader decided, for the line that says how the file was read."""
    first_line: int = 1

    def part(self, data: bytes, first_line: int) -> "Document":
        """Some of the file's lines. What is noted of them is noted of the file."""
        return replace(self, data=data, first_line=first_line)

    @contextmanager
    def skip_bad_record(self) -> Iterator[None]:
        """Around the reading of one record, whose fault need not stop the others."""
        try:
            yield
        except InputError as error:
            self.refuse(error)

    def refuse(self, error: InputError) -> None:
        """One record. This raises, unless the reading is to go on past faults."""
        if self.options.on_fault is None:
            raise error from None
        self.leave_out(FAULTY)
        self.options.on_fault(InputError(f"{self.name}: {error}"))

    def leave_out(self, reason: str, line: int | None = None) -> None:
        self.left_out[reason].append(line)

    def time(self, stamp: str | int | None) -> datetime | None:
        """A time as programs write it, in ISO 8601 or Unix time. Any other is reported."""
        moment = parse_time(str(stamp), "ymd") if stamp else None
        if stamp and moment is None:
            self.leave_out("times that are neither ISO 8601 nor Unix time")
        return moment

    def warn(self, message: str) -> None:
        log.warning("%s: %s", self.name, message)

    def report_left_out(self) -> None:
        parts = []
        for reason, places in self.left_out.items():
            lines = [line for line in places if line is not None]
            parts.append(f"{reason}: {len(places):,}" + (f" ({on_lines(lines)})" if lines else ""))
        if parts:
            self.warn(f"left out {'; '.join(parts)}")

    @cached_property
    def text(self) -> str:
        """With \\n for every line end. A Word file gives its paragraphs."""
        if archives.has_part(self.data, archives.WORD_PART):
            return self._paragraphs()
        readings = charset_normalizer.from_bytes(
            self.data, cp_isolation=list(_ENCODINGS), threshold=math.inf
        )
        best = min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=None)
        is_legacy = best is not None and best.encoding == "cp1252"
        if best is None or (is_legacy and best.chaos > _GARBLED):
            place = f"line {self.first_line}: " * (self.first_line > 1)
            raise NoTextError(
                f"{place}this is binary data, or text in a rare encoding; save it as UTF-8 text"
            )
        text = _LINE_END.sub("\n", str(best))
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + self.first_line
            raise NoTextError(
                f"this is binary data, or damaged text: line {line} has a NUL byte; remove it"
            )
        if not text.strip():
            raise NoTextError("there is nothing in it; give a file with a conversation")
        if is_legacy and _LEGACY not in self.findings:
            self.findings.append(_LEGACY)
        return text

    def _paragraphs(self) -> str:
        import docx

        with archives.opening("Word file"):
            document = docx.Document(io.BytesIO(self.data))
            for _ in document.tables:
                self.leave_out("tables")
            return "\n\n".join(paragraph.text for paragraph in document.paragraphs)

    def lines(self) -> Iterator[tuple[int, str]]:
        return numbered_lines(self.text)

    @property
    def is_json(self) -> bool:
        return _JSON_START.match(self.text) is not None

    @cached_property
    def values(self) -> list[tuple[int, Any]]:
        """The JSON values with their first lines: one in a .json file, one a line in .jsonl."""
        # Python writes NaN for a missing number, but JSON has only null.
        decoder = json.JSONDecoder(parse_constant=lambda _: None)
        found = []
        line, start, end = self.first_line, 0, 0
        while following := _NOT_BLANK.search(self.text, end):
            line += self.text.count("\n", start, following.start())
            start = following.start()
            try:
                value, end = decoder.raw_decode(self.text, start)
            except json.JSONDecodeError as error:
                where = error.lineno + self.first_line - 1
                begun = "" if where == line else f" in the value that starts on line {line}"
                raise InputError(
                    f"line {where}, column {error.colno}: not valid JSON"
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

    def each(self, shape: type[T]) -> Iterator[T]:
        """Each JSON value as `shape`."""
        for place, value in self.objects():
            with error_context(place):
                found = typed(value, shape)
            yield found

    @property
    def first_object(self) -> dict[str, Any]:
        """What readers recognise JSON by; empty for any other file."""
        first = next((value for _, value in self.objects()), None) if self.is_json else None
        return first if isinstance(first, dict) else {}


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, stripped, with their numbers."""
    # Not splitlines(), which also breaks at separators that may stand inside a message.
    for number, line in enumerate(text.split("\n"), 1):
        if stripped := line.strip().lstrip("\ufeff"):
            yield number, stripped


def on_lines(numbers: list[int]) -> str:
    return f"line{'s' * (len(numbers) > 1)} {short_list(numbers)}"


def typed(value: object, shape: type[T]) -> T:
    """Parsed JSON as the msgspec type that its format prescribes. Numbers may be strings."""
    try:
        return msgspec.convert(value, shape, strict=False)
    except (msgspec.ValidationError, UnicodeEncodeError) as error:
        raise InputError(f"{error}; correct it or export the file again") from None
