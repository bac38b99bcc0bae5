"""Correct analyses or traces in the browser. Each decision is saved into the file at once."""

import argparse
import logging
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

from emoflow.pipeline.errors import UsageError
from emoflow.storage import file_lock

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="records, from analyze or traces")
    parser.add_argument("--port", type=int, default=0, metavar="N", help="default: a free one")
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")


def run(arguments: argparse.Namespace) -> None:
    from emoflow.web.review_server import ReviewServer
    from emoflow.web.store import Store

    with file_lock(arguments.file):
        store = Store(arguments.file)
        try:
            server = ReviewServer(store, arguments.port)
        except (OSError, OverflowError):
            raise UsageError(f"port {arguments.port} cannot be used; choose another") from None
        with server:
            print(server.url, flush=True)
            log.info("open that address to review %s; Ctrl-C ends it", arguments.file)
            if not arguments.no_browser:
                # On a thread, since opening some browsers waits until they are closed.
                threading.Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
            with suppress(KeyboardInterrupt):
                server.serve_forever()
