"""Join the pages of an API that were saved as separate files. A conversation can span pages."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from emoflow.core.errors import InputError
from emoflow.formats import files
from emoflow.formats.document import Document
from emoflow.formats.registry import PAGE_TESTS

# A larger file is no page. It may be JSON Lines, which must not be parsed all at once.
_MAX_PAGE_BYTES = 16 * 2**20


def may_be_page(file: files.LargeFile) -> bool:
    return file.name.endswith(".json") and file.size <= _MAX_PAGE_BYTES


def join_pages(opened_files: Iterable[files.Opened]) -> Iterator[files.Opened]:
    """Each API's pages become one document with the name of their folder. Other files pass."""
    pages_by_test = defaultdict(list)
    for opened in opened_files:
        if isinstance(opened, Document) and (test := _passed_test(opened)):
            pages_by_test[test].append(opened.part(opened.text.encode(), 1))
        else:
            yield opened
    for pages in pages_by_test.values():
        name = pages[0].name if len(pages) == 1 else (posixpath.dirname(pages[0].name) or ".")
        yield replace(pages[0], name=name, data=b"\n".join(page.data for page in pages))


def _passed_test(document: Document) -> Callable[[Document], bool] | None:
    if document.name.endswith(".json") and len(document.data) <= _MAX_PAGE_BYTES:
        with suppress(InputError):  # The reader that gets the file reports its fault.
            return next((test for test in PAGE_TESTS if test(document)), None)
    return None
