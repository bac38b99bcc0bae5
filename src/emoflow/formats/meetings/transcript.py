"""Plain transcripts with `Name: text` lines, such as Google Meet's. A file is one conversation."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from emoflow.core import limits
from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError
from emoflow.formats.document import Document, describe_lines
from emoflow.formats.meetings import field_lists, names, zoom_chat
from emoflow.formats.meetings.names import SpeakerLabel
from emoflow.formats.meetings.turns import Turn, is_app_notice, to_messages
from emoflow.formats.messages import NOT_SPEECH, SYSTEM, to_conversation

_BARE_TIME = re.compile(rf"[#*\s]{{0,6}}[\[(]?({names.CLOCK})[\])]?\**(?: \{{#[\d:]+\}})?")
_TIME_THEN_TEXT = re.compile(rf"[\[(]?(?>{names.STAMP})[\])]?\s++\w")
_DECORATION = re.compile(
    r"[-=_*]{3,}|#{1,6} .*|[#*\s]{0,6}(?:(?:Transcription|Meeting) ended after \d"
    r"|This editable transcript was computer generated).*"
)
# Google Meet writes its notes and a list of links above this heading.
_TRANSCRIPT_HEADING = re.compile(r"[#*\s]{0,8}(?P<is_tab>📖 )?(?:[^:]{1,200} \\?- )?Transcript\**")
_NAME_WITH_NOTE = re.compile(r"(.+?)\s?\(([^()]*)\)")
_SYSTEM_SPEAKERS = ("system", "system message")
_FIRST_LINES = 2000
_MAX_TITLE_LINES = 10
_MAX_LINES_ABOVE_ONE_TURN = 4

_Labels = list[SpeakerLabel | None]
"""Each line's label, or None if it has none."""


def recognises(document: Document) -> bool:
    if document.is_json:
        return False
    lines = list(islice(document.lines(), _FIRST_LINES))
    if zoom_chat.has_headers(lines):
        return True
    lines = lines[_notes_length(lines, _labels(lines)) :]
    labels = _labels(lines)
    places = [i for i, label in enumerate(labels) if label and names.is_name(label.name)]
    if not places or field_lists.is_mail(labels) or field_lists.is_field_list(labels):
        return False
    if max(_uses(labels[i] for i in places).values()) > 1:
        return True
    # Nobody speaks twice, so the labels may be only a colon here and there in some other text.
    if not any(label and label.stamp for label in labels):
        timed_lines = (line for _, line in lines if _TIME_THEN_TEXT.match(line))
        if sum(not is_app_notice(line) for line in timed_lines) > len(places):
            return False
    return places[0] <= (_MAX_TITLE_LINES if len(places) > 1 else _MAX_LINES_ABOVE_ONE_TURN)


def is_saved_mail(document: Document) -> bool:
    """Whether the text is a mail as a person sees it, which the mail parser cannot read."""
    return field_lists.is_mail(_labels(list(islice(document.lines(), _FIRST_LINES))))


def read(document: Document) -> Iterator[Conversation]:
    found = find_turns(list(document.lines()), document)
    if not found and SYSTEM not in document.left_out:
        raise InputError("no line names a speaker; write each turn as `Name: text`")
    return to_conversation(to_messages(found, document))


def find_turns(lines: Sequence[tuple[int, str]], document: Document) -> list[Turn]:
    """A line that names no speaker continues the turn above it."""
    if zoom_chat.has_headers(lines):
        return zoom_chat.find_turns(lines, document)
    labels = _labels(lines)
    speakers = _speaker_of_each_line(lines, labels)
    is_from_meet = any(_TRANSCRIPT_HEADING.fullmatch(line) for _, line in lines)
    found: list[Turn] = []
    doubtful_lines, stamp, is_in_turn = [], None, False
    for (number, line), label, speaker in zip(lines, labels, speakers, strict=True):
        is_from_system = label is not None and label.name.casefold() in _SYSTEM_SPEAKERS
        if is_app_notice(label.rest if label and is_from_system else line):
            document.leave_out(SYSTEM, number)
        elif label and speaker:
            found.append(Turn(number, speaker, label.stamp or stamp, [label.rest]))
            limits.check_limit(len(found), limits.UTTERANCES, "turns")
            stamp, is_in_turn = None, True
        elif time := _BARE_TIME.fullmatch(line):
            stamp = time[1]
        elif is_from_meet and names.is_heading(label.name if label else line.strip("#*: ")):
            document.leave_out(NOT_SPEECH, number)
            is_in_turn = False
        elif not is_in_turn or _DECORATION.fullmatch(line) or names.SOUND.fullmatch(line):
            document.leave_out(NOT_SPEECH, number)
        else:
            found[-1].lines.append(line)
            if label:
                doubtful_lines.append(number)
    if doubtful_lines:
        document.warn(
            f"{describe_lines(doubtful_lines)}: read as part of the turn above; if the text before"
            " the colon is a name, capitalise it, and give it a time if the other turns have one"
        )
    return found


def _labels(lines: Sequence[tuple[int, str]]) -> _Labels:
    return [names.speaker_label(line) for _, line in lines]


def _uses(labels: Iterable[SpeakerLabel | None]) -> Counter[str]:
    return Counter(label.name.casefold() for label in labels if label)


def _speaker_of_each_line(lines: Sequence[tuple[int, str]], labels: _Labels) -> list[str | None]:
    """The speaker whose turn starts on each line, or None."""
    start = _notes_length(lines, labels)
    spellings = _speakers([label.name for label in labels[start:] if label])
    starts: _Labels = [None] * start
    starts += [label if label and label.name in spellings else None for label in labels[start:]]
    if _is_timed([label for label in starts if label]):
        starts = [label if label and label.stamp else None for label in starts]
    return [spellings[label.name] if label else None for label in starts]


def _notes_length(lines: Sequence[tuple[int, str]], labels: _Labels) -> int:
    """How many lines at the top are notes and links, whose labels are not speakers."""
    uses = _uses(labels)
    last_label = max((index for index, label in enumerate(labels) if label), default=0)
    length, has_speaker = field_lists.front_matter_length(lines, labels), False
    for index, ((_, line), label) in enumerate(zip(lines[:last_label], labels, strict=False)):
        heading = _TRANSCRIPT_HEADING.fullmatch(line)
        if heading and heading["is_tab"]:
            return index
        if label and names.is_name(label.name):
            has_speaker |= uses[label.name.casefold()] > 1
        if heading and not has_speaker:
            length = index + 1
    return length


def _is_timed(labels: Sequence[SpeakerLabel]) -> bool:
    """Whether every turn has a time, so that a label with no time is a part of a message."""
    timed = _uses(label for label in labels if label.stamp)
    untimed = _uses(label for label in labels if not label.stamp)
    if timed.total() < 2:
        return False
    if not labels[0].stamp:
        # Fields such as `Chat ID: 7` can come before the first turn.
        return max(timed.values()) > 1 and timed.total() > untimed.total()
    # Some transcripts give a time only now and then. Their speakers also speak without one.
    speakers = sum(count for name, count in untimed.items() if name in timed or count > 1)
    return timed.keys().isdisjoint(untimed) or speakers < timed.total()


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
