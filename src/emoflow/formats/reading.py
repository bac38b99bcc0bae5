"""Reading any input: open it, detect its format, and hand it to that format's reader."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from emoflow.core import limits
from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError, error_context
from emoflow.formats import archives, files
from emoflow.formats.document import Document
from emoflow.formats.finishing import finish_reading
from emoflow.formats.folders import read_folder
from emoflow.formats.logs import openai
from emoflow.formats.mail import mailboxes
from emoflow.formats.options import ReadOptions
from emoflow.formats.registry import JSON_LINES_FORMATS, READERS, detect_format
from emoflow.formats.tables import delimited, json_rows

_OBJECT = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"')
_TRIED_LINES = 5
# A line that starts with one of these continues the JSON value on the line above.
_CONTINUATION_BYTES = b" \t\r\n}]"


def read(path: str | Path, options: ReadOptions) -> Iterator[Conversation]:
    """The conversations in a file, a folder, an archive or standard input."""
    yield from read_opened(files.open_lazily(path, options))


def read_mail_files(paths: Sequence[str], options: ReadOptions) -> Iterator[Conversation]:
    """Thread the mails of several files together. Their source is the folder that has them all."""
    above = (f for f in Path(paths[0]).parents if all(Path(p).is_relative_to(f) for p in paths))
    name = next(above, Path()).as_posix()
    folder = files.Folder(name, list(paths), partial(files.open_lazily, options=options), options)
    return read_folder(folder, read_opened)


def read_opened(opened: files.Opened) -> Iterator[Conversation]:
    """JSON Lines, and large CSV files and mailboxes, are streamed. Other files are read whole."""
    if isinstance(opened, files.Folder):
        return read_folder(opened, read_opened)
    head = opened if isinstance(opened, Document) else opened.head
    if isinstance(opened, files.LargeFile) and mailboxes.is_mail(opened):
        return finish_reading(head, "email", mailboxes.read(opened))
    if format := _line_format(head):
        each = io.BytesIO(opened.data) if isinstance(opened, Document) else opened.lines()
        return finish_reading(head, format, _read_lines(each, head, format))
    if isinstance(opened, Document):
        return read_document(opened)
    if _is_csv(head):
        return finish_reading(head, "csv", delimited.read_chunks(opened.text_chunks(), head))
    return read_document(opened.read_whole())


def read_document(document: Document) -> Iterator[Conversation]:
    with error_context(document.name):
        format = detect_format(document)
        found = list(READERS[format].read(document))
    return iter(list(finish_reading(document, format, found)))


def _line_format(head: Document) -> str | None:
    """The format, if the file has one record on each line.

    Several lines are tried, because the first ones may be damaged.
    """
    if head.data.startswith(archives.MAGIC) or b"\0" in head.data[:4]:
        return None
    trial = Document(head.name, b"", head.options)
    start = io.BytesIO(head.data[: 2 * files.HEAD_BYTES])
    parts = list(islice(_split_records(start, trial), _TRIED_LINES))
    if len(parts) < 2:
        return None
    formats = [_format_or_none(part) if _OBJECT.match(part.data) else None for part in parts]
    format = next(filter(None, formats), None)
    if format not in JSON_LINES_FORMATS:
        return None
    if openai.is_bare_list(parts[formats.index(format)].first_object):
        return None  # Each line is one message, not one conversation.
    starts_with_object = _OBJECT.match(parts[0].data) is not None
    only_first_is_damaged = len(parts) > 2 and all(formats[1:])
    return format if starts_with_object or only_first_is_damaged else None


def _is_csv(head: Document) -> bool:
    # NUL bytes mean UTF-16 or UTF-32, which cannot be split into lines at the byte \n.
    trial = Document(head.name, head.data, head.options)
    return b"\0" not in head.data and _format_or_none(trial) == "csv"


def _format_or_none(document: Document) -> str | None:
    try:
        format = detect_format(document)
        return format if format not in JSON_LINES_FORMATS or document.first_object else None
    except InputError:
        return None


def _read_lines(each: Iterable[bytes], head: Document, format: str) -> Iterator[Conversation]:
    parts = _split_records(each, head)
    if format == "json-rows":
        yield from json_rows.read_parts(parts, head)
        return
    for part in parts:
        with head.skip_bad_record():
            yield from READERS[format].read(part)


def _split_records(lines: Iterable[bytes], head: Document) -> Iterator[Document]:
    """One document for each record of JSON Lines, so that a bad record affects no other."""
    first_line, record = 1, bytearray()
    for number, line in enumerate(lines, 1):
        if line[0] not in _CONTINUATION_BYTES:
            if record.strip():
                yield head.part(bytes(record), first_line)
            first_line, record = number, bytearray()
        record += line
        if len(record) > limits.FILE_BYTES:
            with error_context(f"from line {first_line} on, nothing was read"):
                limits.check_limit(len(record), limits.FILE_BYTES, "bytes in one record")
    if record.strip():
        yield head.part(bytes(record), first_line)
