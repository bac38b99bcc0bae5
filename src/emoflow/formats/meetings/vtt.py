"""WebVTT, as Zoom, Teams and video sites write it."""

import re
from collections.abc import Iterator

from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError
from emoflow.formats.document import Document
from emoflow.formats.meetings.cue_markup import Cue
from emoflow.formats.meetings.cues import from_cues
from emoflow.formats.times import parse_offset_seconds

# Video sites put a line with one space inside a cue. The parser would end the cue there.
_SPACE_AFTER_TIMING = re.compile(r"(-->[^\n]{0,200}\n) +\n(?![^\n]*(?:\n[^\n]*)?-->)")


def recognises(document: Document) -> bool:
    return document.text.lstrip().startswith("WEBVTT")


def read(document: Document) -> Iterator[Conversation]:
    import webvtt
    from webvtt.errors import MalformedCaptionError, MalformedFileError

    text = _SPACE_AFTER_TIMING.sub(r"\1", "\n".join(document.all_lines()).strip())
    try:
        captions = webvtt.from_string(text)
    except (MalformedCaptionError, MalformedFileError) as error:
        raise InputError(f"this is not valid WebVTT ({error}); export it again") from None
    cues = [
        Cue(parse_offset_seconds(c.start) or 0, parse_offset_seconds(c.end) or 0, c.lines)
        for c in captions.captions
    ]
    # Like video players, the parser skips text that is separated from its cue by a blank line.
    for block in re.split(r"\n\s*\n", text):
        if "-->" not in block and not block.startswith(("WEBVTT", "NOTE", "STYLE", "REGION")):
            document.leave_out("paragraphs outside any cue")
    return from_cues(cues, document)
