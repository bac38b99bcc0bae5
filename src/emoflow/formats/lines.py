"""JSON Lines, cut into a document for each record, so that a bad one harms no other."""

from collections.abc import Iterable, Iterator

from emoflow.core import limits
from emoflow.core.errors import error_context
from emoflow.formats.document import Document

# A value that is spread over several lines goes on with one of these.
_GOES_ON = b" \t\r\n}]"


def records(lines: Iterable[bytes], whole: Document) -> Iterator[Document]:
    first, held = 1, bytearray()
    for number, line in enumerate(lines, 1):
        if line[0] not in _GOES_ON:
            if held.strip():
                yield whole.part(bytes(held), first)
            first, held = number, bytearray()
        held += line
        if len(held) > limits.FILE_BYTES:
            with error_context(f"from line {first} on, nothing was read"):
                limits.check_limit(len(held), limits.FILE_BYTES, "bytes in one record")
    if held.strip():
        yield whole.part(bytes(held), first)
