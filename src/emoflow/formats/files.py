"""Open a file, standard input, a folder or a zip archive, and give its documents."""

import io
import mimetypes
import posixpath
import sys
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, BinaryIO

from emoflow.core import limits
from emoflow.core.errors import InputError, error_context
from emoflow.formats import archives, long_lists
from emoflow.formats.document import Document
from emoflow.formats.options import ReadOptions

STDIN = "-"

_MEDIA_TYPES = ("image/", "audio/", "video/", "application/pdf")
HEAD_BYTES = 2**20


@dataclass(frozen=True)
class LargeFile:
    """An open file of which only the first lines have been read. The rest can be read once."""

    head: Document
    rest: BinaryIO
    size: int
    """In bytes. 0 for a pipe, whose size is unknown."""

    @property
    def name(self) -> str:
        return self.head.name

    def read_whole(self) -> Document:
        with _errors_of_file(self.name), self.rest:
            limits.check_limit(self.size, limits.FILE_BYTES, "bytes")
            return self.head.part(_read_rest(self.head.data, self.rest), 1)

    def lines(self) -> Iterator[bytes]:
        yield from io.BytesIO(self.head.data)
        with _os_errors_as_input_errors(), self.rest:
            yield from iter(partial(self.rest.readline, limits.FILE_BYTES + 1), b"")

    def text_chunks(self) -> Iterator[str]:
        """The text in chunks of whole lines."""
        first, lines, size = 1, [], 0
        for number, line in enumerate(self.lines(), 1):
            lines.append(line)
            size += len(line)
            if size > HEAD_BYTES and line.strip():
                limits.check_limit(len(line), limits.FILE_BYTES, "bytes in one line")
                yield self.head.part(b"".join(lines), first).text
                first, lines, size = number + 1, [], 0
        if any(map(bytes.strip, lines)):
            yield self.head.part(b"".join(lines), first).text


@dataclass(frozen=True)
class Folder:
    """The files of a folder or an archive."""

    name: str
    members: list[str]
    """Relative paths in name order, without hidden files."""
    open: "Callable[[str], Opened]"
    options: ReadOptions


Opened = Document | LargeFile | Folder


def is_media(name: str) -> bool:
    """Whether the name is that of a picture, a recording or a PDF.

    Chat exports include such files, and they are too large to open just to check their format.
    """
    return (mimetypes.guess_type(name)[0] or "").startswith(_MEDIA_TYPES) or name.endswith(".webp")


def open_path(path: str | Path, options: ReadOptions) -> Document | Folder:
    opened = open_lazily(path, options)
    return opened.read_whole() if isinstance(opened, LargeFile) else opened


def open_lazily(path: str | Path, options: ReadOptions) -> Opened:
    """Like `open_path`, but only the start of a large file is read."""
    if path == STDIN:
        with _errors_of_file("stdin"):
            return open_stream("stdin", sys.stdin.buffer, options)
    path = Path(path)
    name = path.as_posix()
    with _errors_of_file(name), ExitStack() as closing:
        if path.is_dir():
            members = (f.relative_to(path).as_posix() for f in path.rglob("*") if f.is_file())
            return Folder(
                name,
                _without_hidden_files(members),
                lambda m: open_lazily(path / m, options),
                options,
            )
        file, size = closing.enter_context(path.open("rb")), path.stat().st_size
        # A zip on disk is read in place. A pipe cannot be reopened, so `open_stream` handles it.
        if path.is_file() and file.peek(4).startswith(archives.MAGIC):
            with archives.opening("archive"):
                archive = zipfile.ZipFile(path)
            if not _is_office_file(archive):
                return _open_archive(name, archive, options)
            limits.check_limit(size, limits.FILE_BYTES, "bytes")
        opened = open_stream(name, file, options, size)
        if isinstance(opened, LargeFile):
            closing.pop_all()
    if not isinstance(opened, Folder):
        document = opened.head if isinstance(opened, LargeFile) else opened
        document.neighbour = lambda relative: _open_neighbour(
            path.resolve().parent / relative, options
        )
    return opened


def open_document(path: str | Path) -> Document:
    """Open a single file. A folder or an archive is refused."""
    opened = open_path(path, ReadOptions())
    if isinstance(opened, Folder):
        raise InputError(f"{opened.name}: this is a folder or an archive; give one file")
    return opened


