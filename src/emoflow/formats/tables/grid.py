"""A sheet of cells: find its header among the title rows, and read the rows below it."""

from collections.abc import Iterator, Sequence
from typing import Any

from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError
from emoflow.formats.document import Document
from emoflow.formats.options import ReadOptions
from emoflow.formats.tables import jira
from emoflow.formats.tables.cells import as_text
from emoflow.formats.tables.columns import find_columns, header_score, unique_names
from emoflow.formats.tables.nested import read_nested
from emoflow.formats.tables.rows import read_rows

FIRST_ROWS = 30

Grid = Sequence[tuple[int, Sequence[Any]]]
"""Rows that are not empty, each with its number."""


def find_header(grid: Grid, options: ReadOptions) -> tuple[int, int]:
    """How many known columns the likeliest header names, and its index in `grid`."""
    scores = [header_score(cells, options) for _, cells in grid[:FIRST_ROWS]]
    if any(scores):
        return max(scores), scores.index(max(scores))
    widths = [sum(map(bool, map(as_text, cells))) for _, cells in grid[:FIRST_ROWS]]
    return 0, widths.index(max(widths)) if widths else 0


def read_grid(grid: Grid, document: Document, *, ragged: bool) -> Iterator[Conversation]:
    """`ragged` allows cells past the header's end, which in a CSV mean a missing quote."""
    if not grid:
        return iter(())
    _, index = find_header(grid, document.options)
    header = list(grid[index][1])
    width = max(len(cells) for _, cells in grid[index:]) if ragged else len(header)
    names = unique_names(header + [None] * (width - len(header)))
    is_jira = jira.is_export(names) and not document.options.text_column
    columns = None if is_jira else find_columns(names, document.options)
    for number, _ in grid[:index]:
        document.leave_out("rows above the header", number)
    rows = []
    for number, cells in grid[index + 1 :]:
        if any(map(as_text, cells[width:])):
            raise InputError(
                f"line {number}: it has {len(cells)} cells and the header {width};"
                " put quotes around text that holds the separator"
            )
        if list(cells) == header:
            document.leave_out("repeats of the header", number)
        else:
            rows.append(
                (f"{'row' if ragged else 'line'} {number}", dict(zip(names, cells, strict=False)))
            )
    if columns is None:
        return read_nested(list(map(jira.nested, rows)), jira.COMMENTS, document)
    return read_rows(rows, columns, document)
