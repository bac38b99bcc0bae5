"""One input file. Its text and its JSON are decoded once, and shared by all readers."""

import io
import json
import logging
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar

import charset_normalizer
import msgspec

from emoflow.core import limits
from emoflow.core.errors import InputError, error_context, short_list
from emoflow.formats import archives
from emoflow.formats.garbled import repair_strings
from emoflow.formats.options import ReadOptions
from emoflow.formats.times import parse_time

log = logging.getLogger(__name__)

T = TypeVar("T")

FAULTY_RECORDS = "faulty records"

# In order of preference. If charset_normalizer may choose from all code pages, it misreads many
# short chats, even some that are valid UTF-8.
_ENCODINGS = ("utf_8", "utf_32", "utf_16", "cp1252")
_WINDOWS_TEXT = "Windows-1252 text"
_REPAIRED = "garbled characters repaired"
_MAX_CHAOS = 0.2
_LINE_END = re.compile(r"\r\n?")
# splitlines() would also split at characters such as U+2028, which a message can contain.
_LINE = re.compile(r"(.*)\n?")
_NOT_BLANK = re.compile(r"\S")
_JSON_START = re.compile(r"""\s*+(\[\s*+)?(\{\s*+(["'}]|$)|\]\s*$)""")


class NoConversationError(InputError):
    """A file has nothing that emoflow can read. In a folder, this is only a warning."""


