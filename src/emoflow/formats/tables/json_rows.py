"""Rows as JSON objects, and as Python's dicts and data frames."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError
from emoflow.core.fields import expect
from emoflow.formats.document import Document
from emoflow.formats.parts import are_parts
from emoflow.formats.tables.cells import to_json_value
from emoflow.formats.tables.columns import column_key, header_score
from emoflow.formats.tables.entries import Row
from emoflow.formats.tables.nested import list_column, read_nested
from emoflow.formats.tables.rows import read_rows
from emoflow.scratch import DiskList

_WRAPPERS = ("messages", "comments", "tickets", "rows", "records", "data", "results", "items")


def recognises(document: Document) -> bool:
    if not document.is_json:
        return False
    first = next((value for _, value in _objects(document)), None)
    if not isinstance(first, dict):
        return False
    if column := list_column([("", first)]):
        first = first[column][0]
    texts = [name for name, value in first.items() if _can_be_text(name, value)]
    return bool(document.options.text_column or header_score(texts, document.options))


def _can_be_text(name: str, value: Any) -> bool:
    return not isinstance(value, list | dict) or (name in ("content", "parts") and are_parts(value))


def read(document: Document) -> Iterator[Conversation]:
    rows = [(place, expect(value, dict, place)) for place, value in _objects(document)]
    return _read(rows, document)


def read_parts(parts: Iterable[Document], head: Document) -> Iterator[Conversation]:
    """Read JSON Lines with one row on each line."""
    rows: DiskList[Row] = DiskList()
    for part in parts:
        with head.skip_bad_record():
            for place, value in part.json_items():
                rows.append((place, expect(value, dict, place)))
    return _read(rows, head)


def _read(rows: Sequence[Row], document: Document) -> Iterator[Conversation]:
    if column := list_column(rows):
        # The nested messages are not read if the user named one of the rows' other columns.
        others = {column_key(name) for _, row in rows for name in row if name != column}
        if column_key(document.options.text_column) not in others:
            return read_nested(rows, column, document)
    return read_objects(rows, document)


def _objects(document: Document) -> Iterable[tuple[str, Any]]:
    """The rows, even if an API wrapped them in an object such as `{"comments": [...]}`."""
    if len(document.json_values) == 1 and isinstance(wrapper := document.json_values[0][1], dict):
        for name in _WRAPPERS:
            # An object with a description is a single ticket, not a wrapper.
            if isinstance(rows := wrapper.get(name), list) and "description" not in wrapper:
                return ((f"item {number}", row) for number, row in enumerate(rows, 1))
    return document.json_items()


def read_objects(rows: Sequence[Row], document: Document) -> Iterator[Conversation]:
    names = list(dict.fromkeys(name for _, row in rows for name in row))
    return read_rows(rows, names, document) if rows else iter(())


def as_document(rows: Any, like: Document) -> Document:
    """Convert Python rows to a JSON document, with the name, options and counts of `like`."""
    if hasattr(rows, "to_dicts"):  # Polars
        rows = rows.to_dicts()
    elif hasattr(rows, "to_pylist"):  # Arrow
        rows = rows.to_pylist()
    elif hasattr(rows, "iterrows"):  # pandas
        rows = (rows.reset_index() if any(rows.index.names) else rows).to_dict("records")
    if isinstance(rows, Mapping | bytes) or not isinstance(rows, Iterable):
        raise InputError("give a path, a data frame, or an iterable with one dict for each row")
    return replace(like, data=json.dumps([to_json_value(row) for row in rows]).encode())
