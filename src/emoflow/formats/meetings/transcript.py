"""Plain transcripts with `Name: text` lines, such as Google Meet's. A file is one conversation."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from emoflow.core import limits
from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError
from emoflow.formats.document import Document, describe_lines
from emoflow.formats.meetings import names
from emoflow.formats.meetings.turns import Turn, to_messages
from emoflow.formats.messages import NOT_SPEECH, to_conversation

_BARE_TIME = re.compile(rf"[#*\s]{{0,6}}[\[(]?({names.CLOCK})[\])]?\**(?: \{{#[\d:]+\}})?")
_DECORATION = re.compile(
    r"[-=_*]{3,}|#{1,6} .*|[#*\s]{0,6}(?:(?:Transcription|Meeting) ended after \d"
    r"|This editable transcript was computer generated).*"
    rf"|[\[(]{names.STAMP}[\])] \*\*\* .* \*\*\*"  # (09:05) *** Ana joined the chat ***
)
_NAME_WITH_NOTE = re.compile(r"(.+?)\s?\(([^()]*)\)")


def recognises(document: Document) -> bool:
    labels = (names.speaker_label(line) for _, line in document.lines())
    return not document.is_json and any(label and names.is_name(label.name) for label in labels)


def read(document: Document) -> Iterator[Conversation]:
    found = find_turns(list(document.lines()), document)
    if not found:
        raise InputError("no line names a speaker; write each turn as `Name: text`")
    return to_conversation(to_messages(found, document))


def find_turns(lines: Sequence[tuple[int, str]], document: Document) -> list[Turn]:
    """A line that names no speaker continues the turn above it."""
    labels = [names.speaker_label(line) for _, line in lines]
    speakers = _speakers([label.name for label in labels if label])
    found: list[Turn] = []
    doubtful_lines, stamp = [], None
    for (number, line), label in zip(lines, labels, strict=True):
        if label and label.name in speakers:
            found.append(Turn(number, speakers[label.name], label.stamp or stamp, [label.rest]))
            limits.check_limit(len(found), limits.UTTERANCES, "turns")
            stamp = None
        elif time := _BARE_TIME.fullmatch(line):
            stamp = time[1]
        elif not found or _DECORATION.fullmatch(line) or names.SOUND.fullmatch(line):
            document.leave_out(NOT_SPEECH, number)
        else:
            found[-1].lines.append(line)
            if label:
                doubtful_lines.append(number)
    if doubtful_lines:
        document.warn(
            f"{describe_lines(doubtful_lines)}: read as part of the turn above, because the text"
            " before the colon does not look like a name; if it is a name, capitalise it"
        )
    return found


def _speakers(labels: Sequence[str]) -> dict[str, str]:
    """Map each label that is a speaker's name to the first spelling of that name."""
    uses = Counter(label.casefold() for label in labels)
    spellings: dict[str, str] = {}
    speakers = {}
    mostly_lower_case = 2 * sum(label[0].islower() for label in labels) >= len(labels)
    for label in dict.fromkeys(labels):
        name = label
        # `ANA (whispering)` is Ana, but `Sam (agent)` and `Sam (customer)` are two people.
        if (split := _NAME_WITH_NOTE.fullmatch(label)) and (
            split[1].isupper() or uses[split[1].casefold()]
        ):
            name = split[1]
        if names.is_name(name) or (
            not names.is_heading(name) and (uses[name.casefold()] > 1 or mostly_lower_case)
        ):
            speakers[label] = spellings.setdefault(name.casefold(), name)
    return speakers
