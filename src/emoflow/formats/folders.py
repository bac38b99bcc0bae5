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
    folder: files.Folder, read_file: Callable[[files.Opened], Iterator[Conversation]]
) -> Iterator[Conversation]:
    """A file with no conversation gets a warning. A recognised file with a fault is an error."""
    members_by_folder = defaultdict(list)
    for member in folder.members:
        members_by_folder[posixpath.dirname(member)].append(member)
    media_files: list[str] = []
    conversation_count = 0
    for members in members_by_folder.values():
        for opened in _open_members(folder, members, media_files):
            with folder.options.continue_on_error():
                try:
                    for conversation in read_file(opened):
                        conversation_count += 1
                        yield conversation
                except NoConversationError as error:
                    _report_unread(opened.name, error, folder.options)
    if media_files:
        log.warning("%s: left out media files: %s", folder.name, short_list(media_files))
    if not conversation_count:
        raise NoConversationError(
            f"{folder.name}: no file in it holds a conversation; check the path"
        )


def _report_unread(name: str, error: NoConversationError, options: ReadOptions) -> None:
    """Report a file with no conversation.

    Notes and pictures are normal in a folder. A file with a data ending, such as .csv, that cannot
    be read is damaged, and counts as an error.
    """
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


def _open_members(
    folder: files.Folder, members: list[str], media_files: list[str]
) -> Iterator[files.Opened]:
    """Open one folder's files. Slack's day files are joined, because a thread can span days."""
    days = []
    for member in members:
        if files.is_media(member):
            media_files.append(member)
            continue
        with folder.options.continue_on_error():
            opened = folder.open(member)
            if isinstance(opened, files.LargeFile) and slack.is_named_as_day(member):
                opened = opened.read_whole()
            if isinstance(opened, Document) and slack.is_day_file(opened):
                days.append(opened)
            else:
                yield opened
    if days:
        yield slack.join_day_files(days)
