"""The flag that says where a transcript's recording or clips lie."""

import argparse
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from emoflow.cli import output
from emoflow.cli.errors import WrongCallError
from emoflow.core.conversation import Conversation
from emoflow.extras import require

if TYPE_CHECKING:
    from emoflow.media.clips import Media


def configure(group: argparse._ActionsContainer, purpose: str) -> None:
    group.add_argument(
        "--media",
        type=Path,
        metavar="PATH",
        help=f"a transcript's recording, or a folder of recordings or clips, {purpose}",
    )


def finder(
    arguments: argparse.Namespace,
    conversations: Sequence[Conversation],
    recordings: Mapping[str | None, Path],
) -> "Callable[[Conversation], Media | None]":
    """A conversation that was read from a recording has that for its media."""
    require("media", "--media")
    path: Path | None = arguments.media
    if path and path.is_file():
        output.check_not_an_input(arguments.output, [str(path)])
        if sum(conversation.source not in recordings for conversation in conversations) > 1:
            raise WrongCallError(
                "one recording holds one conversation, and the input has several;"
                " give --media a folder with a recording named after each"
            )

    from emoflow.media.clips import Media

    given = Media(path) if path else None
    return lambda found: Media(recordings[found.source]) if found.source in recordings else given
