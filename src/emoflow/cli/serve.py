"""Answer over HTTP, with a page to paste a chat into."""

import argparse
import logging
import os
import signal
import socket

from emoflow.cli import model, watch
from emoflow.cli.arguments import count
from emoflow.extras import require
from emoflow.models import families
from emoflow.pipeline.errors import UsageError
from emoflow.reasoner.settings import Settings

log = logging.getLogger(__name__)

_TOKEN = "EMOFLOW_TOKEN"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help=f"any but loopback needs {_TOKEN} (default: %(default)s)",
    )
    parser.add_argument(
        "--port",
        type=int,
        default=8000,
        metavar="N",
        help="0 for a free one (default: %(default)s)",
    )
    parser.add_argument(
        "--queue",
        type=count,
        default=64,
        metavar="N",
        help="the most requests that wait or run (default: %(default)s)",
    )
    parser.add_argument(
        "--max-bytes",
        type=count,
        default=2**20,
        metavar="N",
        help="the largest body (default: %(default)s)",
    )
    watch.configure_live(parser)
    model.configure(parser)


def run(arguments: argparse.Namespace) -> None:
    require("serve", "serve")

    import uvicorn

    from emoflow.models.sessions import core_count
    from emoflow.web.service import access, app, live
    from emoflow.web.service.request_queue import RequestQueue

    token = os.environ.get(_TOKEN, "").strip() or None
    if not token and not access.is_loopback(arguments.host):
        raise UsageError(
            f"other machines can reach {arguments.host!r}; set {_TOKEN} to a long random secret,"
            " which callers send as a bearer token"
        )
    if token and not token.isascii():
        raise UsageError(f"a header cannot carry {_TOKEN}; use only ASCII characters in it")
    load_options = model.load_options(arguments)
    with _listen(arguments.host, arguments.port) as listener:
        loaded = families.load(**load_options)
        # More requests than cores, so that a short one need not wait for the end of a long one.
        workers = arguments.concurrency or (
            Settings().concurrency if arguments.llm else 2 * core_count()
        )
        queue = RequestQueue(arguments.queue, workers)
        routes = app.create(
            loaded, token, arguments.max_bytes, queue, watch.live_options(arguments)
        )
        config = uvicorn.Config(
            routes,
            # A URL may hold a file's name.
            access_log=False,
            log_level="error",
            ws_max_size=live.MAX_MESSAGE_BYTES,
            # Compressed, one read from the socket could unpack to a thousand times its size.
            ws_per_message_deflate=False,
            # A client's pong waits behind its unread turns, so a late one is no sign of a fault.
            ws_ping_timeout=None,
        )
        server = uvicorn.Server(config)
        logging.getLogger("python_multipart").setLevel(logging.CRITICAL)
        for number in (signal.SIGINT, signal.SIGTERM):
            # Once it has finished its requests, uvicorn raises the signal again.
            signal.signal(number, server.handle_exit)
        host, port = listener.getsockname()[:2]
        print(f"http://{f'[{host}]' if ':' in host else host}:{port}/", flush=True)
        log.info("serving %s at that address; Ctrl-C ends it", loaded.name)
        server.run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError):
        raise UsageError(f"port {port} of {host} cannot be used; choose another") from None
    # Connections inherit this. Without it, an answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
