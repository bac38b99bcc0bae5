"""The table of formats in which results are written."""

import io
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple, TextIO, TypeVar

from emoflow.core.failure import Result
from emoflow.formats import records
from emoflow.formats.benchmarks import semeval
from emoflow.report import page, sheets, terminal
from emoflow.report.rows import TABLES

T = TypeVar("T")
Write = Callable[[Iterable[Result], TextIO], None]


class Writer(NamedTuple):
    write: Write
    media_type: str
    endings: tuple[str, ...] = ()
    """The endings of a file's name that choose this writer."""
    is_binary: bool = False
    has_rows: bool = False
    """Whether `write` takes the keyword `rows`, which is one of ROWS."""


_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

WRITERS = {
    "text": Writer(terminal.write, "text/plain"),
    "jsonl": Writer(records.write, "application/x-ndjson", (".jsonl", ".ndjson")),
    "csv": Writer(sheets.write_csv, "text/csv", (".csv",), has_rows=True),
    "xlsx": Writer(sheets.write_xlsx, _XLSX, (".xlsx",), is_binary=True, has_rows=True),
    "html": Writer(page.write, "text/html", (".html", ".htm")),
    "semeval": Writer(semeval.write, "application/json", (".json",)),
}
ROWS = tuple(TABLES)
ROWS_DESCRIPTION = "what a row of the CSV is, or which sheet comes first (default: triplets)"
FORMATS_WITH_ROWS = tuple(name for name, writer in WRITERS.items() if writer.has_rows)


def find_writer(format: str, rows: str | None = None) -> Write:
    """`rows` has no effect on a format that is not a table."""
    if rows and format in FORMATS_WITH_ROWS:
        write: Callable[..., None] = WRITERS[format].write
        return partial(write, rows=rows)
    return WRITERS[format].write


def to_bytes(results: Iterable[Result], format: str, rows: str | None = None) -> bytes:
    """What a file of that format would hold."""
    return written_bytes(find_writer(format, rows), results)


def written_bytes(write: Callable[[T, TextIO], None], value: T) -> bytes:
    content = io.BytesIO()
    out = io.TextIOWrapper(content, encoding="utf-8", errors="backslashreplace", newline="")
    write(value, out)
    out.flush()
    return content.getvalue()
