"""Live captions roll: each cue shows the end of the previous one again. Read each word once."""

import re
from collections.abc import Sequence
from itertools import pairwise

from emoflow.formats.document import Document
from emoflow.formats.meetings.cue_markup import VOICE, Cue, without_markup

_WORD_TIME = re.compile(r"<\d[\d:.]++>")
_MAX_LINES = 4
_MAX_WORDS = 40
_MAX_PAUSE_S = 1.0
_MAX_FLASH_S = 0.1


def without_repeats(cues: Sequence[Cue], document: Document) -> Sequence[Cue]:
    """Captions that do not roll are returned as they are."""
    shown = list(filter(_shown_lines, cues))
    if _WORD_TIME.search(document.text) or _roll_by_lines(shown):
        kept = _without_repeated_lines(shown)
    elif _roll_by_words(shown):
        kept = _without_repeated_words(shown)
    else:
        return cues
    document.findings.append("rolling captions, each line read once")
    return kept


def _shown_lines(cue: Cue) -> list[str]:
    return [" ".join(words) for line in cue.lines if (words := without_markup(line).split())]


def _voices(cue: Cue) -> list[str]:
    return VOICE.findall("\n".join(cue.lines))


def _has_same_voice(previous: Cue, cue: Cue) -> bool:
    return _voices(cue)[:1] in ([], _voices(previous)[:1], _voices(previous)[-1:])


def _repeated_line_count(previous: Cue, cue: Cue) -> int:
    """How many of the cue's first lines ended the previous cue. The last of them may have grown."""
    old, new = _shown_lines(previous), _shown_lines(cue)
    for count in range(min(len(old), len(new), _MAX_LINES), 0, -1):
        if old[-count:-1] == new[: count - 1] and f"{new[count - 1]} ".startswith(f"{old[-1]} "):
            return count if _has_same_voice(previous, cue) else 0
    return 0


def _roll_by_lines(cues: Sequence[Cue]) -> bool:
    """Two equal cues are a person who repeats a phrase, unless the second is too short to read."""
    rolls = [
        (_shown_lines(previous), _shown_lines(cue))
        for previous, cue in pairwise(cues)
        if cue.start_s - previous.end_s <= _MAX_PAUSE_S
        and _repeated_line_count(previous, cue)
        and (cue.end_s - cue.start_s < _MAX_FLASH_S or _shown_lines(cue) != _shown_lines(previous))
    ]
    # A line can grow once by chance: "No", and then "No way".
    is_no_chance = len(rolls) > 1 or any(old[-1] in new for old, new in rolls)
    return is_no_chance and 3 * len(rolls) >= len(cues) - 1


def _without_repeated_lines(cues: Sequence[Cue]) -> list[Cue]:
    kept: list[Cue] = []
    for previous, cue in pairwise([Cue(0, 0, []), *cues]):
        lines = list(filter(without_markup, cue.lines))
        count = _repeated_line_count(previous, cue)
        if count and _shown_lines(cue)[count - 1] != _shown_lines(previous)[-1]:
            kept[-1].lines[-1] = _with_voice(kept[-1].lines[-1:], lines[count - 1])
            kept[-1] = kept[-1]._replace(end_s=cue.end_s)
        if new_lines := lines[count:]:
            new_lines[0] = _with_voice(lines[:count], new_lines[0])
            kept.append(cue._replace(lines=new_lines))
    return kept


def _with_voice(dropped_lines: Sequence[str], line: str) -> str:
    """A <v> tag on a dropped line also names the voice of the line that follows it."""
    voices = VOICE.findall("\n".join(dropped_lines))
    return f"<v {voices[-1]}>{line}" if voices and not VOICE.match(line) else line


def _words(cue: Cue) -> list[str]:
    return " ".join(_shown_lines(cue)).split()


def _repeated_word_count(previous: Cue, cue: Cue) -> int:
    """How many of the cue's first words ended the previous cue. One word alone is chance."""
    if cue.start_s - previous.end_s > _MAX_PAUSE_S or _voices(previous) != _voices(cue):
        return 0
    old, new = _words(previous), _words(cue)
    counts = range(min(len(old), len(new), _MAX_WORDS), 1, -1)
    return next((count for count in counts if old[-count:] == new[:count]), 0)


def _roll_by_words(cues: Sequence[Cue]) -> bool:
    """Whether most cues are a window that has moved on by a few words."""
    rolls = sum(0 < _repeated_word_count(a, b) < len(_words(b)) for a, b in pairwise(cues))
    return rolls > 1 and 2 * rolls > len(cues)


def _without_repeated_words(cues: Sequence[Cue]) -> list[Cue]:
    kept = list(cues[:1])
    for previous, cue in pairwise(cues):
        if not (count := _repeated_word_count(previous, cue)):
            kept.append(cue)
        elif words := _words(cue)[count:]:
            kept.append(cue._replace(lines=[_with_voice(cue.lines, " ".join(words))]))
    return kept