class NoTextError(NoConversationError):
    """A file is empty, or is not text."""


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
    """For each reason, the line number of each item that was left out, or None if unknown."""
    findings: list[str] = field(default_factory=list)
    """What the reader decided about the file. It is shown in the "read as" log line."""
    first_line: int = 1

    def part(self, data: bytes, first_line: int) -> "Document":
        """A document for some of the file's lines. It shares `left_out` and `findings`."""
        return replace(self, data=data, first_line=first_line)

    @contextmanager
    def skip_bad_record(self) -> Iterator[None]:
        """Pass an InputError that is raised inside the block to `report_bad_record`."""
        try:
            yield
        except InputError as error:
            self.report_bad_record(error)

    def report_bad_record(self, error: InputError) -> None:
        """Give the error to `options.on_fault`. If there is no such handler, raise it."""
        if self.options.on_fault is None:
            raise error from None
        self.leave_out(FAULTY_RECORDS)
        self.options.on_fault(InputError(f"{self.name}: {error}"))

    def leave_out(self, reason: str, line: int | None = None) -> None:
        """Count something that is not read, for the warning after the file."""
        self.left_out[reason].append(line)

    def parse_timestamp(self, stamp: str | float | None) -> datetime | None:
        """Parse an ISO 8601 or Unix time. Any other is counted as left out."""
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
            where = f" ({describe_lines(lines)})" if lines else ""
            parts.append(f"{reason}: {len(places):,}{where}")
        if parts:
            self.warn(f"left out {'; '.join(parts)}")

    @cached_property
    def text(self) -> str:
        """The decoded text, with \\n for every line ending. For a Word file, its paragraphs."""
        if archives.has_part(self.data, archives.WORD_PART):
            return self._paragraphs()
        candidates = charset_normalizer.from_bytes(
            self.data, cp_isolation=list(_ENCODINGS), threshold=math.inf
        )
        best = min(
            candidates, key=lambda candidate: _ENCODINGS.index(candidate.encoding), default=None
        )
        is_windows_text = best is not None and best.encoding == "cp1252"
        if best is None or (is_windows_text and best.chaos > _MAX_CHAOS):
            place = f"line {self.first_line}: " if self.first_line > 1 else ""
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
        if is_windows_text and _WINDOWS_TEXT not in self.findings:
            self.findings.append(_WINDOWS_TEXT)
        return text

    def _paragraphs(self) -> str:
        import docx

        with archives.opening("Word file"):
            document = docx.Document(io.BytesIO(self.data))
            for _ in document.tables:
                self.leave_out("tables")
            return "\n\n".join(paragraph.text for paragraph in document.paragraphs)

    def repair(self, value: T) -> T:
        """A string or a JSON value, with garbled characters repaired."""
        repaired: T = repair_strings(value)
        if repaired != value and _REPAIRED not in self.findings:
            self.findings.append(_REPAIRED)
        return repaired

    def all_lines(self) -> Iterator[str]:
        """Every line, repaired, without its line ending."""
        for number, line in enumerate(_LINE.finditer(self.text), 1):
            limits.check_limit(number, limits.TEXT_LINES, "lines")
            yield self.repair(line[1])

    def lines(self) -> Iterator[tuple[int, str]]:
        return numbered_lines(self.all_lines())

    @property
    def is_json(self) -> bool:
        return _JSON_START.match(self.text) is not None

    @cached_property
    def json_values(self) -> list[tuple[int, Any]]:
        """Each top-level JSON value, with the number of the line on which it starts."""
        # Python writes NaN for a missing number, but JSON has only null. 1e999 would be infinite.
        decoder = json.JSONDecoder(parse_constant=_finite_or_none, parse_float=_finite_or_none)
        found = []
        line, start, end = self.first_line, 0, 0
        while next_value := _NOT_BLANK.search(self.text, end):
            line += self.text.count("\n", start, next_value.start())
            start = next_value.start()
            try:
                value, end = decoder.raw_decode(self.text, start)
                _check_depth(value)
            except json.JSONDecodeError as error:
                where = error.lineno + self.first_line - 1
                value_start = "" if where == line else f" in the value that starts on line {line}"
                raise InputError(
                    f"line {where}, column {error.colno}: not valid JSON"
                    f" ({error.msg.removesuffix(' at')}){value_start};"
                    " correct it or export it again"
                ) from None
            except (RecursionError, ValueError):
                raise InputError(
                    f"line {line}: the JSON is nested too deeply, or a number is too long;"
                    " simplify it"
                ) from None
            found.append((line, value))
        return found

    def json_items(self) -> Iterator[tuple[str, Any]]:
        """Each JSON value with its place in the file. A top-level list gives its items."""
        for line, value in self.json_values:
            if isinstance(value, list):
                yield from ((f"item {number}", item) for number, item in enumerate(value, 1))
            else:
                yield f"line {line}", value

    def json_items_as(self, shape: type[T]) -> Iterator[T]:
        """Each JSON item, repaired and converted to the msgspec type `shape`."""
        for place, value in self.json_items():
            with error_context(place):
                found = convert_json(self.repair(value), shape)
            yield found

    @property
    def first_object(self) -> dict[str, Any]:
        """The first JSON object, by which readers recognise a file. Empty if there is none."""
        first = next((value for _, value in self.json_items()), None) if self.is_json else None
        return first if isinstance(first, dict) else {}


def _finite_or_none(number: str) -> float | None:
    return float(number) if math.isfinite(float(number)) else None


def _check_depth(value: Any) -> None:
    """Raise RecursionError now for a value that would raise it when it is copied or written."""
    level = [value]
    for _ in range(limits.JSON_DEPTH):
        groups = (v.values() if type(v) is dict else v for v in level if type(v) in (dict, list))
        if not (level := [item for group in groups for item in group]):
            return
    raise RecursionError


def numbered_lines(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, stripped, with their numbers."""
    for number, line in enumerate(lines, 1):
        if stripped := line.strip().lstrip("\ufeff"):
            yield number, stripped


def describe_lines(numbers: list[int]) -> str:
    word = "lines" if len(numbers) > 1 else "line"
    return f"{word} {short_list(numbers)}"


def convert_json(value: object, shape: type[T]) -> T:
    """Convert parsed JSON to the msgspec type `shape`. Numbers may be given as strings."""
    try:
        return msgspec.convert(value, shape, strict=False)
    except (msgspec.ValidationError, UnicodeEncodeError) as error:
        raise InputError(f"{error}; correct it or export the file again") from None
