"""Read lines as they arrive, from a pipe or from a file that is still growing."""

import json
import logging
import os
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

log = logging.getLogger(__name__)

_CHUNK_BYTES = 2**16
_POLL_S = 0.1
_POLLS_BEFORE_HINT = 30


def read_chunks(stream: BinaryIO) -> Iterator[bytes]:
    """The bytes up to the end. The stream must be unbuffered, so that a read does not wait."""
    while chunk := stream.read(_CHUNK_BYTES):
        yield chunk


def follow(path: Path, is_stopped: Callable[[], bool]) -> Iterator[bytes]:
    """The file's bytes from its start, as they are written. An empty chunk means a pause.

    Logs are rotated, so a file that is replaced or cut short is read from its start again.
    """
    while not is_stopped():
        with path.open("rb", buffering=0) as file:
            is_replaced = False
            while not (is_replaced or is_stopped()):
                # Checked before the read, so that the old file's last lines are not lost.
                is_replaced = _is_replaced(path, file)
                yield from read_chunks(file)
                yield b""
                time.sleep(_POLL_S)
        if is_replaced:
            log.info("%s was replaced or cut short, so it is read from its start", path)
            yield b"\n"


def _is_replaced(path: Path, file: BinaryIO) -> bool:
    try:
        now = path.stat()
    except FileNotFoundError:  # Its successor has not been made yet.
        return False
    return not os.path.samestat(now, os.fstat(file.fileno())) or now.st_size < file.tell()


def split_lines(chunks: Iterable[bytes], max_bytes: int) -> Iterator[tuple[int, bytes]]:
    """Each line that is not blank, with its number. A longer one is cut at `max_bytes` + 1.

    A line that has no ending yet may be half written, so it waits, unless it is a whole object.
    """
    number, line, pauses = 1, b"", 0
    for chunk in chunks:
        *ended, rest = chunk.split(b"\n")
        for part in ended:
            if (line := (line + part)[: max_bytes + 1]).strip() or len(line) > max_bytes:
                yield number, line
            number, line = number + 1, b""
        line = (line + rest)[: max_bytes + 1]
        pauses = 0 if chunk else pauses + 1
        if pauses == 1 and _is_json_object(line):
            yield number, line
            line = b""
        elif pauses == _POLLS_BEFORE_HINT and line.strip():
            log.info("line %d has no line break yet; it will be read when it has one", number)
    if line.strip():
        yield number, line


def _is_json_object(line: bytes) -> bool:
    try:
        return isinstance(json.loads(line), dict)
    except (ValueError, RecursionError):
        return False
