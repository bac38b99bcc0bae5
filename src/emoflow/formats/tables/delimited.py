"""CSV and its kin, with commas, semicolons, tabs or bars. MELD is one."""

import csv
import io
from collections.abc import Iterator
from itertools import islice

from emoflow.core import limits
from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError
from emoflow.formats.document import Document
from emoflow.formats.meetings import names
from emoflow.formats.tables.columns import THREADS, key
from emoflow.formats.tables.grid import FIRST_ROWS, Grid, find_header, read_grid

_SEPARATORS = ",;\t|"
_FIRST_CHARS = 2**17
_LONGEST_NAME_WORDS = 5


def recognises(document: Document) -> bool:
    if document.is_json:
        return False
    _, sample = _separator(document)
    known, index = find_header(sample, document.options)
    if known > 1 or (known and document.options.text_column):
        return True
    header, *body = [cells for _, cells in sample[index:]] or [[]]
    if len(header) == 1:
        # One column, unless its name is only the title of a transcript.
        is_title = key(header[0]) in THREADS.split() or any(names.label(c[0]) for c in body[:1])
        return bool(known) and index == 0 and not is_title
    # Even rows under short names are a table, though its columns may yet have to be named.
    are_names = all(len(c.split()) <= _LONGEST_NAME_WORDS and ":" not in c for c in header)
    return are_names and bool(body) and all(len(cells) == len(header) for cells in body[:5])


def read(document: Document) -> Iterator[Conversation]:
    separator, _ = _separator(document)
    return read_grid(list(_rows(document.text, separator, strict=True)), document, ragged=False)


def _separator(document: Document) -> tuple[str, Grid]:
    """The one that gives the best header, and the first rows under it."""
    start = document.text[:_FIRST_CHARS]
    samples = {s: list(islice(_rows(start, s, strict=False), FIRST_ROWS)) for s in _SEPARATORS}

    def merit(separator: str) -> tuple[int, int]:
        known, index = find_header(samples[separator], document.options)
        widths = [len(cells) for _, cells in samples[separator][index:]]
        return known, widths.count(widths[0]) if widths and widths[0] > 1 else 0

    best = max(_SEPARATORS, key=merit)
    return best, samples[best]


def _rows(text: str, separator: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES))
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f'line {line}: a quote is not closed properly ({error}); write a " in quoted text as ""'
        ) from None
