"""An OpenAI-compatible server on loopback that answers as a test tells it to."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

NOTHING = "\\boxed{[]}"


class Raw(NamedTuple):
    status: int
    body: object = ""
    headers: tuple = (("Retry-After", "0.01"),)


class Pieces(NamedTuple):
    """A whole HTTP reply, with its headers. Each piece of bytes is sent as soon as it is made."""

    pieces: object


def completion(text, finish_reason="stop", *, tokens=(100, 10), **message):
    choice = {"message": {"role": "assistant", "content": text, **message}}
    usage = {"prompt_tokens": tokens[0], "completion_tokens": tokens[1]}
    return Raw(200, {"choices": [choice | {"finish_reason": finish_reason}], "usage": usage})


def cut_off(text):
    return completion(text, "length")


class Scripted:
    """`script` is a function of a request's body, or a list of replies whose last one repeats."""

    def __init__(self):
        self.script = [NOTHING]
        self.requests, self.headers = [], []
        self._lock = threading.Lock()
        scripted = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                reply = scripted._reply(body, self.headers)
                if isinstance(reply, Pieces):
                    with suppress(OSError):
                        self.wfile.writelines(reply.pieces)
                    return
                if self.path != "/v1/chat/completions":
                    reply = Raw(404)
                content = reply.body if isinstance(reply.body, str) else json.dumps(reply.body)
                # A client that timed out has gone.
                with suppress(OSError):
                    self.send_response(reply.status)
                    for header in (("Content-Type", "application/json"), *reply.headers):
                        self.send_header(*header)
                    self.end_headers()
                    self.wfile.write(content.encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def _reply(self, body, headers):
        with self._lock:
            index = len(self.requests)
            self.requests.append(body)
            self.headers.append(headers)
        reply = self.script
        if isinstance(reply, list):
            reply = reply[min(index, len(reply) - 1)]
        if callable(reply):
            reply = reply(body)
        return completion(reply) if isinstance(reply, str) else reply

    @property
    def flags(self):
        return ("--model", self.url, "--llm", "scripted", "--spans", "none")

    def close(self):
        self._server.shutdown()
        self._server.server_close()


def asked(body):
    return body["messages"][-1]["content"]
