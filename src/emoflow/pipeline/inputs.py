"""Opening any input: a path, a named split, a recording, an upload, or rows in memory."""

import io
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from tqdm import tqdm

from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError, error_context, short_repr
from emoflow.datasets import splits
from emoflow.formats import archives, files, reading
from emoflow.formats.document import Document
from emoflow.formats.mail import mailboxes
from emoflow.formats.options import ReadOptions
from emoflow.formats.tables import json_rows
from emoflow.media.options import TranscriptionOptions
from emoflow.media.recordings import TranscriptCache, find_recordings, no_cache, read_recordings
from emoflow.pipeline.errors import TooLargeError, UsageError
from emoflow.scratch import DiskCounter, DiskList

# Text packs to about a fifth, and a workbook's markup to a tenth.
_MAX_UNPACKING_RATIO = 20
_DEFAULT_TRANSCRIPTION = TranscriptionOptions()


@dataclass(frozen=True)
class Upload:
    """A file that someone sent. No path that it names is ever opened."""

    name: str
    data: bytes
    max_bytes: int


def read_source(
    source: str | PathLike[str] | Upload | Any,
    options: ReadOptions,
    transcription: TranscriptionOptions = _DEFAULT_TRANSCRIPTION,
    cache: TranscriptCache = no_cache,
) -> Iterator[Conversation]:
    """The conversations of one source. Any other type of source is taken for rows of a table."""
    if isinstance(source, Upload):
        return _read_upload(source, options)
    if not isinstance(source, str | PathLike):
        return reading.read_document(json_rows.as_document(source, Document("rows", b"", options)))
    if paths := find_recordings(fspath(source), options):
        return read_recordings(paths, options, transcription, cache)
    return splits.load(fspath(source), options)


def _read_upload(upload: Upload, options: ReadOptions) -> Iterator[Conversation]:
    with error_context(upload.name):
        if upload.data.startswith(archives.MAGIC):
            with archives.opening("archive"), zipfile.ZipFile(io.BytesIO(upload.data)) as archive:
                entries = [e for e in archive.infolist() if not files.is_media(e.filename)]
            max_unpacked = _MAX_UNPACKING_RATIO * upload.max_bytes
            if sum(entry.file_size for entry in entries) > max_unpacked:
                raise TooLargeError.over(max_unpacked, "bytes when unpacked")
        opened = files.open_stream(upload.name, io.BytesIO(upload.data), options)
    characters = 0
    for conversation in reading.read_opened(opened):
        characters += sum(len(utterance.text) for utterance in conversation.utterances)
        if characters > upload.max_bytes:
            raise TooLargeError.over(upload.max_bytes, "characters of text")
        yield conversation


class Inputs:
    """Several paths or splits that are read as one. No conversation may come twice."""

    def __init__(
        self,
        names: Sequence[str],
        options: ReadOptions,
        transcription: TranscriptionOptions = _DEFAULT_TRANSCRIPTION,
        cache: TranscriptCache = no_cache,
    ) -> None:
        self._options = options
        paths_by_name = {name: find_recordings(name, options) for name in names}
        self.recordings: dict[str | None, Path] = {
            path.as_posix(): path for paths in paths_by_name.values() for path in paths
        }
        """By the `source` of their conversations."""
        for key in ("speakers", "rttm", "language"):
            if getattr(transcription, key) and not self.recordings:
                raise UsageError(f"--{key} is for a recording, and no input is one; leave it out")

        self._opened: list[tuple[str, Iterable[Conversation]]] = []
        self._mail_files = _mail_files(names, options)
        later_mail_files = set(self._mail_files[1:]) - set(self._mail_files[:1])
        for name in (name for name in names if name not in later_mail_files):
            conversations: Iterable[Conversation]
            if paths_by_name[name]:
                conversations = read_source(name, options, transcription, cache)
            elif self.recordings:
                # Read at once, so that a fault here does not wait for hours of transcription.
                conversations = DiskList(self._read_lazily(name))
            else:
                conversations = self._read_lazily(name)
            self._opened.append((name, conversations))

    def __iter__(self) -> Iterator[Conversation]:
        seen = DiskCounter()
        for name, conversations in self._opened:
            for conversation in conversations:
                with self._options.continue_on_error():
                    _, copies = seen.add(conversation.source, conversation.id)
                    if copies > 1:
                        raise InputError(
                            f"{name}: conversation {short_repr(conversation.id)} of"
                            f" {conversation.source} was already read; give each one once"
                        )
                    yield conversation

    def read_all(
        self, prepare: Callable[[Conversation], Conversation] | None = None
    ) -> DiskList[Conversation]:
        """Read and transcribe everything now, so that all faults are known before a model runs."""
        conversations: DiskList[Conversation] = DiskList()
        progress = tqdm(self, "reading", unit=" conversations", delay=2, leave=False, disable=None)
        for conversation in progress:
            with self._options.continue_on_error():
                prepared = prepare(conversation) if prepare else conversation
                place = f"{conversation.source}: conversation {short_repr(conversation.id)}"
                with error_context(place):
                    conversations.append(prepared)
        return conversations

    def _read_lazily(self, name: str) -> Iterator[Conversation]:
        with self._options.continue_on_error():
            if name in self._mail_files[:1]:
                yield from reading.read_mail_files(self._mail_files, self._options)
            else:
                yield from read_source(name, self._options)


def _mail_files(names: Sequence[str], options: ReadOptions) -> list[str]:
    """The files of mail among the inputs, if there are several: a thread can span them."""
    mails = [n for n in names if n.lower().endswith(mailboxes.ENDINGS) and Path(n).is_file()]
    return mails if len(mails) > 1 and options.format in (None, "email") else []
