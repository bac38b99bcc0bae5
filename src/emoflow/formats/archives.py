"""Zip files, including Word and Excel files. They are read in place, never extracted to disk."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from emoflow.core import limits
from emoflow.core.errors import EmoflowError, InputError

MAGIC = b"PK\x03\x04"
WORD_PART = "word/document.xml"
EXCEL_PART = "xl/workbook.xml"


@contextmanager
def opening(kind: str) -> Iterator[None]:
    """Turn any exception in the block into an InputError that says the file is damaged.

    Libraries that open zip and Office files raise many kinds of exception for a damaged one.
    """
    try:
        yield
    except EmoflowError:
        raise
    except Exception as error:
        raise InputError(
            f"this {kind} is damaged or has a password ({type(error).__name__}); save it again"
        ) from None


def check_size(members: Iterable[zipfile.ZipInfo], limit: int) -> None:
    """Check the declared sizes. They can be trusted: zipfile never returns more than that."""
    members = list(members)
    sizes = [member.file_size for member in members]
    limits.check_limit(len(sizes), limits.ARCHIVE_FILES, "files in an archive")
    limits.check_limit(sum(sizes), limit, "bytes when unpacked")
    limits.check_unpacking(sum(sizes), sum(member.compress_size for member in members))


def has_part(data: bytes, part: str) -> bool:
    """Whether `data` is an Office file with this part. One that is too large is refused."""
    if not data.startswith(MAGIC):
        return False
    with opening("file"), zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_size(archive.infolist(), limits.FILE_BYTES)
        return part in archive.namelist()
