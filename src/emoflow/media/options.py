"""The user's options for transcribing a recording."""

from dataclasses import dataclass
from os import PathLike

from emoflow.core.errors import InputError, short_repr

DEFAULT_WHISPER = "base"
CHANNEL_KEY = "media_channel"
"""The key in an utterance's `meta` that holds its channel in a two-channel call: 1 or 2."""


@dataclass(frozen=True, kw_only=True)
class TranscriptionOptions:
    speakers: int | None = None
    rttm: str | PathLike[str] | None = None
    language: str | None = None
    whisper: str = DEFAULT_WHISPER
    use_gpu: bool = True

    def __post_init__(self) -> None:
        if self.speakers is not None and not (isinstance(self.speakers, int) and self.speakers > 0):
            raise InputError(f"speakers is {short_repr(self.speakers)}; use a whole number above 0")
        if self.speakers and self.rttm:
            raise InputError("the RTTM file already names the speakers; leave out their number")
