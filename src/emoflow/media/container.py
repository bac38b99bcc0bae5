"""Open a media file with PyAV, without letting it refer to other files or URLs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import av
from av.container import InputContainer
from av.stream import Disposition

from emoflow.core.errors import InputError

MAX_DURATION_S = 10 * 3600

# FFmpeg can also read playlists, and would open any file or URL in them. These options prevent it.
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
    """A file has no audio track, or no video track."""


class MediaInfo(NamedTuple):
    seconds: float | None
    """None if the file does not state its duration, which is usual for a browser's recording."""
    audio_tracks: int
    channels: int
    has_video: bool


@contextmanager
def open_media(path: Path) -> Iterator[InputContainer]:
    try:
        with (
            path.open("rb") as file,
            av.open(file, "r", container_options=_OPTIONS, **_TAG_OPTIONS) as container,
        ):
            yield container
    except (av.FFmpegError, OSError) as error:
        if not isinstance(error, av.FFmpegError) and error.filename:
            raise InputError(f"{path} cannot be read ({error.strerror}); check the path") from None
        raise damaged_file_error(path) from None


def damaged_file_error(path: Path) -> InputError:
    return InputError(
        f"{path} is damaged or is not a recording; export it again as wav, mp3 or mp4"
    )


def read_info(path: Path) -> MediaInfo:
    with open_media(path) as container:
        audio = container.streams.audio
        seconds = container.duration / av.time_base if container.duration else None
        check_length(path, seconds or 0)
        channels = audio[0].codec_context.channels if audio and audio[0].codec_context else 0
        return MediaInfo(seconds, len(audio), channels, video_stream(container) is not None)


def check_length(path: Path, seconds: float) -> None:
    if seconds > MAX_DURATION_S:
        raise InputError(
            f"{path} is longer than {MAX_DURATION_S // 3600} hours; split it into parts"
        )


def audio_stream(container: InputContainer, path: Path) -> av.AudioStream:
    if not container.streams.audio:
        raise NoTrackError(f"{path} has no audio track; give a recording with sound")
    if container.streams.audio[0].codec_context is None:
        raise damaged_file_error(path)
    return container.streams.audio[0]


def video_stream(container: InputContainer) -> av.VideoStream | None:
    """The first video stream that is not cover art, which audio files store as video."""
    streams = container.streams.video
    return next((s for s in streams if not s.disposition & Disposition.attached_pic), None)


def past_the_end_error(path: Path, start_s: float, length_s: float) -> InputError:
    return InputError(
        f"it starts at {start_s:.1f} s and {path} ends at {length_s:.1f} s;"
        " check that the transcript belongs to this recording"
    )
