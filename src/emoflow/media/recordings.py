"""Find and read the inputs that are recordings.

The packages of the media extra are imported only after a recording is found.
"""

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
    """The recordings that `name` refers to.

    A folder counts only if it holds nothing but media and RTTM files.
    """
    path = Path(name)
    if options.format or name == files.STDIN:
        return []
    try:
        opened = files.open_path(path, options) if path.is_dir() else None
    except OSError:  # The error is reported later, when the path is read as text.
        return []
    if not isinstance(opened, files.Folder):
        return [path] if is_recording(path) else []
    non_rttm_members = (m for m in opened.members if not m.lower().endswith(".rttm"))
    if all(files.is_media(member) or is_recording(path / member) for member in non_rttm_members):
        return [path / member for member in opened.members if is_recording(path / member)]
    return []


def is_recording(path: Path) -> bool:
    """Decide by the file's first bytes.

    Unknown binary data counts as a recording if its name says so, because it may be a damaged one.
    """
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            head = file.read(unsupported.HEAD_BYTES)
    except OSError:
        return False
    has_media_name = (mimetypes.guess_type(path)[0] or "").startswith(("audio/", "video/"))
    return unsupported.is_recording(head) or (has_media_name and b"\0" in head)


def read_recordings(
    paths: Sequence[Path],
    options: ReadOptions,
    transcription: TranscriptionOptions,
    cache: TranscriptCache = no_cache,
) -> Iterator[Conversation]:
    """Check every file now, but transcribe each only when the iterator reaches it."""
    require("media", f"reading the recording {paths[0]}")

    from emoflow.media import container
    from emoflow.media.rttm import Rttm

    rttm_by_recording: dict[Path, Rttm | None] = {}
    for path in paths:
        with options.continue_on_error():
            with container.open_media(path) as source:
                container.audio_stream(source, path)
            if container.read_info(path).audio_tracks > 1:
                log.warning("%s has several audio tracks, and only the first is used", path)
            rttm_by_recording[path] = (
                Rttm(Path(transcription.rttm), path) if transcription.rttm else None
            )

    def conversations() -> Iterator[Conversation]:
        silent_count = 0
        for path, rttm in rttm_by_recording.items():
            document = Document(path.as_posix(), b"", options)
            with options.continue_on_error():
                transcribe = partial(_transcribe, path, transcription, rttm, document)
                if conversation := cache(_cache_key(path, transcription), transcribe):
                    yield from finish_reading(document, "a recording", [conversation])
                elif (silent_count := silent_count + 1) == len(paths):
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
    """Everything that affects a transcript. Size and modification time identify a file."""
    stats = [Path(file).stat() for file in (path, transcription.rttm) if file]
    key = ascii((path, transcription, [(stat.st_size, stat.st_mtime_ns) for stat in stats]))
    # Version 0.1.0 called the class Listening, and its journals have that name in their keys.
    return key.replace(f", {TranscriptionOptions.__name__}(", ", Listening(", 1)
