"""Excel workbooks. Every sheet that has a column of text is read."""

import io
import warnings
from collections.abc import Iterator
from dataclasses import replace

from emoflow.core.conversation import Conversation
from emoflow.core.errors import error_context, short_repr
from emoflow.formats import archives
from emoflow.formats.document import Document
from emoflow.formats.tables.cells import as_text, to_json_value
from emoflow.formats.tables.grid import Grid, find_header, read_grid


def recognises(document: Document) -> bool:
    return archives.has_part(document.data, archives.EXCEL_PART)


def read(document: Document) -> Iterator[Conversation]:
    sheets = _sheets(document)
    # If no sheet has a known header, read the longest, so that the error can list its columns.
    chosen = [name for name, grid in sheets.items() if find_header(grid, document.options)[0]]
    chosen = chosen or sorted(sheets, key=lambda name: len(sheets[name]))[-1:]
    for name, grid in sheets.items():
        if name not in chosen:
            document.warn(f"left out the sheet {short_repr(name)}, which has no column of text")
            continue
        source = f"{document.name}#{name}" if len(chosen) > 1 else None
        with error_context(f"sheet {short_repr(name)}"):
            yield from (replace(c, source=source) for c in read_grid(grid, document, ragged=True))


def _sheets(document: Document) -> dict[str, Grid]:
    import openpyxl

    sheets: dict[str, Grid] = {}
    # openpyxl warns of styles and extensions that it does not keep.
    with archives.opening("workbook"), warnings.catch_warnings(action="ignore"):
        archives.has_part(document.data, archives.EXCEL_PART)
        book = openpyxl.load_workbook(io.BytesIO(document.data), read_only=True, data_only=True)
        for sheet in book.worksheets:
            # Many programs save a wrong size for a sheet, and the rows beyond it would be lost.
            sheet.reset_dimensions()
            rows = enumerate(sheet.iter_rows(values_only=True), 1)
            if grid := [(n, to_json_value(cells)) for n, cells in rows if any(map(as_text, cells))]:
                sheets[sheet.title] = grid
    return sheets
