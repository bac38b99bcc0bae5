"""The columns of an uploaded table, for a user who must say which one holds what."""

import io
from typing import NamedTuple

from emoflow.core.errors import InputError
from emoflow.formats import files
from emoflow.formats.document import Document, NoFormatError
from emoflow.formats.options import ReadOptions
from emoflow.formats.registry import detect_format
from emoflow.formats.tables import delimited, xlsx
from emoflow.formats.tables.cells import as_text
from emoflow.formats.tables.columns import unique_names
from emoflow.formats.tables.grid import FIRST_ROWS, Grid, find_header
from emoflow.pipeline.inputs import Upload

_MAX_COLUMNS = 500
_EXAMPLE_CHARS = 100


class Column(NamedTuple):
    name: str
    example: str
    """The start of its first value."""


def preview_columns(upload: Upload, options: ReadOptions) -> list[Column]:
    """Those of a CSV file or a workbook. Any other file, or one that cannot be read, has none."""
    try:
        opened = files.open_stream(upload.name, io.BytesIO(upload.data), options)
        if isinstance(opened, files.Folder):
            return []
        columns = _columns(opened if isinstance(opened, Document) else opened.head)
    except InputError:
        return []
    return list({column.name: column for column in columns}.values())[:_MAX_COLUMNS]


def _columns(document: Document) -> list[Column]:
    try:
        format = detect_format(document)
    except NoFormatError:
        format = None
    if format == "xlsx":
        sheets = xlsx.read_sheets(document).values()
        return [c for s in sheets for c in _grid_columns(s.grid, s.columns, document.options)]
    if format not in ("csv", None) and not document.name.lower().endswith((".csv", ".tsv")):
        return []
    _, grid = delimited.find_separator(document)
    widths = {len(cells) for _, cells in grid[:5]}
    # A table whose header has long names, as in a survey, is not recognised as a table.
    if format != "csv" and (len(grid) < 2 or len(widths) > 1 or widths == {1}):
        return []
    return _grid_columns(grid, [], document.options)


def _grid_columns(grid: Grid, numbers: list[int], options: ReadOptions) -> list[Column]:
    if not grid:
        return []
    _, index = find_header(grid, options)
    header, *rows = (cells for _, cells in grid[index : index + FIRST_ROWS])
    names = unique_names(zip(numbers or range(1, len(header) + 1), header, strict=True))
    columns = []
    for position, name in enumerate(names):
        values = (as_text(cells[position]) for cells in rows if position < len(cells))
        columns.append(Column(name, next(filter(None, values), "")[:_EXAMPLE_CHARS]))
    return columns
