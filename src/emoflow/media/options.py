"""The user's choices for transcribing a recording."""

from dataclasses import dataclass
from os import PathLike

from emoflow.core.errors import InputError, short_repr

DEFAULT_WHISPER = "base"
CHANNEL_KEY = "media_channel"
"""The key in an utterance's `meta` for its channel in a two-channel call, counted from 1."""


@dataclass(frozen=True, kw_only=True)
class TranscriptionOptions:
    speakers: int | None = None
    rttm: str | PathLike[str] | None = None
    language: str | None = None
    whisper: str = DEFAULT_WHISPER
    use_gpu: bool = True

    def __post_init__(self) -> None:
        if self.speakers is not None and not (isinstance(self.speakers, int) and self.speakers > 0):
            raise InputError(f"speakers is {short_repr(self.speakers)}; give a whole number from 1")
        if self.speakers and self.rttm:
            raise InputError("an RTTM file says who speaks; leave out the number of speakers")
