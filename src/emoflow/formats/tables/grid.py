"""A sheet of cells: find its header among the title rows, and read the rows below it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Any

from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError
from emoflow.formats.document import Document
from emoflow.formats.options import ReadOptions
from emoflow.formats.tables.cells import as_text
from emoflow.formats.tables.columns import header_score, unique_names
from emoflow.formats.tables.entries import Row
from emoflow.formats.tables.nested import read_nested
from emoflow.formats.tables.rows import read_rows

FIRST_ROWS = 30

_JIRA_NAMES = frozenset({"Issue key", "Summary", "Comment"})
_JIRA_COLUMN = re.compile(r"Comment(?: \(\d+\))?")
_JIRA_COMMENT = re.compile(
    r"(?P<created>\d[^;\n]{5,30});(?P<author>[^;\n]*);(?P<text>.*)", re.DOTALL
)
_COMMENTS = "comments"

Grid = Sequence[tuple[int, Sequence[Any]]]
"""Rows that are not empty, each with its number."""


def find_header(grid: Grid, options: ReadOptions) -> tuple[int, int]:
    """Find the most likely header. Returns how many known columns it has, and its index."""
    scores = [header_score(cells, options) for _, cells in grid[:FIRST_ROWS]]
    if any(scores):
        return max(scores), scores.index(max(scores))
    widths = [sum(map(bool, map(as_text, cells))) for _, cells in grid[:FIRST_ROWS]]
    return 0, widths.index(max(widths)) if widths else 0


def read_grid(
    grid: Iterable[tuple[int, Sequence[Any]]],
    document: Document,
    sheet_columns: Sequence[int] = (),
) -> Iterator[Conversation]:
    """For a sheet, `sheet_columns` has the number of each column in the grid.

    Only a sheet's rows may be longer than the header. In a CSV that means a missing quote.
    """
    rest = iter(grid)
    first = list(islice(rest, FIRST_ROWS))
    if not first:
        return iter(())
    _, index = find_header(first, document.options)
    header = list(first[index][1])
    names = unique_names(zip_longest(sheet_columns or range(1, len(header) + 1), header))
    width = len(names)
    is_jira = _JIRA_NAMES.issubset(names) and not document.options.text_column
    for number, _ in first[:index]:
        document.leave_out("rows above the header", number)

    def rows() -> Iterator[Row]:
        for number, cells in chain(first[index + 1 :], rest):
            if any(map(as_text, cells[width:])):
                fault = InputError(
                    f"line {number}: it has {len(cells)} cells and the header has {width};"
                    " put quotes around text that holds the separator"
                )
                document.report_bad_record(fault)
            elif list(cells) == header:
                document.leave_out("repeats of the header", number)
            else:
                yield (
                    f"{'row' if sheet_columns else 'line'} {number}",
                    {
                        name: cell
                        for name, cell in zip(names, cells, strict=False)
                        if cell is not None
                    },
                )

    if is_jira:
        return read_nested(list(map(_with_jira_comments, rows())), _COMMENTS, document)
    return read_rows(rows(), names, document)


def _with_jira_comments(row: Row) -> Row:
    """Jira has one `Comment` column for each `time;author;text`. Collect them into a list."""
    place, cells = row
    texts = [as_text(value) for name, value in cells.items() if _JIRA_COLUMN.fullmatch(name)]
    comments = [
        parts.groupdict() if (parts := _JIRA_COMMENT.match(text)) else {"text": text}
        for text in filter(None, texts)
    ]
    others = {name: value for name, value in cells.items() if not _JIRA_COLUMN.fullmatch(name)}
    return place, others | {_COMMENTS: comments}
