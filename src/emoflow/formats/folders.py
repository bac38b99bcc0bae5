"""Reading every file of a folder or a zip archive."""

import logging
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

from emoflow.core.conversation import Conversation
from emoflow.core.errors import error_context, short_list
from emoflow.formats import files, pages
from emoflow.formats.chats import slack
from emoflow.formats.document import Document, NoConversationError, NoFormatError, NoTextError
from emoflow.formats.finishing import finish_reading
from emoflow.formats.logs import account_exports
from emoflow.formats.mail import mailboxes
from emoflow.formats.mail.threads import Threads
from emoflow.formats.options import ReadOptions
from emoflow.formats.registry import SIDE_FILES

log = logging.getLogger(__name__)

_DATA_ENDINGS = tuple(
    ".csv .docx .eml .json .jsonl .mbox .ndjson .parquet .sbv .srt .tsv .vtt .xlsx .zip".split()
)


def read_folder(
    folder: files.Folder, read_file: Callable[[files.Opened], Iterator[Conversation]]
) -> Iterator[Conversation]:
    """A file with no conversation gets a warning. A recognised file with a fault is an error."""
    conversation_count = 0
    for name, read in _readings(folder, read_file):
        with folder.options.continue_on_error():
            try:
                for conversation in read():
                    conversation_count += 1
                    yield conversation
            except NoConversationError as error:
                _report_unread(name, error, folder.options)
    if not conversation_count:
        raise NoConversationError(
            f"{folder.name}: no file in it holds a conversation; check the path"
        )


def _readings(
    folder: files.Folder, read_file: Callable[[files.Opened], Iterator[Conversation]]
) -> Iterator[tuple[str, Callable[[], Iterator[Conversation]]]]:
    """Each file's name, with a function that reads it. All mails are read together, at the end."""
    other_files = dict.fromkeys(account_exports.other_files(folder.members))
    members_by_folder = defaultdict(list)
    for member in folder.members:
        if member not in other_files:
            members_by_folder[posixpath.dirname(member)].append(member)
    media_files: list[str] = []
    # A thread's mails are in many files, and in several folders, such as Inbox and Sent.
    mails = Threads(Document(folder.name, b"", folder.options))
    for members in members_by_folder.values():
        for opened in pages.join_pages(_open_members(folder, members, media_files)):
            if isinstance(opened, files.Folder) or not mailboxes.is_mail(opened):
                yield opened.name, partial(read_file, opened)
                continue
            with folder.options.continue_on_error(), error_context(opened.name):
                mailboxes.add_mails(opened, mails)
    if len(mails):
        yield folder.name, partial(finish_reading, mails.document, "email", mails.conversations())
    for kind, names in (("media files", media_files), ("the export's other files", other_files)):
        if names:
            log.warning("%s: left out %s: %s", folder.name, kind, short_list(list(names)))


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
            if isinstance(opened, files.LargeFile) and (
                slack.is_named_as_day(member) or pages.may_be_page(opened)
            ):
                opened = opened.read_whole()
            if isinstance(opened, Document) and slack.is_day_file(opened):
                days.append(opened)
            else:
                yield opened
    if days:
        yield slack.join_day_files(days)
