"""Find columns that may hold a conversation's id, although their names are not known."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple, replace
from itertools import groupby

from emoflow.formats.tables.cells import as_text
from emoflow.formats.tables.columns import Columns, known_column
from emoflow.formats.tables.entries import Row

_ID_NAME = re.compile(
    r"(?:\b|_|(?<=[a-z])(?=[A-Z]))(?i:id|guid|key|no|nr|num|number|ref|reference|sid|uuid)\.?$"
    r"|(?i:case|chat|conv|dialog|incident|room|session|thread|ticket)|#|(?i:nummer)$"
)
# Such as T-17, 40213 or a UUID; but not a date, a price or a rating.
_ID_VALUE = re.compile(r"\d{3,}|(?=.*\d)(?=.*[A-Za-z#])[\w#-]+")
_MAX_ID_CHARS = 100


def find_id_columns(rows: Sequence[Row], columns: Columns, *, must_repeat: bool) -> list[str]:
    """The unused columns whose name or values look like ids, with the most likely first."""
    # A column named only `id` is taken for the message's id, but it can be the conversation's.
    used = set(astuple(replace(columns, id=None)))
    values_by_name = defaultdict(list)
    for _, cells in rows:
        for name, cell in cells.items():
            if name not in used and (value := as_text(cell)):
                values_by_name[name].append(value)
    repeating, unique = [], []
    for name, values in values_by_name.items():
        count = len(set(values))
        if count < 2 or max(map(len, values)) > _MAX_ID_CHARS or known_column("speaker", [name]):
            continue
        has_id_name = _ID_NAME.search(name) is not None
        if count < len(values) and (has_id_name or _are_ids(values)):
            repeating.append(name)
        elif has_id_name and name != columns.id and not must_repeat:
            unique.append(name)
    return repeating + unique


def _are_ids(values: Sequence[str]) -> bool:
    """Small numbers count only if each stands in one block of rows."""
    in_blocks = sum(1 for _ in groupby(values)) == len(set(values))
    return all(_ID_VALUE.fullmatch(value) or (in_blocks and value.isdigit()) for value in values)
