"""From a path to the documents under it: a file, standard input, a folder or a zip."""

import io
import mimetypes
import posixpath
import sys
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from emoflow.core import limits
from emoflow.core.errors import InputError, at
from emoflow.formats import archives
from emoflow.formats.document import Document
from emoflow.formats.options import ReadOptions

STDIN = "-"

_MEDIA = ("image/", "audio/", "video/", "application/pdf")


@dataclass(frozen=True)
class Bundle:
    """The files of a folder or an archive."""

    name: str
    members: list[str]
    """Relative paths in name order, without hidden files."""
    open: "Callable[[str], Document | Bundle]"


def is_media(name: str) -> bool:
    """Pictures and recordings come with chat exports, and are too large to open only to look."""
    return (mimetypes.guess_type(name)[0] or "").startswith(_MEDIA) or name.endswith(".webp")


def open_path(path: str | Path, options: ReadOptions) -> Document | Bundle:
    if path == STDIN:
        with _reading("stdin"):
            return _open_stream("stdin", sys.stdin.buffer, options)
    path = Path(path)
    name = path.as_posix()
    with _reading(name):
        if path.is_dir():
            members = (f.relative_to(path).as_posix() for f in path.rglob("*") if f.is_file())
            return Bundle(name, _visible(members), lambda member: open_path(path / member, options))
        with path.open("rb") as file:
            # A pipe cannot be read twice, so only a real file is looked at first.
            if path.is_file() and file.peek(4).startswith(archives.MAGIC):
                with archives.opening("archive"):
                    archive = zipfile.ZipFile(path)
                if not _is_office_file(archive):
                    return _open_archive(name, archive, options)
            limits.check_limit(path.stat().st_size, limits.FILE_BYTES, "bytes")
            opened = _open_stream(name, file, options)
    if isinstance(opened, Document):
        opened.neighbour = lambda relative: _on_disk(path.resolve().parent / relative, options)
    return opened


def open_document(path: str | Path) -> Document:
    """A single file."""
    opened = open_path(path, ReadOptions())
    if isinstance(opened, Bundle):
        raise InputError(f"{opened.name}: this is a folder or an archive; give one file")
    return opened


@contextmanager
def _reading(name: str) -> Iterator[None]:
    with at(name):
        try:
            yield
        except OSError as error:
            raise InputError(f"cannot be read ({error.strerror}); check the path") from None


def _on_disk(path: Path, options: ReadOptions) -> Document | None:
    opened = open_path(path, options) if path.is_file() else None
    return opened if isinstance(opened, Document) else None


def _open_stream(name: str, file: BinaryIO, options: ReadOptions) -> Document | Bundle:
    data = file.read(limits.FILE_BYTES + 1)
    limits.check_limit(len(data), limits.FILE_BYTES, "bytes")
    if data.startswith(archives.MAGIC):
        with archives.opening("archive"):
            archive = zipfile.ZipFile(io.BytesIO(data))
        if not _is_office_file(archive):
            return _open_archive(name, archive, options)
    return Document(name, data, options)


def _is_office_file(archive: zipfile.ZipFile) -> bool:
    return not {archives.WORD_PART, archives.EXCEL_PART}.isdisjoint(archive.namelist())


def _open_archive(name: str, archive: zipfile.ZipFile, options: ReadOptions) -> Bundle:
    entries = {info.filename: info for info in archive.infolist() if not info.is_dir()}
    if "mimetype" in entries:
        raise InputError(
            "this is an OpenDocument file or an e-book; save it as .xlsx, .docx or text"
        )
    archives.check_size((e for n, e in entries.items() if not is_media(n)), limits.ARCHIVE_BYTES)

    def open_member(member: str) -> Document:
        with at(f"{name}/{member}"), archives.opening("archive"):
            limits.check_limit(entries[member].file_size, limits.FILE_BYTES, "bytes")
            # With a size, so that no more than it declares is ever inflated.
            with archive.open(entries[member]) as file:
                data = file.read(entries[member].file_size)

        def neighbour(relative: str) -> Document | None:
            other = posixpath.normpath(posixpath.join(posixpath.dirname(member), relative))
            return open_member(other) if other in entries else None

        return Document(f"{name}/{member}", data, options, neighbour)

    return Bundle(name, _visible(iter(entries)), open_member)


def _visible(members: Iterator[str]) -> list[str]:
    hidden = (".", "__MACOSX", "~$")
    return sorted(
        m for m in members if not any(p.startswith(hidden) for p in PurePosixPath(m).parts)
    )
