"""CSV and its kin, with commas, semicolons, tabs or bars. MELD is one."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import islice

from emoflow.core import limits
from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError
from emoflow.formats.document import Document
from emoflow.formats.meetings import names
from emoflow.formats.tables.columns import THREADS, column_key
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
        is_title = column_key(header[0]) in THREADS.split() or any(
            names.label(c[0]) for c in body[:1]
        )
        return bool(known) and index == 0 and not is_title
    # Even rows under short names are a table, though its columns may yet have to be named.
    are_names = all(len(c.split()) <= _LONGEST_NAME_WORDS and ":" not in c for c in header)
    return are_names and bool(body) and all(len(cells) == len(header) for cells in body[:5])


def read(document: Document) -> Iterator[Conversation]:
    return read_texts([document.text], document)


def read_texts(texts: Iterable[str], head: Document) -> Iterator[Conversation]:
    """From a file's text in runs of whole lines, of which `head` has the first."""
    separator, _ = _separator(head)
    yield from read_grid(_rows(texts, separator, head), head, ragged=False)


def _separator(document: Document) -> tuple[str, Grid]:
    """The one that gives the best header, and the first rows under it."""
    start = document.text[:_FIRST_CHARS]
    samples = {s: list(islice(_rows([start], s), FIRST_ROWS)) for s in _SEPARATORS}

    def merit(separator: str) -> tuple[int, int]:
        known, index = find_header(samples[separator], document.options)
        widths = [len(cells) for _, cells in samples[separator][index:]]
        return known, widths.count(widths[0]) if widths and widths[0] > 1 else 0

    best = max(_SEPARATORS, key=merit)
    return best, samples[best]


def _rows(
    texts: Iterable[str], separator: str, checked: Document | None = None
) -> Iterator[tuple[int, list[str]]]:
    """Quotes that are out of place are a fault of the document `checked`, where one is given."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES))
    lines = (line for text in texts for line in io.StringIO(text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=bool(checked))
    while True:
        line = reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            reach = f", and runs on to line {reader.line_num}" * (reader.line_num > line)
            fault = InputError(
                f"line {line}: a quote is not closed properly ({error}){reach};"
                ' write a " in quoted text as ""'
            )
            if checked is None:
                raise fault from None
            checked.refuse(fault)
            continue
        if any(map(str.strip, cells)):
            yield line, cells