@contextmanager
def _errors_of_file(name: str) -> Iterator[None]:
    with error_context(name), _os_errors_as_input_errors():
        yield


@contextmanager
def _os_errors_as_input_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}); check the path") from None


def _open_neighbour(path: Path, options: ReadOptions) -> Document | None:
    opened = open_path(path, options) if path.is_file() else None
    return opened if isinstance(opened, Document) else None


def open_stream(name: str, file: BinaryIO, options: ReadOptions, size: int = 0) -> Opened:
    """Open an upload or a pipe. It has no neighbours, so it cannot cause other files to be read."""
    data = file.read(HEAD_BYTES)
    if data.startswith(archives.MAGIC):
        data = _read_rest(data, file)
        with archives.opening("archive"):
            archive = zipfile.ZipFile(io.BytesIO(data))
        if not _is_office_file(archive):
            return _open_archive(name, archive, options)
    elif size > limits.FILE_BYTES and long_lists.starts_list(data):
        with file:
            return _open_long_list(name, data, file, options, size)
    elif len(data) == HEAD_BYTES:
        data += file.readline(HEAD_BYTES)
        if data.endswith(b"\n"):
            return LargeFile(Document(name, data, options), file, size)
        limits.check_limit(size, limits.FILE_BYTES, "bytes")
        data = _read_rest(data, file)
    limits.check_limit(len(data), limits.FILE_BYTES, "bytes")
    return Document(name, data, options)


def _open_long_list(
    name: str, head: bytes, rest: IO[bytes], options: ReadOptions, size: int
) -> LargeFile:
    lines = long_lists.as_json_lines(head, rest)
    document = Document(name, lines.read(HEAD_BYTES) + lines.readline(), options)
    document.findings.append("a long list, whose items are counted as lines")
    return LargeFile(document, lines, size)


def _read_rest(head: bytes, rest: BinaryIO) -> bytes:
    data = head + rest.read(max(limits.FILE_BYTES + 1 - len(head), 0))
    limits.check_limit(len(data), limits.FILE_BYTES, "bytes")
    return data


def _is_office_file(archive: zipfile.ZipFile) -> bool:
    return not {archives.WORD_PART, archives.EXCEL_PART}.isdisjoint(archive.namelist())


def _is_file(entry: zipfile.ZipInfo) -> bool:
    # `is_dir` fails on an entry with no name.
    return bool(entry.filename) and not entry.is_dir()


def _open_archive(name: str, archive: zipfile.ZipFile, options: ReadOptions) -> Folder:
    entries = {info.filename: info for info in archive.infolist() if _is_file(info)}
    if "mimetype" in entries:
        raise InputError(
            "this is an OpenDocument file or an e-book; save it as .xlsx, .docx or text"
        )
    archives.check_size((e for n, e in entries.items() if not is_media(n)), limits.ARCHIVE_BYTES)

    def open_member_lazily(member: str) -> Opened:
        path, size = f"{name}/{member}", entries[member].file_size
        if size > limits.FILE_BYTES:
            with error_context(path), archives.opening("archive"), archive.open(member) as file:
                if long_lists.starts_list(head := file.read(HEAD_BYTES)):
                    return _open_long_list(path, head, file, options, size)
        return open_member(member)

    def open_member(member: str) -> Document:
        with error_context(f"{name}/{member}"), archives.opening("archive"):
            limits.check_limit(entries[member].file_size, limits.FILE_BYTES, "bytes")
            # Read only the declared size, so that a zip bomb is never fully unpacked.
            with archive.open(entries[member]) as file:
                data = file.read(entries[member].file_size)

        def neighbour(relative: str) -> Document | None:
            other = posixpath.normpath(posixpath.join(posixpath.dirname(member), relative))
            return open_member(other) if other in entries else None

        return Document(f"{name}/{member}", data, options, neighbour)

    return Folder(name, _without_hidden_files(iter(entries)), open_member_lazily, options)


def _without_hidden_files(members: Iterator[str]) -> list[str]:
    hidden = (".", "__MACOSX", "~$")
    return sorted(
        m for m in members if not any(p.startswith(hidden) for p in PurePosixPath(m).parts)
    )
