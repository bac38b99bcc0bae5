"""A file of records under review. Each change is on the disk before it is acknowledged."""

import hashlib
import threading
from collections.abc import Callable
from pathlib import Path

from emoflow.core.conversation import Conversation
from emoflow.core.errors import EmoflowError
from emoflow.formats import records
from emoflow.storage import replacing


class ConflictError(EmoflowError):
    """The change was made to a version that is no longer the saved one."""


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.records = records.load(path)
        self._stamp = self._on_disk()
        self._lines = list(map(_line, self.records))
        self._lock = threading.Lock()

    def get(self, index: int) -> tuple[Conversation, str]:
        """A record, and the revision that a change to it must name."""
        with self._lock:
            return self.records[index], _revision(self._lines[index])

    def change(
        self, index: int, revision: str, decide: Callable[[Conversation], Conversation]
    ) -> tuple[Conversation, str]:
        with self._lock:
            if revision != _revision(self._lines[index]):
                raise ConflictError("another tab changed this conversation first; here is its work")
            if self._on_disk() != self._stamp:
                raise ConflictError("another program changed the file; start the review again")
            record = decide(self.records[index])
            lines = [*self._lines[:index], _line(record), *self._lines[index + 1 :]]
            with replacing(self.path) as draft, draft.open("wb") as out:
                out.writelines(lines)
            self.records[index], self._lines, self._stamp = record, lines, self._on_disk()
            return record, _revision(lines[index])

    def _on_disk(self) -> tuple[int, int]:
        found = self.path.stat()
        return found.st_mtime_ns, found.st_size


def _line(record: Conversation) -> bytes:
    return records.line(record).encode(errors="backslashreplace")


def _revision(line: bytes) -> str:
    return hashlib.sha256(line).hexdigest()[:16]
