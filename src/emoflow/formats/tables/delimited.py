"""CSV files with commas, semicolons, tabs or bars as the separator. This includes MELD."""

from collections.abc import Iterable, Iterator
from itertools import islice

from emoflow.core.conversation import Conversation
from emoflow.formats.document import Document
from emoflow.formats.meetings import names
from emoflow.formats.tables.columns import THREAD_COLUMNS, column_key
from emoflow.formats.tables.csv_rows import parse_rows
from emoflow.formats.tables.grid import FIRST_ROWS, Grid, find_header, read_grid

_SEPARATORS = ",;\t|"
_FIRST_CHARS = 2**17
_MAX_COLUMN_NAME_WORDS = 5


def recognises(document: Document) -> bool:
    if document.is_json:
        return False
    _, sample = find_separator(document)
    known_columns, index = find_header(sample, document.options)
    if known_columns > 1 or (known_columns and document.options.text_column):
        return True
    header, *body = [cells for _, cells in sample[index:]] or [[]]
    if len(header) == 1:
        # A table with one column, unless the header is really the title of a transcript.
        is_title = column_key(header[0]) in THREAD_COLUMNS.split() or any(
            names.speaker_label(c[0]) for c in body[:1]
        )
        return bool(known_columns) and index == 0 and not is_title
    if not body or any(len(cells) != len(header) for cells in body[:5]):
        return False
    # Rows of equal width under short names are a table, even if no column name is known.
    if all(len(cell.split()) <= _MAX_COLUMN_NAME_WORDS and ":" not in cell for cell in header):
        return True
    # A survey has whole questions as names. Only the file's name tells it from a transcript.
    return document.name.lower().endswith((".csv", ".tsv")) and ":" not in header[0]


def read(document: Document) -> Iterator[Conversation]:
    return read_chunks([document.text], document)


def read_chunks(chunks: Iterable[str], head: Document) -> Iterator[Conversation]:
    """Read a file's text in chunks of whole lines. `head` holds the first chunk."""
    separator, _ = find_separator(head)
    yield from read_grid(parse_rows(chunks, separator, head), head)


def find_separator(document: Document) -> tuple[str, Grid]:
    """The separator that gives the best header, and the first rows as it splits them."""
    start = document.text[:_FIRST_CHARS]
    samples = {s: list(islice(parse_rows([start], s), FIRST_ROWS)) for s in _SEPARATORS}

    def score(separator: str) -> tuple[int, int]:
        known_columns, index = find_header(samples[separator], document.options)
        widths = [len(cells) for _, cells in samples[separator][index:]]
        return known_columns, widths.count(widths[0]) if widths and widths[0] > 1 else 0

    best = max(_SEPARATORS, key=score)
    return best, samples[best]
