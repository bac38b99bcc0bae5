"""Jira's CSV: a row an issue, with one `Comment` column for each `time;author;text`."""

import re
from collections.abc import Sequence

from emoflow.formats.tables.cells import as_text
from emoflow.formats.tables.entries import Row

COMMENTS = "comments"

_COLUMN = re.compile(r"Comment(?: \(\d+\))?")
_CELL = re.compile(r"(?P<created>\d[^;\n]{5,30});(?P<author>[^;\n]*);(?P<text>.*)", re.DOTALL)


def is_export(names: Sequence[str]) -> bool:
    return "Issue key" in names and "Summary" in names and "Comment" in names


def nested(row: Row) -> Row:
    """The issue with its comments as a list."""
    place, cells = row
    texts = [as_text(value) for name, value in cells.items() if _COLUMN.fullmatch(name)]
    comments = [
        parts.groupdict() if (parts := _CELL.match(text)) else {"text": text}
        for text in filter(None, texts)
    ]
    others = {name: value for name, value in cells.items() if not _COLUMN.fullmatch(name)}
    return place, others | {COMMENTS: comments}
