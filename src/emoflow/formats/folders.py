"""Reading every file of a folder or a zip archive."""

import logging
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator

from emoflow.core.conversation import Conversation
from emoflow.core.errors import short_list
from emoflow.formats import files
from emoflow.formats.chats import slack
from emoflow.formats.document import Document, NoConversationError, NoFormatError, NoTextError
from emoflow.formats.options import ReadOptions
from emoflow.formats.registry import SIDE_FILES

log = logging.getLogger(__name__)

_DATA_ENDINGS = tuple(".csv .docx .json .jsonl .ndjson .parquet .srt .tsv .vtt .xlsx .zip".split())


def read_folder(
    bundle: files.Folder, read_file: Callable[[files.Opened], Iterator[Conversation]]
) -> Iterator[Conversation]:
    """Files with no conversation are reported; a file that has one and is faulty is refused."""
    folders = defaultdict(list)
    for member in bundle.members:
        folders[posixpath.dirname(member)].append(member)
    passed_over: list[str] = []
    found = 0
    for members in folders.values():
        for opened in _opened(bundle, members, passed_over):
            with bundle.options.continue_on_error():
                try:
                    for conversation in read_file(opened):
                        found += 1
                        yield conversation
                except NoConversationError as error:
                    _pass_over(opened.name, error, bundle.options)
    if passed_over:
        log.warning("%s: left out media files: %s", bundle.name, short_list(passed_over))
    if not found:
        raise NoConversationError(
            f"{bundle.name}: no file in it holds a conversation; check the path"
        )


def _pass_over(name: str, error: NoConversationError, options: ReadOptions) -> None:
    """A folder may hold notes and pictures, but a file that belies its ending is damaged."""
    if posixpath.basename(name) in SIDE_FILES:
        return
    ending = posixpath.splitext(name)[1].lower()
    is_damaged = (isinstance(error, NoTextError) and ending in (*_DATA_ENDINGS, ".txt")) or (
        isinstance(error, NoFormatError) and ending in _DATA_ENDINGS
    )
    if is_damaged and options.on_fault:
        options.on_fault(error)
    else:
        log.warning("left out %s", error)


def _opened(
    bundle: files.Folder, members: list[str], passed_over: list[str]
) -> Iterator[files.Opened]:
    """One folder's files. A Slack channel's day files come as one, since threads cross days."""
    days = []
    for member in members:
        if files.is_media(member):
            passed_over.append(member)
            continue
        with bundle.options.continue_on_error():
            opened = bundle.open(member)
            if isinstance(opened, files.LargeFile) and slack.is_named_as_day(member):
                opened = opened.whole()
            if isinstance(opened, Document) and slack.is_day_file(opened):
                days.append(opened)
            else:
                yield opened
    if days:
        yield slack.channel(days)
