"""The input formats, and reading a file, a folder or an archive in whichever ones it holds."""

import io
import logging
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Protocol

from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError, at, listed, shown
from emoflow.formats import archives, files, lines, records
from emoflow.formats.benchmarks import ecf, reccon, semeval
from emoflow.formats.chats import discord, discord_text, slack, telegram, whatsapp
from emoflow.formats.document import Document, NoConversationError, NoFormatError, NoTextError
from emoflow.formats.finishing import finished
from emoflow.formats.logs import convokit, openai, sharegpt
from emoflow.formats.meetings import otter, screenplay, srt, teams, transcript, vtt
from emoflow.formats.options import ReadOptions
from emoflow.formats.speech import assemblyai, aws_analytics, aws_transcribe, deepgram, whisper
from emoflow.formats.tables import delimited, json_rows, parquet, xlsx
from emoflow.formats.unread import refuse_unread_kinds

log = logging.getLogger(__name__)


class Reader(Protocol):
    def recognises(self, document: Document) -> bool: ...

    def read(self, document: Document) -> Iterator[Conversation]: ...


# The first that recognises a file reads it: binary formats, JSON, then text from strict to loose.
READERS: dict[str, Reader] = {
    "xlsx": xlsx,
    "parquet": parquet,
    "assemblyai": assemblyai,
    "records": records,
    "semeval": semeval,
    "reccon": reccon,
    "aws-analytics": aws_analytics,
    "aws-transcribe": aws_transcribe,
    "deepgram": deepgram,
    "whisper": whisper,
    "slack": slack,
    "discord": discord,
    "telegram": telegram,
    "openai": openai,
    "sharegpt": sharegpt,
    "convokit": convokit,
    "json-rows": json_rows,
    "discord-text": discord_text,
    "vtt": vtt,
    "teams": teams,
    "srt": srt,
    "ecf": ecf,
    "csv": delimited,
    "whatsapp": whatsapp,
    "otter": otter,
    "transcript": transcript,
    "screenplay": screenplay,
}
_SIDE_FILES = slack.SIDE_FILES | convokit.SIDE_FILES
_BY_LINE = ("records", "openai", "sharegpt", "json-rows")
_OBJECT = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"')
_TRIED_LINES = 5
_DATA_ENDINGS = tuple(".csv .docx .json .jsonl .ndjson .parquet .srt .tsv .vtt .xlsx .zip".split())


def read(path: str | Path, options: ReadOptions) -> Iterator[Conversation]:
    """The conversations in a file, a folder, an archive or standard input."""
    yield from read_opened(files.begin(path, options))


def read_opened(opened: Document | files.Large | files.Bundle) -> Iterator[Conversation]:
    """JSON Lines and a large CSV file are read bit by bit. Any other file is read whole."""
    if isinstance(opened, files.Bundle):
        return _read_bundle(opened)
    head = opened if isinstance(opened, Document) else opened.head
    if format := _line_format(head):
        each = io.BytesIO(opened.data) if isinstance(opened, Document) else opened.lines()
        return finished(head, format, _read_lines(each, head, format))
    if isinstance(opened, Document):
        return read_document(opened)
    if _is_csv(head):
        return finished(head, "csv", delimited.read_texts(opened.texts(), head))
    return read_document(opened.whole())


def read_document(document: Document) -> Iterator[Conversation]:
    with at(document.name):
        format = _recognise(document)
        found = list(READERS[format].read(document))
    return iter(list(finished(document, format, found)))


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
    if found not in _BY_LINE or openai.is_bare_list(first[formats.index(found)].first_object):
        return None
    return found if _OBJECT.match(first[0].data) or (len(first) > 2 and all(formats[1:])) else None


def _is_csv(head: Document) -> bool:
    # UTF-16 and UTF-32, which have NUL bytes, cannot be cut at the byte of a line's end.
    trial = Document(head.name, head.data, head.options)
    return b"\0" not in head.data and _format_or_none(trial) == "csv"


def _format_or_none(document: Document) -> str | None:
    try:
        format = _recognise(document)
        return format if format not in _BY_LINE or document.first_object else None
    except InputError:
        return None


def _read_lines(each: Iterable[bytes], head: Document, format: str) -> Iterator[Conversation]:
    parts = lines.records(each, head)
    if format == "json-rows":
        yield from json_rows.read_parts(parts, head)
        return
    for part in parts:
        with head.record():
            yield from READERS[format].read(part)


def _recognise(document: Document) -> str:
    if format := document.options.format:
        if format not in READERS:
            raise InputError(f"{shown(format)} is not a format; use one of {', '.join(READERS)}")
        return format
    refuse_unread_kinds(document.data)
    for name, reader in READERS.items():
        if reader.recognises(document):
            return name
    if document.is_json and not any(document.objects()):
        raise NoConversationError("there is no conversation in it; give another file")
    if document.is_json:
        raise NoConversationError(
            "this JSON is in no format that emoflow knows; name its text with --text-column, or"
            ' write each conversation as {"utterances": [{"speaker": "Ana", "text": "…"}]}'
        )
    raise NoFormatError(
        "the format was not recognised; write each turn as `Name: text`, or name it with --from"
    )


def _read_bundle(bundle: files.Bundle) -> Iterator[Conversation]:
    """Files with no conversation are reported; a file that has one and is faulty is refused."""
    folders = defaultdict(list)
    for member in bundle.members:
        folders[posixpath.dirname(member)].append(member)
    passed_over: list[str] = []
    found = 0
    for members in folders.values():
        for opened in _opened(bundle, members, passed_over):
            with bundle.options.apart():
                try:
                    for conversation in read_opened(opened):
                        found += 1
                        yield conversation
                except NoConversationError as error:
                    _pass_over(opened.name, error, bundle.options)
    if passed_over:
        log.warning("%s: left out media files: %s", bundle.name, listed(passed_over))
    if not found:
        raise NoConversationError(
            f"{bundle.name}: no file in it holds a conversation; check the path"
        )


def _pass_over(name: str, error: NoConversationError, options: ReadOptions) -> None:
    """A folder may hold notes and pictures, but a file that belies its ending is damaged."""
    if posixpath.basename(name) in _SIDE_FILES:
        return
    ending = posixpath.splitext(name)[1].lower()
    is_damaged = (isinstance(error, NoTextError) and ending in (*_DATA_ENDINGS, ".txt")) or (
        isinstance(error, NoFormatError) and ending in _DATA_ENDINGS
    )
    if is_damaged and options.on_fault:
        options.on_fault(error)
    else:
        log.warning("left out %s", error)


def _opened(
    bundle: files.Bundle, members: list[str], passed_over: list[str]
) -> Iterator[Document | files.Large | files.Bundle]:
    """One folder's files. A Slack channel's day files come as one, since threads cross days."""
    days = []
    for member in members:
        if files.is_media(member):
            passed_over.append(member)
            continue
        with bundle.options.apart():
            opened = bundle.open(member)
            if isinstance(opened, files.Large) and slack.is_named_as_day(member):
                opened = opened.whole()
            if isinstance(opened, Document) and slack.is_day_file(opened):
                days.append(opened)
            else:
                yield opened
    if days:
        yield slack.channel(days)
