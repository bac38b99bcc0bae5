"""Finding the recording or the clips that belong to each conversation."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from emoflow.core.conversation import Conversation
from emoflow.extras import require
from emoflow.pipeline.errors import UsageError

if TYPE_CHECKING:
    from emoflow.media.clips import Media


def media_finder(
    path: Path | None,
    conversations: Sequence[Conversation],
    recordings: Mapping[str | None, Path],
) -> "Callable[[Conversation], Media | None]":
    """A conversation that was read from a recording gets that one, and any other gets `path`."""
    require("media", "--media")
    transcripts = sum(conversation.source not in recordings for conversation in conversations)
    if path and path.is_file() and transcripts > 1:
        raise UsageError(
            "one recording holds one conversation, and the input has several;"
            " give --media a folder with a recording named after each"
        )

    from emoflow.media.clips import Media

    given = Media(path) if path else None

    def find(conversation: Conversation) -> Media | None:
        if conversation.source in recordings:
            return Media(recordings[conversation.source])
        return given

    return find
