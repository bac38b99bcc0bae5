"""Excel workbooks. Every sheet that has a column of text is read."""

import io
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from emoflow.core import limits
from emoflow.core.conversation import Conversation
from emoflow.core.errors import error_context, short_repr
from emoflow.formats import archives
from emoflow.formats.document import Document
from emoflow.formats.tables.cells import as_text, to_json_value
from emoflow.formats.tables.grid import Grid, find_header, read_grid

_SparseRow = tuple[int, dict[int, Any]]
"""A row's number, and its values by the number of their column."""


class Sheet(NamedTuple):
    grid: Grid
    columns: list[int]


def recognises(document: Document) -> bool:
    return archives.has_part(document.data, archives.EXCEL_PART)


def read(document: Document) -> Iterator[Conversation]:
    sheets = read_sheets(document)
    # If no sheet has a known header, read the longest, so that the error can list its columns.
    chosen = [name for name, s in sheets.items() if find_header(s.grid, document.options)[0]]
    chosen = chosen or sorted(sheets, key=lambda name: len(sheets[name].grid))[-1:]
    for name, sheet in sheets.items():
        if name not in chosen:
            document.warn(f"left out the sheet {short_repr(name)}, which has no column of text")
            continue
        source = f"{document.name}#{name}" if len(chosen) > 1 else None
        with error_context(f"sheet {short_repr(name)}"):
            for conversation in read_grid(sheet.grid, document, sheet.columns):
                yield replace(conversation, source=source)


def read_sheets(document: Document) -> dict[str, Sheet]:
    import openpyxl

    rows_by_title: defaultdict[str, list[_SparseRow]] = defaultdict(list)
    size = 0
    # openpyxl warns of styles and extensions that it does not keep.
    with archives.opening("workbook"), warnings.catch_warnings(action="ignore"):
        archives.has_part(document.data, archives.EXCEL_PART)
        book = openpyxl.load_workbook(io.BytesIO(document.data), read_only=True, data_only=True)
        for sheet in book.worksheets:
            for number, cells in _sparse_rows(book, sheet):
                # A workbook stores a text once, however many cells have it.
                size += sum(len(cell) for cell in cells.values() if isinstance(cell, str))
                limits.check_limit(size, limits.FILE_BYTES, "bytes when unpacked")
                limits.check_unpacking(size, len(document.data))
                rows_by_title[sheet.title].append((number, cells))
    return {title: _without_empty_columns(rows, document) for title, rows in rows_by_title.items()}


def _sparse_rows(book: Any, sheet: Any) -> Iterator[_SparseRow]:
    """The cells that have a value.

    openpyxl's `iter_rows` makes up every missing row and cell. With a cell in the last column, that
    is 16,384 cells in each row. So its parser is used directly, as `iter_rows` itself uses it.
    """
    from openpyxl.worksheet._reader import WorkSheetParser

    with sheet._get_source() as source:
        parser = WorkSheetParser(
            source,
            sheet._shared_strings,
            data_only=True,
            epoch=book.epoch,
            date_formats=book._date_formats,
            timedelta_formats=book._timedelta_formats,
        )
        for number, cells in parser.parse():
            values = {cell["column"]: to_json_value(cell["value"]) for cell in cells}
            if values := {column: value for column, value in values.items() if as_text(value)}:
                yield number, values


def _without_empty_columns(rows: Sequence[_SparseRow], document: Document) -> Sheet:
    columns = sorted({column for _, cells in rows for column in cells})
    limits.check_limit(len(rows) * len(columns), limits.SHEET_CELLS, "cells in a sheet")
    limits.check_unpacking(len(rows) * len(columns), len(document.data))
    return Sheet([(number, list(map(cells.get, columns))) for number, cells in rows], columns)
