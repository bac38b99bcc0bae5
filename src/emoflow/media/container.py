"""Opening a media file with PyAV, so that it can lead to no other file or address."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import av
from av.container import InputContainer
from av.stream import Disposition

from emoflow.core.errors import InputError

LONGEST_S = 10 * 3600

# FFmpeg also knows playlists, which would have it open whatever they name.
_OPTIONS = {
    "format_whitelist": "aac,aiff,amr,asf,au,avi,caf,flac,flv,matroska,mov,mp3,mpeg,mpegts,ogg,wav",
    "protocol_whitelist": "none",
}
# Before version 19, PyAV refuses a file whose tags are not UTF-8 unless it gets this option.
# From 19 on, it accepts such a file and refuses the option.
_TAG_OPTIONS: dict[str, Any] = (
    {"metadata_errors": "replace"} if int(av.__version__.partition(".")[0]) < 19 else {}
)


class NoTrackError(InputError):
    """A file has no sound, or no picture."""


class Contents(NamedTuple):
    seconds: float | None
    """None where the file does not say, as a browser's recording does not."""
    audio_tracks: int
    channels: int
    has_video: bool


@contextmanager
def opened(path: Path) -> Iterator[InputContainer]:
    try:
        with (
            path.open("rb") as file,
            av.open(file, "r", container_options=_OPTIONS, **_TAG_OPTIONS) as container,
        ):
            yield container
    except (av.FFmpegError, OSError) as error:
        if not isinstance(error, av.FFmpegError) and error.filename:
            raise InputError(f"{path} cannot be read ({error.strerror}); check the path") from None
        raise damaged(path) from None


def damaged(path: Path) -> InputError:
    return InputError(f"{path} is damaged, or no recording; export it again as wav, mp3 or mp4")


def contents(path: Path) -> Contents:
    with opened(path) as container:
        audio = container.streams.audio
        seconds = container.duration / av.time_base if container.duration else None
        check_length(path, seconds or 0)
        channels = audio[0].codec_context.channels if audio and audio[0].codec_context else 0
        return Contents(seconds, len(audio), channels, moving_picture(container) is not None)


def check_length(path: Path, seconds: float) -> None:
    if seconds > LONGEST_S:
        raise InputError(f"{path} is longer than {LONGEST_S // 3600} hours; split it into parts")


def sound(container: InputContainer, path: Path) -> av.AudioStream:
    if not container.streams.audio:
        raise NoTrackError(f"{path} has no audio track; give a recording with sound")
    if container.streams.audio[0].codec_context is None:
        raise damaged(path)
    return container.streams.audio[0]


def moving_picture(container: InputContainer) -> av.VideoStream | None:
    """An album's cover is a video stream too."""
    streams = container.streams.video
    return next((s for s in streams if not s.disposition & Disposition.attached_pic), None)


def past_the_end(path: Path, start_s: float, length_s: float) -> InputError:
    return InputError(
        f"it starts at {start_s:.1f} s and {path} ends at {length_s:.1f} s;"
        " check that the transcript is of this recording"
    )
