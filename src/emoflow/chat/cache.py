"""Store each usable reply in its own file, so that the same request is never paid for twice."""

import hashlib
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from weakref import WeakValueDictionary

import msgspec

from emoflow.chat.llm import Llm, Reply, Request
from emoflow.storage import cache_folder, replacing


class SavedReply(Reply, frozen=True):
    """It keeps what the earlier tries cost, so that a later run writes the same record."""

    faults: tuple[str, ...] = ()

    @classmethod
    def of(cls, replies: Sequence[Reply], faults: tuple[str, ...]) -> "SavedReply":
        return cls(
            text=replies[-1].text,
            is_cut_off=False,
            prompt_tokens=sum(reply.prompt_tokens for reply in replies),
            answer_tokens=sum(reply.answer_tokens for reply in replies),
            faults=faults,
        )


@dataclass(frozen=True)
class Entry:
    path: Path

    def read(self) -> SavedReply | None:
        try:
            return msgspec.json.decode(self.path.read_bytes(), type=SavedReply)
        except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
            return None

    def check_writable(self) -> None:
        """Lets an unwritable cache fail before a request is paid for."""
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        TemporaryFile(dir=self.path.parent).close()

    def write(self, reply: SavedReply) -> None:
        with replacing(self.path) as draft:
            draft.write_bytes(msgspec.json.encode(reply))


class ReplyCache:
    def __init__(self) -> None:
        self._folder = cache_folder() / "answers"
        # A reply may quote its conversation, so only the user may read this folder.
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._request_locks: WeakValueDictionary[Path, threading.Lock] = WeakValueDictionary()
        self._locks_lock = threading.Lock()

    @contextmanager
    def entry(self, llm: Llm, request: Request) -> Iterator[Entry]:
        """If another thread is sending the same request, this waits for that reply."""
        key = hashlib.sha256(msgspec.json.encode((llm.identity, request))).hexdigest()
        path = self._folder / key[:2] / f"{key}.json"
        with self._locks_lock:
            lock = self._request_locks.setdefault(path, threading.Lock())
        with lock:
            yield Entry(path)
