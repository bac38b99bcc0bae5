"""CSV with one table, and xlsx with all three. No cell is ever a formula."""

import csv
import io
import json
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TextIO

from emoflow.core.errors import InputError
from emoflow.core.failure import Result
from emoflow.report.rows import DEFAULT_TABLE, TABLES, Row
from emoflow.scratch import DiskList

log = logging.getLogger(__name__)

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_CELL_CHARS, _SHEET_ROWS, _SHEET_COLUMNS = 32_767, 1_048_576, 16_384
# Excel keeps fifteen digits, which is fewer than many ids have.
_LARGEST_NUMBER = 10**15
_WIDE_COLUMNS = ("cause_words", "emotion_text", "cause_text", "text", "reason", "peak_text")


def write_csv(results: Iterable[Result], out: TextIO, rows: str = DEFAULT_TABLE) -> None:
    table = TABLES[rows]
    # The header depends on every row, so the rows wait on disk until it is known.
    stored = DiskList(row for result in results for row in table.rows(result))
    write_table(_with_header(table.header(stored), stored), out)


def write_table(rows: Iterable[Iterable[Any]], out: TextIO) -> None:
    """Write CSV. Text that a spreadsheet would read as a formula gets an apostrophe before it."""
    if out.seekable():
        # Without this mark Excel reads a file in the system's code page.
        out.write("\ufeff")
    csv.writer(out).writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        for row in (map(_cell, row) for row in rows)
    )


def write_xlsx(results: Iterable[Result], out: TextIO, rows: str = DEFAULT_TABLE) -> None:
    """`rows` names the first sheet. Any other sheet is left out if it is too large for Excel."""
    import xlsxwriter

    rows_by_sheet: dict[str, DiskList[Row]] = {name: DiskList() for name in (rows, *TABLES)}
    for result in results:
        for name, stored in rows_by_sheet.items():
            for row in TABLES[name].rows(result):
                stored.append(row)
    content, cut_cells = io.BytesIO(), 0
    # In memory, so that no conversation is left in a temporary folder.
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        for name, stored in rows_by_sheet.items():
            header = TABLES[name].header(stored)
            if len(stored) < _SHEET_ROWS and len(header) <= _SHEET_COLUMNS:
                cut_cells += _add_sheet(book, name, header, stored)
                continue
            size = f"{len(stored):,} rows and {len(header):,} columns"
            if name == rows:
                raise InputError(f"the {name} need {size}, too many for a sheet; write CSV")
            log.warning("the sheet of %s is left out: %s are too many; write CSV", name, size)
    if cut_cells:
        log.warning(
            "cells cut to Excel's %d characters (CSV keeps all): %d", _CELL_CHARS, cut_cells
        )
    out.buffer.write(content.getvalue())


def _add_sheet(book: Any, name: str, header: list[str], rows: Sequence[Row]) -> int:
    """Returns the number of cells that had to be cut."""
    sheet = book.add_worksheet(name)
    sheet.set_row(0, None, book.add_format({"bold": True}))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(rows), len(header) - 1)
    for column, title in enumerate(header):
        sheet.set_column(column, column, 50 if title in _WIDE_COLUMNS else len(title) + 4)
    cut_cells = 0
    for number, row in enumerate(_with_header(header, rows)):
        for column, cell in enumerate(map(_cell, row)):
            if isinstance(cell, str):
                fitted = _cut_to_fit(cell)
                cut_cells += fitted != cell
                sheet.write_string(number, column, fitted)
            elif cell is not None:
                sheet.write(number, column, cell)
    return cut_cells


def _with_header(header: list[str], rows: Iterable[Row]) -> Iterator[list[Any]]:
    """The header, then each row's values in the header's order."""
    yield header
    for row in rows:
        yield [row.get(name) for name in header]


def _cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    elif isinstance(value, int | float) and not abs(value) < _LARGEST_NUMBER:
        value = str(value)
    return _CONTROL.sub("\ufffd", value) if isinstance(value, str) else value


def _cut_to_fit(text: str) -> str:
    """Excel counts UTF-16 units, of which an emoji takes two."""
    units = text.encode("utf-16-le")
    if len(units) <= 2 * _CELL_CHARS:
        return text
    return units[: 2 * (_CELL_CHARS - 1)].decode("utf-16-le", "ignore") + "…"
