"""Store each reply in its own file, so that the same request is never paid for twice."""

import hashlib
import threading
from pathlib import Path
from weakref import WeakValueDictionary

import msgspec

from emoflow.chat.llm import Llm, Reply, Request
from emoflow.storage import cache_folder, replacing


class ReplyCache:
    def __init__(self) -> None:
        self._folder = cache_folder() / "answers"
        # A reply may quote its conversation, so only the user may read this folder.
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._request_locks: WeakValueDictionary[Path, threading.Lock] = WeakValueDictionary()
        self._locks_lock = threading.Lock()

    def get_or_request(self, llm: Llm, request: Request) -> tuple[Reply, bool]:
        """The reply, and whether it came from the cache.

        If the same request is already being sent by another thread, this waits for that reply.
        """
        key = hashlib.sha256(msgspec.json.encode((llm.identity, request))).hexdigest()
        path = self._folder / key[:2] / f"{key}.json"
        with self._locks_lock:
            lock = self._request_locks.setdefault(path, threading.Lock())
        with lock:
            try:
                return msgspec.json.decode(path.read_bytes(), type=Reply), True
            except (FileNotFoundError, msgspec.DecodeError):
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Open the file first, so that an unwritable cache fails before the request is paid for.
            with replacing(path) as draft:
                reply = llm.complete(request)
                draft.write_bytes(msgspec.json.encode(reply))
            return reply, False
