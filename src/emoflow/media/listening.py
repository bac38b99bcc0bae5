"""Recordings among the inputs. Nothing of the media extra is imported until one is found."""

import logging
import mimetypes
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError, at, shown
from emoflow.extras import require
from emoflow.formats import files, unread
from emoflow.formats.document import Document, NoConversationError
from emoflow.formats.finishing import finished
from emoflow.formats.messages import conversation
from emoflow.formats.options import ReadOptions

if TYPE_CHECKING:
    from emoflow.media.rttm import Rttm

log = logging.getLogger(__name__)

WHISPER = "base"
CHANNEL = "media_channel"
"""The key in an utterance's `meta` for its track of a two-track call, counted from 1."""

Memory = Callable[[str, Callable[[], Conversation | None]], Conversation | None]
"""From a fingerprint and a way to transcribe, the transcript: new, or kept from an earlier run."""


def afresh(_: str, hear: Callable[[], Conversation | None]) -> Conversation | None:
    return hear()


@dataclass(frozen=True, kw_only=True)
class Listening:
    speakers: int | None = None
    rttm: str | PathLike[str] | None = None
    language: str | None = None
    whisper: str = WHISPER
    use_gpu: bool = True

    def __post_init__(self) -> None:
        if self.speakers is not None and not (isinstance(self.speakers, int) and self.speakers > 0):
            raise InputError(f"speakers is {shown(self.speakers)}; give a whole number from 1")
        if self.speakers and self.rttm:
            raise InputError("an RTTM file says who speaks; leave out the number of speakers")


def recordings(name: str | Path, options: ReadOptions) -> list[Path]:
    """The file if it is one, or a folder's files if it has no transcript beside them."""
    path = Path(name)
    if options.format or name == files.STDIN:
        return []
    try:
        opened = files.open_path(path, options) if path.is_dir() else None
    except OSError:  # Reading it as any other input will say what is wrong.
        return []
    if not isinstance(opened, files.Bundle):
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
            head = file.read(unread.HEAD_BYTES)
    except OSError:
        return False
    is_named_so = (mimetypes.guess_type(path)[0] or "").startswith(("audio/", "video/"))
    return unread.is_recording(head) or (is_named_so and b"\0" in head)


def read(
    paths: Sequence[Path],
    options: ReadOptions,
    listening: Listening,
    memory: Memory = afresh,
) -> Iterator[Conversation]:
    """Every file is checked now, and transcribed only when its conversation is asked for."""
    require("media", f"reading the recording {paths[0]}")

    from emoflow.media import container
    from emoflow.media.rttm import Rttm

    sound: dict[Path, Rttm | None] = {}
    for path in paths:
        with options.apart():
            with container.opened(path) as source:
                container.sound(source, path)
            if container.contents(path).audio_tracks > 1:
                log.warning("%s has several audio tracks, and only the first is heard", path)
            sound[path] = Rttm(Path(listening.rttm), path) if listening.rttm else None

    def conversations() -> Iterator[Conversation]:
        silent = 0
        for path, rttm in sound.items():
            document = Document(path.as_posix(), b"", options)
            with options.apart():
                hear = partial(_hear, path, listening, rttm, document)
                if found := memory(_fingerprint(path, listening), hear):
                    yield from finished(document, "a recording", [found])
                elif (silent := silent + 1) == len(paths):
                    raise NoConversationError(
                        f"{path}: no speech was heard in it; give another file"
                    )
                else:
                    log.warning("left out %s: no speech was heard in it", path)

    return conversations()


def _hear(
    path: Path, listening: Listening, rttm: "Rttm | None", document: Document
) -> Conversation | None:
    from emoflow.media.transcription import transcribe

    messages = transcribe(path, listening, rttm, document)
    with at(document.name):
        return next(conversation(messages, path.stem), None)


def _fingerprint(path: Path, listening: Listening) -> str:
    """All that decides a transcript. A file's size and time stand for its content."""
    states = [Path(file).stat() for file in (path, listening.rttm) if file]
    return ascii((path, listening, [(state.st_size, state.st_mtime_ns) for state in states]))
