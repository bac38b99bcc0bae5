"""Find the records in an API's saved responses, whatever pages and wrappers are around them."""

import weakref
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, Generic, TypeVar

import msgspec

from emoflow.core.conversation import Conversation
from emoflow.core.errors import error_context
from emoflow.formats.document import Document, convert_json
from emoflow.formats.garbled import repair_strings

_MAX_WRAPPERS = 6
_MAX_FIELD_DEPTH = 14
# The first records of a file may be empty or damaged, so several are tried.
_TRIED_RECORDS = 10


def _plain_key(key: str) -> str:
    # A key that is not a field's name, such as a file's address, is data.
    return key.replace("_", "").lower() if key.isidentifier() else key


class Record(msgspec.Struct, rename=_plain_key):
    """A JSON object. Client libraries spell a key as `startTime`, `start_time` or `StartTime`.

    A field matches all of these, and null counts as a missing value.
    """


R = TypeVar("R", bound=Record)
T = TypeVar("T")


def to_record(value: object, shape: type[R]) -> R:
    return convert_json(_with_plain_keys(value, _MAX_FIELD_DEPTH), shape)


def _with_plain_keys(value: object, depth: int) -> Any:
    if depth and isinstance(value, list):
        return [_with_plain_keys(item, depth - 1) for item in value if item is not None]
    if depth and isinstance(value, dict):
        fields = ((key, item) for key, item in value.items() if item is not None)
        return {_plain_key(key): _with_plain_keys(item, depth - 1) for key, item in fields}
    return repair_strings(value)


def unwrap(document: Document, wrappers: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    """Each record with its place. `wrappers` are the plain keys under which records can be."""

    def inside(place: str, value: object, depth: int) -> Iterator[tuple[str, Any]]:
        if depth and isinstance(value, dict):
            for key, item in value.items():
                if isinstance(item, list | dict) and _plain_key(key) in wrappers:
                    yield from inside(place, item, depth - 1)
                    return
        if depth and isinstance(value, list):
            for number, item in enumerate(value, 1):
                yield from inside(f"{place}, item {number}", item, depth - 1)
        elif value is not None:
            yield place, value

    for place, value in document.json_items():
        yield from inside(place, value, _MAX_WRAPPERS)


def first_records(document: Document, wrappers: tuple[str, ...] = ()) -> Iterator[dict[str, Any]]:
    """The objects by which a reader recognises a file. Only their top level has plain keys."""
    if document.is_json:
        for _, value in islice(unwrap(document, wrappers), _TRIED_RECORDS):
            if isinstance(value, dict):
                yield {_plain_key(key): item for key, item in value.items()}


def read_each(
    document: Document,
    shape: type[R],
    read_record: Callable[[R, Document], Iterator[Conversation]],
    wrappers: tuple[str, ...] = (),
) -> Iterator[Conversation]:
    """Read each record by itself, so that a bad one does not stop the rest."""
    for place, value in unwrap(document, wrappers):
        with document.skip_bad_record(), error_context(place):
            yield from read_record(to_record(value, shape), document)


class SideFile(Generic[T]):
    """A file of records by id, such as users, that many files and lines beside it refer to.

    The last result is kept, because parsing the file again for each of them takes quadratic time.
    """

    def __init__(self, name: str, parse: Callable[[Document], dict[str, T]]) -> None:
        self._name, self._parse = name, parse
        self._last: tuple[Callable[[], object], bytes, dict[str, T]] = (lambda: None, b"", {})

    def records_beside(self, document: Document) -> dict[str, T]:
        last_neighbour, last_data, records = self._last
        # The lines of one file share their `neighbour`, so they need not even open it again.
        if last_neighbour() is not document.neighbour:
            file = document.neighbour(self._name)
            data = file.data if file else b""
            if data != last_data:
                with error_context(self._name):
                    records = self._parse(file) if file and data else {}
            self._last = (weakref.ref(document.neighbour), data, records)
        return records
