"""A run of `watch`: lines from a pipe or a growing file, and a line of JSON for each."""

import json
import logging
import sys
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from pathlib import Path
from queue import Queue
from typing import Any, TextIO

from emoflow.core.errors import EmoflowError, InputError
from emoflow.formats.files import STDIN
from emoflow.formats.following import follow, read_chunks, split_lines
from emoflow.formats.live_lines import MAX_LINE_BYTES
from emoflow.models import families
from emoflow.pipeline.open_conversations import (
    MAX_UNANSWERED,
    Answer,
    LiveOptions,
    OpenConversations,
)

log = logging.getLogger(__name__)


def watch(source: str, model_options: Mapping[str, Any], options: LiveOptions, out: TextIO) -> None:
    """A pipe is read to its end, and a file is followed until the program is stopped."""
    if source != STDIN and (Path(source).is_dir() or not Path(source).exists()):
        raise InputError(f"{source}: there is no such file; name a file, or - for standard input")
    families.check_runs_live(model_options["model"])
    conversations = OpenConversations(families.load(**model_options), options)
    if source != STDIN and Path(source).is_file():
        log.info("following %s; Ctrl-C ends it", source)
    stopped = threading.Event()
    refused = 0
    try:
        for answer in _answers(source, conversations, stopped):
            refused += "error" in answer
            # In ASCII, so that no text can act on a terminal or break the line.
            out.write(json.dumps(answer) + "\n")
            out.flush()
    finally:
        stopped.set()
        conversations.stop()
    if refused:
        raise EmoflowError(f'lines that were refused, each with an "error" line: {refused:,}')


def _answers(
    source: str, conversations: OpenConversations, stopped: threading.Event
) -> Iterator[Answer]:
    """In the order of the lines. Another thread reads, so that no answer waits for more input."""
    pending: Queue[Future[Answer] | Exception | None] = Queue(MAX_UNANSWERED)
    default_id = "stdin" if source == STDIN else Path(source).name

    def read() -> None:
        try:
            for number, line in split_lines(_chunks(source, stopped), MAX_LINE_BYTES):
                pending.put(conversations.submit(number, line, default_id))
            pending.put(None)
        except Exception as error:
            pending.put(error)

    threading.Thread(target=read, daemon=True).start()
    while (item := pending.get()) is not None:
        if isinstance(item, Exception):
            raise item
        yield item.result()


def _chunks(source: str, stopped: threading.Event) -> Iterator[bytes]:
    if source == STDIN:
        # Python aborts at exit if another thread is waiting inside the buffer of standard input.
        yield from read_chunks(getattr(sys.stdin.buffer, "raw", sys.stdin.buffer))
    elif Path(source).is_file():
        yield from follow(Path(source), stopped.is_set)
    else:
        with Path(source).open("rb", buffering=0) as pipe:
            yield from read_chunks(pipe)
