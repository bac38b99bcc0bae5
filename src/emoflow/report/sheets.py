"""CSV and xlsx, with a row for each triplet. No cell is ever a formula."""

import csv
import io
import json
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TextIO

from emoflow.core.errors import InputError
from emoflow.core.failure import Result
from emoflow.report.rows import header, triplet_rows
from emoflow.scratch import DiskList

log = logging.getLogger(__name__)

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_CELL_CHARS, _SHEET_ROWS, _SHEET_COLUMNS = 32_767, 1_048_576, 16_384
# Excel keeps fifteen digits, which is fewer than many ids have.
_LARGEST_NUMBER = 10**15
_WIDE = ("cause_words", "emotion_text", "cause_text")


def write_csv(analyses: Iterable[Result], out: TextIO) -> None:
    # The header depends on every row, so the rows wait on disk until it is known.
    write_table(_table(DiskList(_rows(analyses))), out)


def write_table(rows: Iterable[Iterable[Any]], out: TextIO) -> None:
    """As CSV. Text that a spreadsheet would take for a formula gets an apostrophe before it."""
    if out.seekable():
        # Without this mark Excel reads a file in the system's code page.
        out.write("\ufeff")
    csv.writer(out).writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        for row in (map(_cell, row) for row in rows)
    )


def write_xlsx(analyses: Iterable[Result], out: TextIO) -> None:
    import xlsxwriter

    rows = [list(map(_cell, row)) for row in _table(list(_rows(analyses)))]
    if len(rows) > _SHEET_ROWS or len(rows[0]) > _SHEET_COLUMNS:
        raise InputError(f"{len(rows):,} rows of {len(rows[0]):,} do not fit a sheet; write CSV")
    content, cut = io.BytesIO(), 0
    # In memory, so that no conversation is left in a temporary folder.
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet("triplets")
        sheet.set_row(0, None, book.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(rows) - 1, len(rows[0]) - 1)
        for column, name in enumerate(rows[0]):
            sheet.set_column(column, column, 50 if name in _WIDE else len(name) + 4)
        for number, row in enumerate(rows):
            for column, cell in enumerate(row):
                if isinstance(cell, str):
                    fitted = _fitted(cell)
                    cut += fitted != cell
                    sheet.write_string(number, column, fitted)
                else:
                    sheet.write(number, column, cell)
    if cut:
        log.warning("cells cut to Excel's %d characters (CSV keeps all): %d", _CELL_CHARS, cut)
    out.buffer.write(content.getvalue())


def _rows(analyses: Iterable[Result]) -> Iterator[dict[str, Any]]:
    for analysis in analyses:
        yield from triplet_rows(analysis)


def _table(rows: Sequence[dict[str, Any]]) -> Iterator[list[Any]]:
    """The header, then each row's values in the header's order."""
    names = header(rows)
    yield names
    for row in rows:
        yield [row.get(name) for name in names]


def _cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    elif isinstance(value, int | float) and not abs(value) < _LARGEST_NUMBER:
        value = str(value)
    return _CONTROL.sub("\ufffd", value) if isinstance(value, str) else value


def _fitted(text: str) -> str:
    """Excel counts UTF-16 units, of which an emoji takes two."""
    units = text.encode("utf-16-le")
    if len(units) <= 2 * _CELL_CHARS:
        return text
    return units[: 2 * (_CELL_CHARS - 1)].decode("utf-16-le", "ignore") + "…"
