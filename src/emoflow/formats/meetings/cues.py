"""Find the speaker of each caption (a cue), for WebVTT, SRT and SBV."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError
from emoflow.formats.document import Document
from emoflow.formats.meetings import names, rolling
from emoflow.formats.meetings.cue_markup import VOICE, Cue, without_markup
from emoflow.formats.messages import Message, to_conversation
from emoflow.formats.sentences import join_sentences

TIMING = re.compile(r"\d[\d:.,]{3,16}\s{0,4}-->")

_NEW_VOICE = re.compile(r"(?:>>|[-–—](?![-\d]))\s*")


@dataclass
class _Part:
    """What one voice says in one cue."""

    cue: Cue
    voice: str | None
    is_new_voice: bool
    lines: list[str]

    @property
    def text(self) -> str:
        return " ".join(filter(None, self.lines))


def from_cues(cues: Sequence[Cue], document: Document) -> Iterator[Conversation]:
    timings = sum(1 for _, line in document.lines() if TIMING.match(line))
    if timings > len(cues):
        raise InputError(
            f"only {len(cues)} of its {timings} cues can be read; give each a line such as"
            " 00:00:01.000 --> 00:00:02.000, and a blank line before it"
        )
    cues = rolling.without_repeats(cues, document)
    parts = []
    for part in (part for cue in cues for part in _split_by_voice(cue)):
        if part.text and not names.SOUND.fullmatch(part.text):
            parts.append(part)
        else:
            document.leave_out("cues with no speech")
    if not any(part.voice for part in parts):
        _name_from_labels(parts, document)
    fragments: list[Message | None] = []
    for part in parts:
        if part.is_new_voice:
            fragments.append(None)
        if part.text:
            fragments.append(Message(part.voice, part.text, None, part.cue.start_s, part.cue.end_s))
    return to_conversation(join_sentences(fragments))


def _split_by_voice(cue: Cue) -> Iterator[_Part]:
    """Split a cue wherever the voice changes: at a dash, a name or a <v> tag."""
    unvoiced, *voiced = VOICE.split("\n".join(cue.lines))
    parts: list[_Part] = []
    for line in filter(None, map(without_markup, unvoiced.split("\n"))):
        dash = _NEW_VOICE.match(line)
        label = names.speaker_label(line)
        if dash or not parts or (label and names.is_name(label.name) and label.name[0].isupper()):
            parts.append(_Part(cue, None, bool(dash), []))
        parts[-1].lines.append(line[dash.end() :] if dash else line)
    yield from parts
    for voice, markup in zip(voiced[::2], voiced[1::2], strict=True):
        yield _Part(
            cue, html.unescape(voice).strip(), False, [*map(without_markup, markup.split("\n"))]
        )


def _name_from_labels(parts: Sequence[_Part], document: Document) -> None:
    """Set each part's voice from a `Name: ` at its start.

    Zoom writes the name in every cue. Podcasts write it only when the speaker changes.
    """
    labels = [names.speaker_label(part.text) for part in parts]
    uses = Counter(label.name for label in labels if label)
    on_every_cue = uses.total() >= 0.8 * len(parts)
    speakers = {
        name
        for name, count in uses.items()
        if not names.is_heading(name)
        and ((names.is_name(name) and not name[0].islower()) or count > 1 or on_every_cue)
    }
    named = [label.name if label and label.name in speakers else None for label in labels]
    named_count = sum(map(bool, named))
    if not any(named[:1]) and named_count < 2:
        return
    has_repeats = any(name and name == following for name, following in pairwise(named))
    only_on_change = named_count < len(parts) / 2 or not has_repeats
    speaker, inherited_count = None, 0
    for part, label, name in zip(parts, labels, named, strict=True):
        if label and name:
            speaker, part.lines = name, [label.rest]
        elif part.is_new_voice or not only_on_change:
            speaker = None
        if speaker and not name:
            inherited_count += 1
        part.voice = speaker
    if inherited_count:
        document.warn(f"cues that name no speaker, given to the last one named: {inherited_count}")
