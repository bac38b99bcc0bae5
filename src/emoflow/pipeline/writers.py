"""The table of formats in which results are written."""

import io
from collections.abc import Callable, Iterable
from typing import NamedTuple, TextIO

from emoflow.core.failure import Result
from emoflow.formats import records
from emoflow.formats.benchmarks import semeval
from emoflow.report import page, sheets, terminal

Write = Callable[[Iterable[Result], TextIO], None]


class Writer(NamedTuple):
    write: Write
    media_type: str
    endings: tuple[str, ...] = ()
    """The endings of a file's name that choose this writer."""
    is_binary: bool = False


_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

WRITERS = {
    "text": Writer(terminal.write, "text/plain"),
    "jsonl": Writer(records.write, "application/x-ndjson", (".jsonl", ".ndjson")),
    "csv": Writer(sheets.write_csv, "text/csv", (".csv",)),
    "xlsx": Writer(sheets.write_xlsx, _XLSX, (".xlsx",), is_binary=True),
    "html": Writer(page.write, "text/html", (".html", ".htm")),
    "semeval": Writer(semeval.write, "application/json", (".json",)),
}


def to_bytes(results: Iterable[Result], format: str) -> bytes:
    """What a file of that format would hold."""
    content = io.BytesIO()
    out = io.TextIOWrapper(content, encoding="utf-8", errors="backslashreplace", newline="")
    WRITERS[format].write(results, out)
    out.flush()
    return content.getvalue()
