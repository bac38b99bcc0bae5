"""Recordings among the inputs. Nothing of the media extra is imported until one is found."""

import logging
import mimetypes
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from emoflow.core.conversation import Conversation
from emoflow.core.errors import error_context
from emoflow.extras import require
from emoflow.formats import files, unsupported
from emoflow.formats.document import Document, NoConversationError
from emoflow.formats.finishing import finish_reading
from emoflow.formats.messages import to_conversation
from emoflow.formats.options import ReadOptions
from emoflow.media.options import TranscriptionOptions

if TYPE_CHECKING:
    from emoflow.media.rttm import Rttm

log = logging.getLogger(__name__)

Transcribe = Callable[[], Conversation | None]
TranscriptCache = Callable[[str, Transcribe], Conversation | None]
"""Returns the transcript stored under a key, or calls the function and stores its result."""


def no_cache(_key: str, transcribe: Transcribe) -> Conversation | None:
    return transcribe()


def find_recordings(name: str | Path, options: ReadOptions) -> list[Path]:
    """The file if it is one, or a folder's files if it has no transcript beside them."""
    path = Path(name)
    if options.format or name == files.STDIN:
        return []
    try:
        opened = files.open_path(path, options) if path.is_dir() else None
    except OSError:  # Reading it as any other input will say what is wrong.
        return []
    if not isinstance(opened, files.Folder):
        return [path] if is_recording(path) else []
    others = (m for m in opened.members if not m.lower().endswith(".rttm"))
    if all(files.is_media(member) or is_recording(path / member) for member in others):
        return [path / member for member in opened.members if is_recording(path / member)]
    return []


def is_recording(path: Path) -> bool:
    """By its first bytes; by its name where those are binary and say nothing, as if damaged."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            head = file.read(unsupported.HEAD_BYTES)
    except OSError:
        return False
    is_named_so = (mimetypes.guess_type(path)[0] or "").startswith(("audio/", "video/"))
    return unsupported.is_recording(head) or (is_named_so and b"\0" in head)


def read_recordings(
    paths: Sequence[Path],
    options: ReadOptions,
    transcription: TranscriptionOptions,
    cache: TranscriptCache = no_cache,
) -> Iterator[Conversation]:
    """Every file is checked now, and transcribed only when its conversation is asked for."""
    require("media", f"reading the recording {paths[0]}")

    from emoflow.media import container
    from emoflow.media.rttm import Rttm

    sound: dict[Path, Rttm | None] = {}
    for path in paths:
        with options.continue_on_error():
            with container.opened(path) as source:
                container.sound(source, path)
            if container.contents(path).audio_tracks > 1:
                log.warning("%s has several audio tracks, and only the first is heard", path)
            sound[path] = Rttm(Path(transcription.rttm), path) if transcription.rttm else None

    def conversations() -> Iterator[Conversation]:
        silent = 0
        for path, rttm in sound.items():
            document = Document(path.as_posix(), b"", options)
            with options.continue_on_error():
                transcribe = partial(_transcribe, path, transcription, rttm, document)
                if found := cache(_cache_key(path, transcription), transcribe):
                    yield from finish_reading(document, "a recording", [found])
                elif (silent := silent + 1) == len(paths):
                    raise NoConversationError(
                        f"{path}: no speech was heard in it; give another file"
                    )
                else:
                    log.warning("left out %s: no speech was heard in it", path)

    return conversations()


def _transcribe(
    path: Path, transcription: TranscriptionOptions, rttm: "Rttm | None", document: Document
) -> Conversation | None:
    from emoflow.media.transcription import transcribe

    messages = transcribe(path, transcription, rttm, document)
    with error_context(document.name):
        return next(to_conversation(messages, path.stem), None)


def _cache_key(path: Path, transcription: TranscriptionOptions) -> str:
    """All that decides a transcript. A file's size and time stand for its content."""
    states = [Path(file).stat() for file in (path, transcription.rttm) if file]
    key = ascii((path, transcription, [(state.st_size, state.st_mtime_ns) for state in states]))
    # Journals that are already on disk hold their transcripts under the class's first name.
    return key.replace(f", {TranscriptionOptions.__name__}(", ", Listening(", 1)
