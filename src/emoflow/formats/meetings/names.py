"""Tell a speaker's label, such as `Ana:`, apart from other words before a colon."""

import re
from typing import NamedTuple

from emoflow.formats.times import DATE, MERIDIEM

CLOCK = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?"
_NAMED_DAY = r"(?:[A-Z][a-z]{2,8} \d{1,2},|\d{1,2} [A-Z][a-z]{2,8}) \d{4}"
STAMP = rf"(?:(?:{DATE}|{_NAMED_DAY}),?(?: at |[ T]))?{CLOCK}(?:\s?{MERIDIEM})?(?:Z| UTC)?"
SOUND = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|[♪♫#\s]+")

_LABEL = re.compile(
    rf"""
    (?:[-*•>]\s{{1,3}}|\d{{1,5}}[.)]\s{{1,3}})?  # a bullet or a number
    (?:[\[(]?(?P<before>{STAMP})[\])]?[\s-]{{1,4}})?  # [00:12] Ana:
    (?P<bold>\*\*|__)?
    (?:\[(?P<bracketed>[^\[\]:]{{1,60}})\]
      |(?P<name>[^\s:：\[(#<{{"“][^:：\t!?;"“]{{0,59}}?))
    (?(bold)(?:\*\*|__)?)
    (?:\s{{0,3}}[\[(](?P<after>{STAMP})[\])])?  # Ana (00:12):
    \s{{0,3}}(?:：|:(?!//|\\|[()DP]$|[()]\s|(?<=\d:)\d))  # not a link, a smiley or a time
    (?(bold)(?:\*\*|__)?)
    """,
    re.VERBOSE,
)
_ZOOM_CHAT = re.compile(
    rf"({STAMP})\s{{1,4}}From\s{{1,3}}([^\s:][^:]{{0,59}}?)(?:\s{{1,3}}[tT]o\s[^:]{{1,80}})?\s?:"
)
_PARTICLES = frozenset("al and bin da de del der di du el from la le of the van von".split())
_HEADINGS = frozenset(
    "address agenda attendees bcc cc date duration edit email error example from fyi link location"
    " nb note participants phone ps p.s. remember sent speakers started step subject tel ticket"
    " time tip title to topic transcript update warning".split()
)
_MAX_NAME_WORDS = 5


class SpeakerLabel(NamedTuple):
    name: str
    stamp: str | None
    rest: str


def speaker_label(line: str) -> SpeakerLabel | None:
    """Split a line at its first colon, if the words before it are short enough to be a name."""
    if zoom := _ZOOM_CHAT.match(line):
        return SpeakerLabel(zoom[2], zoom[1], line[zoom.end() :].strip())
    found = _LABEL.match(line)
    if found is None:
        return None
    name = (found["name"] or found["bracketed"]).strip()
    if not name or len(name.split()) > _MAX_NAME_WORDS:
        return None
    return SpeakerLabel(name, found["before"] or found["after"], line[found.end() :].strip())


def is_heading(name: str) -> bool:
    """Whether the word before a colon is a heading, such as `Date` or `Note`."""
    return name.casefold() in _HEADINGS


def is_name(name: str) -> bool:
    """True for `ana`, `Dr. van Dijk` and `Lee (support)`; False for `One thing` and `Note`."""
    words = name.partition("(")[0].split()
    if is_heading(name) or len(words) > _MAX_NAME_WORDS:
        return False
    return len(words) == 1 or not any(w[0].islower() and w not in _PARTICLES for w in words)
