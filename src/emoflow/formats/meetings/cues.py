"""Who speaks in each caption, for WebVTT and SRT alike."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError
from emoflow.formats.document import Document
from emoflow.formats.meetings import names
from emoflow.formats.messages import Message, to_conversation
from emoflow.formats.sentences import join_sentences

TIMING = re.compile(r"\d[\d:.,]{3,16}\s{0,4}-->")

_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_STYLE = re.compile(
    r"</?(?:[biucv]|font|lang|ruby|rt)(?:[.\s][^<>]*)?>|<[\d:.]+>|\{\\[^{}]*\}", re.IGNORECASE
)
_WORD_TIME = re.compile(r"<\d[\d:.]+>")
_NEW_VOICE = re.compile(r"(?:>>|[-–—](?![-\d]))\s*")


class Cue(NamedTuple):
    start_s: float
    end_s: float
    lines: list[str]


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
    if _WORD_TIME.search(document.text):
        cues = list(_unrolled(cues))
    parts = []
    for part in (part for cue in cues for part in _parts(cue)):
        if part.text and not names.SOUND.fullmatch(part.text):
            parts.append(part)
        else:
            document.leave_out("cues with no speech")
    if not any(part.voice for part in parts):
        _name_from_labels(parts, document)
    fragments: list[Message | None] = []
    for part in parts:
        fragments += [None] * part.is_new_voice
        if part.text:
            fragments.append(Message(part.voice, part.text, None, part.cue.start_s, part.cue.end_s))
    return to_conversation(join_sentences(fragments))


def _plain(markup: str) -> str:
    return html.unescape(_STYLE.sub("", markup)).strip()


def _unrolled(cues: Sequence[Cue]) -> Iterator[Cue]:
    """Live captions show each line again at the top of the next cue."""
    last = None
    for cue in cues:
        lines = list(filter(_plain, cue.lines))
        fresh = lines[1:] if lines and _plain(lines[0]) == last else lines
        if fresh:
            last = _plain(fresh[-1])
            yield cue._replace(lines=fresh)


def _parts(cue: Cue) -> Iterator[_Part]:
    unvoiced, *voiced = _VOICE.split("\n".join(cue.lines))
    parts: list[_Part] = []
    for line in filter(None, map(_plain, unvoiced.split("\n"))):
        dash = _NEW_VOICE.match(line)
        label = names.label(line)
        if dash or not parts or (label and names.is_name(label.name) and label.name[0].isupper()):
            parts.append(_Part(cue, None, bool(dash), []))
        parts[-1].lines.append(line[dash.end() :] if dash else line)
    yield from parts
    for voice, markup in zip(voiced[::2], voiced[1::2], strict=True):
        yield _Part(cue, html.unescape(voice).strip(), False, [*map(_plain, markup.split("\n"))])


def _name_from_labels(parts: Sequence[_Part], document: Document) -> None:
    """Zoom writes `Name: ` in every cue; podcasts only where the speaker changes."""
    labels = [names.label(part.text) for part in parts]
    uses = Counter(label.name for label in labels if label)
    on_every_cue = uses.total() >= 0.8 * len(parts)
    speakers = {
        name
        for name, count in uses.items()
        if not names.is_heading(name)
        and ((names.is_name(name) and not name[0].islower()) or count > 1 or on_every_cue)
    }
    named = [label.name if label and label.name in speakers else None for label in labels]
    if not any(named[:1]) and sum(map(bool, named)) < 2:
        return
    only_on_change = 2 * sum(map(bool, named)) < len(parts) or not any(
        name and name == following for name, following in pairwise(named)
    )
    speaker, carried = None, 0
    for part, label, name in zip(parts, labels, named, strict=True):
        if label and name:
            speaker, part.lines = name, [label.rest]
        elif part.is_new_voice or not only_on_change:
            speaker = None
        carried += bool(speaker and not name)
        part.voice = speaker
    if carried:
        document.warn(f"cues that name no speaker, given to the last one named: {carried}")
