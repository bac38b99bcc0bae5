"""Find the speaker of each caption (a cue), for both WebVTT and SRT."""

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
_MAX_ROLLING_LINES = 4
_MAX_ROLLING_PAUSE_S = 1.0
_MAX_FLASH_S = 0.1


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
    if _WORD_TIME.search(document.text) or _are_rolling(cues):
        document.findings.append("rolling captions, each line read once")
        cues = _without_repeated_lines(cues)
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


def _without_markup(markup: str) -> str:
    return html.unescape(_STYLE.sub("", markup)).strip()


def _shown_lines(cue: Cue) -> list[str]:
    return list(filter(None, map(_without_markup, cue.lines)))


def _repeated_line_count(previous: Cue, cue: Cue) -> int:
    """How many of the cue's first lines ended the previous cue. The last of them may have grown."""
    old, new = _shown_lines(previous), _shown_lines(cue)
    if _voices(cue)[:1] not in ([], _voices(previous)[:1], _voices(previous)[-1:]):
        return 0
    for count in range(min(len(old), len(new), _MAX_ROLLING_LINES), 0, -1):
        if old[-count:-1] == new[: count - 1] and f"{new[count - 1]} ".startswith(f"{old[-1]} "):
            return count
    return 0


def _voices(cue: Cue) -> list[str]:
    return _VOICE.findall("\n".join(cue.lines))


def _are_rolling(cues: Sequence[Cue]) -> bool:
    """Whether many cues show the previous cue's end again, as live captions do.

    Two equal cues are a person who repeats a phrase, unless the second is too short to be read.
    """
    rolls = sum(
        cue.start_s - previous.end_s <= _MAX_ROLLING_PAUSE_S
        and _repeated_line_count(previous, cue) > 0
        and (cue.end_s - cue.start_s < _MAX_FLASH_S or _shown_lines(cue) != _shown_lines(previous))
        for previous, cue in pairwise(filter(_shown_lines, cues))
    )
    return rolls > 0 and 3 * rolls >= len(cues) - 1


def _without_repeated_lines(cues: Sequence[Cue]) -> list[Cue]:
    kept: list[Cue] = []
    previous = Cue(0, 0, [])
    for cue in filter(_shown_lines, cues):
        lines = list(filter(_without_markup, cue.lines))
        count = _repeated_line_count(previous, cue)
        if count and _shown_lines(cue)[count - 1] != _shown_lines(previous)[-1]:
            kept[-1].lines[-1] = lines[count - 1]
            kept[-1] = kept[-1]._replace(end_s=cue.end_s)
        if new_lines := lines[count:]:
            # A <v> tag on a repeated line also names the voice of the lines below it.
            voices = _VOICE.findall("\n".join(lines[:count]))
            if voices and not _VOICE.match(new_lines[0]):
                new_lines[0] = f"<v {voices[-1]}>{new_lines[0]}"
            kept.append(cue._replace(lines=new_lines))
        previous = cue
    return kept


def _split_by_voice(cue: Cue) -> Iterator[_Part]:
    """Split a cue wherever the voice changes: at a dash, a name or a <v> tag."""
    unvoiced, *voiced = _VOICE.split("\n".join(cue.lines))
    parts: list[_Part] = []
    for line in filter(None, map(_without_markup, unvoiced.split("\n"))):
        dash = _NEW_VOICE.match(line)
        label = names.speaker_label(line)
        if dash or not parts or (label and names.is_name(label.name) and label.name[0].isupper()):
            parts.append(_Part(cue, None, bool(dash), []))
        parts[-1].lines.append(line[dash.end() :] if dash else line)
    yield from parts
    for voice, markup in zip(voiced[::2], voiced[1::2], strict=True):
        yield _Part(
            cue, html.unescape(voice).strip(), False, [*map(_without_markup, markup.split("\n"))]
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
