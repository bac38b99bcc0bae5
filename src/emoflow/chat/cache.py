"""Replies on disk, one file each, so that none is paid for twice."""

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
        # A reply may quote its conversation, so only the user may look inside.
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._asking: WeakValueDictionary[Path, threading.Lock] = WeakValueDictionary()
        self._guard = threading.Lock()

    def reply(self, llm: Llm, request: Request) -> tuple[Reply, bool]:
        """The reply, and whether it was here already. Equal requests wait for the first."""
        key = hashlib.sha256(msgspec.json.encode((llm.identity, request))).hexdigest()
        path = self._folder / key[:2] / f"{key}.json"
        with self._guard:
            lock = self._asking.setdefault(path, threading.Lock())
        with lock:
            try:
                return msgspec.json.decode(path.read_bytes(), type=Reply), True
            except (FileNotFoundError, msgspec.DecodeError):
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Opened first: a cache that cannot be written must fail before anything is paid.
            with replacing(path) as draft:
                reply = llm.complete(request)
                draft.write_bytes(msgspec.json.encode(reply))
            return reply, False
