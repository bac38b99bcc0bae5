"""Split a CSV's text into rows. A stray quote must not swallow the rows that follow it."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence

from emoflow.core import limits
from emoflow.core.errors import InputError
from emoflow.formats.document import Document

_LINE = re.compile(r".*\n|.+")
_DIGITS = re.compile(r"\d+")
_REMEMBERED_ROWS = 50
_TRIED_LINES = 100
# A cell of this many lines gets a warning if each of them is as wide as the table.
_DOUBTFUL_LINES = 10
_FIX = 'write a " in quoted text as ""'


class _Lines:
    """The lines for `csv.reader`. Those of the current row are kept, and can be read again."""

    def __init__(self, chunks: Iterable[str]) -> None:
        self._new = (line[0] for text in chunks for line in _LINE.finditer(text))
        self._again: deque[str] = deque()
        self.of_row: list[str] = []
        self.first_number = 1
        self.was_read_before = False
        self._characters = 0

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._again.popleft() if self._again else next(self._new)
        self.of_row.append(line)
        self._characters += len(line)
        if self._characters > limits.ROW_CHARS or len(self.of_row) > limits.ROW_LINES:
            raise InputError(
                f"line {self.first_number}: the row is over the limit of {limits.ROW_CHARS:,}"
                f" characters or {limits.ROW_LINES:,} lines; shorten it, or close its quote"
            )
        return line

    def start_row(self) -> None:
        self.first_number += len(self.of_row)
        self.of_row, self._characters = [], 0
        self.was_read_before = len(self._again) > 1

    def keep_only_first(self) -> None:
        self._again.extendleft(reversed(self.of_row[1:]))
        del self.of_row[1:]


def parse_rows(
    chunks: Iterable[str], separator: str, checked: Document | None = None
) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, each with its line number.

    If `checked` is given, quotes are checked strictly, and a bad row is reported to that document.
    """
    csv.field_size_limit(max(csv.field_size_limit(), limits.ROW_CHARS))
    lines = _Lines(chunks)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=bool(checked))
    earlier_rows: deque[list[str]] = deque(maxlen=_REMEMBERED_ROWS)
    while True:
        lines.start_row()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if _has_swallowed_rows(lines, separator, earlier_rows):
                lines.keep_only_first()
            _report_open_quote(lines, error, checked)
            continue
        if checked and len(lines.of_row) > 1:
            cells = _without_swallowed_rows(cells, lines, separator, earlier_rows, checked)
        if any(map(str.strip, cells)):
            earlier_rows.append(cells)
            yield lines.first_number, cells


def _report_open_quote(lines: _Lines, error: csv.Error, checked: Document | None) -> None:
    first, last = lines.first_number, lines.first_number + len(lines.of_row) - 1
    extent = f", and runs on to line {last}" if last > first else ""
    fault = InputError(f"line {first}: a quote is not closed properly ({error}){extent}; {_FIX}")
    if checked is None:
        raise fault from None
    checked.report_bad_record(fault)


def _without_swallowed_rows(
    cells: list[str],
    lines: _Lines,
    separator: str,
    earlier_rows: Sequence[list[str]],
    document: Document,
) -> list[str]:
    """Two stray quotes are valid CSV: the rows between them become a part of one cell."""
    extent = f"lines {lines.first_number} to {lines.first_number + len(lines.of_row) - 1}"
    if _has_swallowed_rows(lines, separator, earlier_rows):
        document.warn(f"{extent} are between two stray quotes, and were read as rows; {_FIX}")
        lines.keep_only_first()
        return _split_with_stray_quote(lines.of_row[0], separator)
    inner_lines = [line.strip(" \n") for line in lines.of_row[1:_TRIED_LINES] if line.strip()]
    if _may_be_rows(inner_lines, separator, len(cells)):
        document.warn(f"{extent} were read as one row; if they are several, {_FIX}")
    return cells


def _may_be_rows(lines: Sequence[str], separator: str, width: int) -> bool:
    """In a sentence, a comma has a space after it or ends the line. Between cells it does not."""
    if width > 1 and len(lines) > 1:
        counts = (line[:-1].count(separator) - line.count(f"{separator} ") for line in lines)
        if all(count >= width - 1 for count in counts):
            return True
    widths = {line.count(separator) + 1 for line in lines}
    return len(lines) >= _DOUBTFUL_LINES and widths == {width}


def _has_swallowed_rows(lines: _Lines, separator: str, earlier_rows: Sequence[list[str]]) -> bool:
    """Whether the row's later lines are as wide as the table, and have cells like the other rows'.

    The width alone proves nothing: each line of a mail can have one comma.
    """
    # A line is read twice at most, so the time stays linear.
    if lines.was_read_before or not earlier_rows:
        return False
    first_row = _split_with_stray_quote(lines.of_row[0], separator)
    width = len(earlier_rows[-1])
    rows = [line.split(separator) for line in lines.of_row[1:_TRIED_LINES] if line.strip()]
    if width < 2 or len(first_row) < width or not rows or any(len(row) < width for row in rows):
        return False
    known = {shape for row in (*earlier_rows, first_row) for shape in _shapes(row)}
    return 2 * sum(not known.isdisjoint(_shapes(row)) for row in rows) > len(rows)


def _shapes(row: Sequence[str]) -> set[tuple[int, str]]:
    """Each cell with its position. Ids and times are equal here, because digits are ignored."""
    cells = (_DIGITS.sub("0", cell[:100].strip()) for cell in row)
    return {(position, cell) for position, cell in enumerate(cells) if cell}


def _split_with_stray_quote(line: str, separator: str) -> list[str]:
    """Split a line whose last quote is never closed. That quote stays in the text."""
    *closed, rest = next(csv.reader([line], delimiter=separator, skipinitialspace=True)) or [""]
    return [*closed, *f'"{rest}'.rstrip("\n").split(separator)]
