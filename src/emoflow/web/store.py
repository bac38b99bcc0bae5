"""A file of records under review. Each change is on the disk before it is confirmed."""

import hashlib
import threading
from collections.abc import Callable
from pathlib import Path

from emoflow.core.conversation import Conversation
from emoflow.core.errors import EmoflowError, InputError
from emoflow.formats import records
from emoflow.storage import replacing


class ConflictError(EmoflowError):
    """The change was made to a version that is no longer the saved one."""


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.records = records.load(path)
        self._file_state = self._read_file_state()
        # Each record is encoded once, so that a save only has to copy bytes.
        self._lines = list(map(_encode, self.records))
        self._earlier_versions: dict[tuple[int, str], Conversation] = {}
        self._lock = threading.Lock()

    def get(self, index: int) -> tuple[Conversation, str]:
        """A record and its revision. A change to the record must name that revision."""
        with self._lock:
            return self.records[index], _revision(self._lines[index])

    def change(
        self, index: int, revision: str, decide: Callable[[Conversation], Conversation]
    ) -> tuple[Conversation, str]:
        with self._lock:
            if revision != _revision(self._lines[index]):
                raise ConflictError(
                    "another tab changed this conversation first, and the page now shows that"
                    " version; make your change again"
                )
            if self._read_file_state() != self._file_state:
                raise ConflictError("another program changed the file; start the review again")
            record = decide(self.records[index])
            line = _encode(record)
            if line != self._lines[index]:
                self._write([*self._lines[:index], line, *self._lines[index + 1 :]])
            self._earlier_versions[index, revision] = self.records[index]
            self.records[index] = record
            return record, _revision(line)

    def earlier_version(self, index: int, revision: str) -> Conversation:
        """A version that the record had since this store was opened."""
        if (index, revision) not in self._earlier_versions:
            raise InputError("that change cannot be undone any more; use “Restore the original”")
        return self._earlier_versions[index, revision]

    def _write(self, lines: list[bytes]) -> None:
        with replacing(self.path) as draft, draft.open("wb", buffering=2**20) as out:
            out.writelines(lines)
        self._lines, self._file_state = lines, self._read_file_state()

    def _read_file_state(self) -> tuple[int, int]:
        found = self.path.stat()
        return found.st_mtime_ns, found.st_size


def _encode(record: Conversation) -> bytes:
    return records.line(record).encode(errors="backslashreplace")


def _revision(line: bytes) -> str:
    return hashlib.sha256(line).hexdigest()[:16]
