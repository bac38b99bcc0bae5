"""Reading any input: open it, detect its format, and hand it to that format's reader."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError, error_context
from emoflow.formats import archives, files, lines
from emoflow.formats.document import Document
from emoflow.formats.finishing import finish_reading
from emoflow.formats.folders import read_folder
from emoflow.formats.logs import openai
from emoflow.formats.options import ReadOptions
from emoflow.formats.registry import JSON_LINES_FORMATS, READERS, detect_format
from emoflow.formats.tables import delimited, json_rows

_OBJECT = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"')
_TRIED_LINES = 5


def read(path: str | Path, options: ReadOptions) -> Iterator[Conversation]:
    """The conversations in a file, a folder, an archive or standard input."""
    yield from read_opened(files.open_lazily(path, options))


def read_opened(opened: files.Opened) -> Iterator[Conversation]:
    """JSON Lines and a large CSV file are read bit by bit. Any other file is read whole."""
    if isinstance(opened, files.Folder):
        return read_folder(opened, read_opened)
    head = opened if isinstance(opened, Document) else opened.head
    if format := _line_format(head):
        each = io.BytesIO(opened.data) if isinstance(opened, Document) else opened.lines()
        return finish_reading(head, format, _read_lines(each, head, format))
    if isinstance(opened, Document):
        return read_document(opened)
    if _is_csv(head):
        return finish_reading(head, "csv", delimited.read_texts(opened.texts(), head))
    return read_document(opened.whole())


def read_document(document: Document) -> Iterator[Conversation]:
    with error_context(document.name):
        format = detect_format(document)
        found = list(READERS[format].read(document))
    return iter(list(finish_reading(document, format, found)))


def _line_format(head: Document) -> str | None:
    """The format of a file with a record a line. Its first lines may be the damaged ones."""
    if head.data.startswith(archives.MAGIC) or b"\0" in head.data[:4]:
        return None
    trial = Document(head.name, b"", head.options)
    start = io.BytesIO(head.data[: 2 * files.HEAD_BYTES])
    first = list(islice(lines.records(start, trial), _TRIED_LINES))
    if len(first) < 2 or not any(_OBJECT.match(part.data) for part in first):
        return None
    formats = [_format_or_none(part) if _OBJECT.match(part.data) else None for part in first]
    found = next(filter(None, formats), None)
    if found not in JSON_LINES_FORMATS or openai.is_bare_list(
        first[formats.index(found)].first_object
    ):
        return None
    return found if _OBJECT.match(first[0].data) or (len(first) > 2 and all(formats[1:])) else None


def _is_csv(head: Document) -> bool:
    # UTF-16 and UTF-32, which have NUL bytes, cannot be cut at the byte of a line's end.
    trial = Document(head.name, head.data, head.options)
    return b"\0" not in head.data and _format_or_none(trial) == "csv"


def _format_or_none(document: Document) -> str | None:
    try:
        format = detect_format(document)
        return format if format not in JSON_LINES_FORMATS or document.first_object else None
    except InputError:
        return None


def _read_lines(each: Iterable[bytes], head: Document, format: str) -> Iterator[Conversation]:
    parts = lines.records(each, head)
    if format == "json-rows":
        yield from json_rows.read_parts(parts, head)
        return
    for part in parts:
        with head.skip_bad_record():
            yield from READERS[format].read(part)
