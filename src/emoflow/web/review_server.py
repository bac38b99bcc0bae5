"""The review page's server. It serves one person on this machine, and logs nothing."""

import json
import re
import secrets
import sys
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError
from emoflow.core.fields import expect, required
from emoflow.core.review import status
from emoflow.web.decisions import apply_decision
from emoflow.web.queue import build_queue
from emoflow.web.review_page import review_html, to_item
from emoflow.web.store import ConflictError, Store

_MAX_BODY_BYTES = 16 * 2**20
_RECORD = re.compile(r"records/([0-9]{1,9})")
_BATCH = re.compile(r"records\?from=([0-9]{1,9})")
_BATCH_SIZE = 500
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}

_Answer = tuple[HTTPStatus, Any]


class ReviewServer(ThreadingHTTPServer):
    # On Windows, this option lets a second server take a port that is in use.
    allow_reuse_address = sys.platform != "win32"

    def __init__(self, store: Store, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.store, self.page, self.queue = store, review_html(), build_queue(store.records)
        # Other users of the machine can reach loopback too, but cannot guess this.
        self.secret = secrets.token_urlsafe(16)
        self.url = f"http://127.0.0.1:{self.server_port}/{self.secret}/"


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer
    timeout = 30

    def do_GET(self) -> None:
        self._serve(self._read)

    def do_POST(self) -> None:
        self._serve(self._write)

    def _serve(self, route: Callable[[str], _Answer]) -> None:
        secret, _, path = self.path[1:].partition("/")
        # A stranger's site can point its own host name at 127.0.0.1 (DNS rebinding).
        host = self.headers.get("Host", "").rsplit(":", 1)[0]
        has_secret = secrets.compare_digest(secret.encode(), self.server.secret.encode())
        try:
            if host not in ("127.0.0.1", "localhost") or not has_secret:
                self._send(*_refusal(HTTPStatus.FORBIDDEN, "open the address that was printed"))
            else:
                self._send(*route(path))
        except ConnectionError:
            pass

    def _read(self, path: str) -> _Answer:
        store = self.server.store
        if not path:
            return HTTPStatus.OK, self.server.page
        if path == "queue":
            # The order stays as it was at the start, so that the list does not move during work.
            statuses = [status(store.records[entry["index"]]) for entry in self.server.queue]
            entries = [e | {"status": s} for e, s in zip(self.server.queue, statuses, strict=True)]
            return HTTPStatus.OK, {"name": store.path.name, "entries": entries}
        if batch := _BATCH.fullmatch(path):
            indices = range(len(store.records))[int(batch[1]) :][:_BATCH_SIZE]
            return HTTPStatus.OK, {"items": [to_item(*store.get(index)) for index in indices]}
        index = self._index(path)
        if index is None:
            return _refusal(HTTPStatus.NOT_FOUND, "there is no such page")
        return HTTPStatus.OK, to_item(*store.get(index))

    def _write(self, path: str) -> _Answer:
        index, length = self._index(path), self.headers.get("Content-Length", "")
        if self.headers.get("Origin") != f"http://{self.headers['Host']}":
            return _refusal(HTTPStatus.FORBIDDEN, "only the review page itself may save")
        if index is None:
            return _refusal(HTTPStatus.NOT_FOUND, "there is no such conversation")
        if not re.fullmatch("[0-9]{1,9}", length) or int(length) > _MAX_BODY_BYTES:
            return _refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "the change is too large")
        try:
            decision = expect(json.loads(self.rfile.read(int(length))), dict, "the decision")
            saved = self._save(index, decision)
        except ConflictError as error:
            item = to_item(*self.server.store.get(index))
            return HTTPStatus.CONFLICT, {"error": str(error), "item": item}
        except (InputError, ValueError, RecursionError) as error:
            return _refusal(HTTPStatus.UNPROCESSABLE_ENTITY, str(error))
        except OSError as error:
            problem = f"the file cannot be written ({error.strerror})"
            return _refusal(HTTPStatus.INSUFFICIENT_STORAGE, problem)
        return HTTPStatus.OK, to_item(*saved)

    def _save(self, index: int, decision: dict[str, Any]) -> tuple[Conversation, str]:
        store, revision = self.server.store, required(decision, "revision", str)
        if decision.get("action") == "undo":
            earlier = store.earlier_version(index, required(decision, "to", str))
            return store.change(index, revision, lambda _: earlier)
        return store.change(index, revision, lambda record: apply_decision(record, decision))

    def _index(self, path: str) -> int | None:
        found = _RECORD.fullmatch(path)
        return int(found[1]) if found and int(found[1]) < len(self.server.store.records) else None

    def _send(self, code: HTTPStatus, content: Any) -> None:
        is_page = isinstance(content, str)
        body = (content if is_page else json.dumps(content)).encode()
        kind = "text/html; charset=utf-8" if is_page else "application/json"
        self.send_response(code)
        for name, value in (_HEADERS | {"Content-Type": kind, "Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _refusal(code: HTTPStatus, message: str) -> _Answer:
    return code, {"error": message}
