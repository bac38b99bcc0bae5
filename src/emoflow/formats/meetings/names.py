"""Tell a speaker's label, such as `Ana:`, apart from other words before a colon."""

import re
from typing import NamedTuple

from emoflow.formats.times import DATE, MERIDIEM

CLOCK = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?"
NAMED_DAY = r"(?:[A-Z][a-z]{2,8} \d{1,2},|\d{1,2} [A-Z][a-z]{2,8}) \d{4}"
STAMP = rf"(?:(?:{DATE}|{NAMED_DAY}),?(?: at |[ T]))?{CLOCK}(?:\s?{MERIDIEM})?(?:Z| UTC)?"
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
_PARTICLES = frozenset("al and bin da de del der di du el from la le of the van von".split())
_HEADINGS = frozenset(
    "address agenda attendees bcc cc date duration edit email error example from fyi link location"
    " nb note participants phone ps p.s. remember sent speakers started step subject tel ticket"
    " time tip title to topic transcript update warning attachment attachments details invited"
    " invitees meeting notes organiser organizer recording recordings summary url decisions"
    " highlights".split()
) | {"action items", "meeting id", "meeting link", "meeting notes", "meeting records", "next steps"}
_TECHNICAL_NAME = re.compile(
    r"(?:x|accept|access-control|arc|content|if|list|proxy|requires|sec|thread)-[\w-]+"
    r"|[\w-]+-(?:agent|control|cookie|date|encoding|id|modified|path|results|signature|to|type|url"
    r"|version)",
    re.IGNORECASE,
)
_MAX_NAME_WORDS = 5


class SpeakerLabel(NamedTuple):
    name: str
    stamp: str | None
    rest: str


def speaker_label(line: str) -> SpeakerLabel | None:
    """Split a line at its first colon, if the words before it are short enough to be a name."""
    found = _LABEL.match(line)
    if found is None:
        return None
    name = (found["name"] or found["bracketed"]).strip()
    # The colon in `[Ana](mailto:…)` belongs to a Markdown link.
    if not name or len(name.split()) > _MAX_NAME_WORDS or "](" in name:
        return None
    return SpeakerLabel(name, found["before"] or found["after"], line[found.end() :].strip())


def is_heading(name: str) -> bool:
    """Whether the word before a colon is a heading, such as `Date` or `Note`."""
    return name.casefold() in _HEADINGS


def is_technical_name(name: str) -> bool:
    """Whether it is a mail's or a web request's header, such as `Content-Type`."""
    return _TECHNICAL_NAME.fullmatch(name) is not None


def is_name(name: str) -> bool:
    """True for `ana`, `Dr. van Dijk` and `Lee (support)`; False for `One thing` and `Note`."""
    words = name.partition("(")[0].split()
    if is_heading(name) or is_technical_name(name) or len(words) > _MAX_NAME_WORDS:
        return False
    return len(words) == 1 or not any(w[0].islower() and w not in _PARTICLES for w in words)
