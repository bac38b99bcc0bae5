"""Rewrite a JSON list of objects as JSON Lines, if it is too large to be read whole.

Python's own parser finds the end of each item, so the items are read as in a smaller file.
"""

import codecs
import json
import re
import tempfile
from collections.abc import Iterator
from typing import IO, BinaryIO

from emoflow.core import limits
from emoflow.core.errors import InputError

_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*+\[\s*+\{")
_BETWEEN_ITEMS = re.compile(r"[\s,]*+")
_CHUNK_BYTES = 2**22


def starts_list(head: bytes) -> bool:
    return _START.match(head) is not None


def as_json_lines(head: bytes, rest: IO[bytes]) -> BinaryIO:
    """A temporary file with no name, and one item on each line."""
    lines = tempfile.TemporaryFile()  # noqa: SIM115
    try:
        for item in _items(head.partition(b"[")[2], rest):
            lines.write(item.replace("\n", " ").replace("\r", " ").encode() + b"\n")
    except BaseException:
        lines.close()
        raise
    lines.seek(0)
    return lines


def _items(head: bytes, rest: IO[bytes]) -> Iterator[str]:
    parser, decoder = json.JSONDecoder(), codecs.getincrementaldecoder("utf-8")()
    text, chunk, number = "", head, 1
    while chunk:
        try:
            text += decoder.decode(chunk)
        except UnicodeDecodeError:
            raise InputError("a file of this size must be valid UTF-8; export it again") from None
        start = _next_start(text, 0)
        while end := _end_of_object(parser, text, start):
            yield text[start:end]
            start, number = _next_start(text, end), number + 1
        text = text[start:]
        if len(text) > limits.FILE_BYTES:
            break
        # An unfinished item is parsed again, so the chunks grow with it.
        chunk = rest.read(max(_CHUNK_BYTES, len(text)))
    if text.strip() != "]":
        raise InputError(
            f"item {number} is cut off, is no valid JSON object, or is over the limit of"
            f" {limits.FILE_BYTES:,} characters; export the file again"
        )


def _next_start(text: str, position: int) -> int:
    gap = _BETWEEN_ITEMS.match(text, position)
    return gap.end() if gap else position


def _end_of_object(parser: json.JSONDecoder, text: str, start: int) -> int | None:
    try:
        return parser.raw_decode(text, start)[1] if text.startswith("{", start) else None
    except (ValueError, RecursionError):
        return None
