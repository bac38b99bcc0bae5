"""One row of a table as a message."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from emoflow.core.emotions import find_label
from emoflow.core.errors import InputError, short_repr
from emoflow.formats import times
from emoflow.formats.messages import AGENT, CUSTOMER, Message, role_of
from emoflow.formats.parts import are_parts, text_of_parts
from emoflow.formats.tables.cells import as_name, as_text
from emoflow.formats.tables.columns import Columns, column_key

Row = tuple[str, Mapping[str, Any]]
"""A row's place in its file, and its cells by column."""

_YES, _NO = ("true", "yes", "y", "1", "wahr"), ("false", "no", "n", "0", "falsch")
# The role that "yes" means in a column of that name.
_ROLE_IF_YES = {
    **dict.fromkeys(("inbound", "incoming", "isincoming", "iscustomer"), CUSTOMER),
    "isagent": AGENT,
}


class Entry(NamedTuple):
    """A row's message, and the cells that it was made from."""

    message: Message
    cells: Mapping[str, Any]

    def cell(self, column: str | None) -> str:
        return as_text(self.cells.get(column)) if column else ""


def to_entry(row: Row, columns: Columns) -> Entry:
    place, cells = row

    def cell(column: str | None) -> str:
        value = cells.get(column or "")
        if isinstance(value, dict) and column != columns.text:
            return as_name(value)
        if column == columns.text and are_parts(value):
            return text_of_parts(value).strip()
        if value and isinstance(value, list | dict):
            raise InputError(f"{place}: {short_repr(column)} holds a list or an object; flatten it")
        return as_text(value)

    role = cell(columns.role)
    role_if_yes = _ROLE_IF_YES.get(column_key(columns.role))
    if role_if_yes and role.lower() in _YES + _NO:
        role = (
            role_if_yes if role.lower() in _YES else {AGENT: CUSTOMER, CUSTOMER: AGENT}[role_if_yes]
        )
    text_column = columns.html if columns.html and not cell(columns.text) else columns.text
    used = (columns.text, text_column, columns.speaker, columns.conversation, columns.role)
    message = Message(
        (cell(columns.speaker) or cell(columns.address)) if columns.speaker else role,
        # A ticket that nobody has answered yet has only its description.
        cell(text_column) or as_text(cells.get(columns.opening or "")),
        start_s=times.parse_offset_seconds(cell(columns.start)),
        end_s=times.parse_offset_seconds(cell(columns.end)),
        role=role_of(role),
        emotion=find_label(cell(columns.emotion)),
        meta={name: value for name, value in cells.items() if name not in used and as_text(value)},
        place=place,
    )
    return Entry(message, cells)
