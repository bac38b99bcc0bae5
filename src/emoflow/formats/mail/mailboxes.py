"""Files of e-mail: one mail (.eml, Maildir, Apple's .emlx), or many (.mbox)."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from emoflow.core import limits
from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError, error_context
from emoflow.formats.document import Document
from emoflow.formats.files import LargeFile
from emoflow.formats.mail.parsing import parse_mail
from emoflow.formats.mail.threads import Threads

ENDINGS = (".eml", ".emlx", ".mbox")

_HEAD_BYTES = 2**17
_HEADER = re.compile(rb"([!-9;-~]{1,100}):|[ \t]")
# Headers that only mail programs write, and those that a person could also type above a transcript.
_TECHNICAL_HEADERS = frozenset(
    b"message-id mime-version content-type content-transfer-encoding received return-path"
    b" delivered-to in-reply-to".split()
)
_VISIBLE_HEADERS = frozenset(b"from to cc bcc date sent subject reply-to references".split())
# Python's mailbox module needs a path, and starts a new mail at any line that begins with "From ".
_SEPARATOR = re.compile(
    rb"From (?:.{0,200}\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b.{0,20}\d:\d\d.{0,30}"
    rb"|[^\s@]{1,100}@\S{1,100}|MAILER-DAEMON|-?)\s*"
)
_ESCAPED_FROM = re.compile(rb">+From ")
# Apple Mail writes the mail's length above it, and its own settings below it.
_EMLX_LENGTH = re.compile(rb"\d{1,8}\s*")


def recognises(document: Document) -> bool:
    lines = _plain_bytes(document)[:_HEAD_BYTES].splitlines()
    is_mailbox = bool(lines and _SEPARATOR.fullmatch(lines[0]))
    has_prefix = is_mailbox or bool(lines and _EMLX_LENGTH.fullmatch(lines[0]))
    names, has_address = set(), False
    for line in lines[has_prefix:]:
        header = _HEADER.match(line)
        if header is None:
            break
        if header[1]:
            names.add(header[1].lower())
        has_address |= b"@" in line
    if names.isdisjoint((b"from", b"subject", b"message-id")):
        return False
    if is_mailbox or not names.isdisjoint(_TECHNICAL_HEADERS):
        return True
    others = {name for name in names - _VISIBLE_HEADERS if not name.startswith(b"x-")}
    return has_address and len(names) > 1 and b"from" in names and not others


def is_mail(file: Document | LargeFile) -> bool:
    """Whether the file is mail, and the user has not named another format."""
    head = _head(file)
    with suppress(InputError):  # The reader that gets the file reports its fault.
        return head.options.format in (None, "email") and recognises(head)
    return False


def read(document: Document | LargeFile) -> Iterator[Conversation]:
    threads = Threads(_head(document))
    add_mails(document, threads)
    yield from threads.conversations()


def add_mails(file: Document | LargeFile, threads: Threads) -> None:
    """A large file is read line by line, so that a mailbox can be of any size."""
    lines = file.lines() if isinstance(file, LargeFile) else _lines(_plain_bytes(file))
    for number, data in _split_mails(lines):
        with _head(file).skip_bad_record(), error_context(f"the mail on line {number}"):
            limits.check_limit(len(data), limits.FILE_BYTES, "bytes")
            threads.add(parse_mail(data))


def _head(file: Document | LargeFile) -> Document:
    return file if isinstance(file, Document) else file.head


def _lines(data: bytes) -> Iterator[bytes]:
    return io.BytesIO(data if b"\n" in data else data.replace(b"\r", b"\n"))


def _plain_bytes(document: Document) -> bytes:
    """Undo what a text editor may add when it saves a mail: a byte order mark, or UTF-16."""
    data = document.data
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
        data = document.text.encode()
    return data.removeprefix(codecs.BOM_UTF8).lstrip(b"\r\n")


def _split_mails(lines: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    """Each mail with the number of its first line."""
    lines = iter(lines)
    first = next((line for line in lines if line.strip()), b"").removeprefix(codecs.BOM_UTF8)
    if _EMLX_LENGTH.fullmatch(first):
        yield 1, bytes(islice(chain.from_iterable(lines), int(first)))
        return
    is_mailbox = _SEPARATOR.fullmatch(first) is not None
    start, mail = 1, bytearray()
    for number, line in enumerate(chain([first], lines), 1):
        if is_mailbox and _SEPARATOR.fullmatch(line):
            if mail:
                yield start, bytes(mail)
            start, mail = number, bytearray()
        elif len(mail) <= limits.FILE_BYTES:
            mail += line[1:] if is_mailbox and _ESCAPED_FROM.match(line) else line
    if mail:
        yield start, bytes(mail)
