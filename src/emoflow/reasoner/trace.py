"""The three parts of an appraisal trace, read from the Markdown that an LLM wrote."""

import re
from collections.abc import Iterator
from itertools import pairwise

from emoflow.core.emotions import find_label
from emoflow.core.trace import MAINTENANCE, SHIFT, Appraisal, Attribution, Trace

REFERENCE = re.compile(r"\[(\d{1,9})\]")
SECTIONS = {"macro": "Macro appraisal", "turns": "Reappraisal", "causes": "Causal attribution"}

_LEAD = r"[#*_\-•\d.() \t]*+"
_HEADING = re.compile(
    rf"^{_LEAD}(?:(?P<macro>macro(?:[- ]contextual)?[- ]appraisal)"
    r"|(?P<turns>(?:sequential )?reappraisal)|(?P<causes>causal attributions?))"
    r"[*_: \t]*+(?:\([^()\n]{0,40}\))?[*_: \t]*+$",
    re.I | re.M,
)
_ENTRY = re.compile(rf"^{_LEAD}(?:(?:turn|utterance) )?\[(\d{{1,9}})\]", re.I | re.M)
_LABEL = re.compile(r"\b(?:emotion(?: label)?|label) ?: ?[`<\"']?([a-z]++)", re.I)
_NAMED = re.compile(r"^(?:emotion|change) ?:.*", re.I | re.M)
_HEAD_LABEL = re.compile(r"\(([a-z]++)\)", re.I)
_CHANGE = re.compile(rf"\b({SHIFT}|{MAINTENANCE})\b|(?i:\bchange ?: ?({SHIFT}|{MAINTENANCE})\b)")
_CAUSED = re.compile(r"\bcaused by\b|←|<-", re.I)
_REASON = re.compile(r":|\bbecause\b|\bsince\b|[—–]| - ", re.I)
_MOST_CAUSES_A_LINE = 20


def parse_trace(reasoning: str, style: str, text: str) -> Trace:
    """As much as can be read. A part that is missing is left empty, and `text` keeps it all."""
    if style != "appraisal":
        return Trace(style, text, reasoning)
    parts = sections(reasoning)
    return Trace(
        style,
        text,
        _tidy(parts.get("macro", "" if parts else reasoning)),
        tuple(_appraisal(id, entry) for id, entry in entries(parts.get("turns", ""))),
        tuple(a for line in parts.get("causes", "").splitlines() for a in attributions(line)),
    )


def sections(reasoning: str) -> dict[str, str]:
    """The text under each heading that is there, by its key in SECTIONS."""
    text = "\n".join(reasoning.splitlines())
    return {str(heading.lastgroup): body for heading, body in _split(_HEADING, text)}


def entries(reappraisal: str) -> Iterator[tuple[int, str]]:
    """Each entry's number, and all that follows the number."""
    return ((int(start[1]), body) for start, body in _split(_ENTRY, reappraisal))


def _split(pattern: re.Pattern[str], text: str) -> Iterator[tuple[re.Match[str], str]]:
    for start, following in pairwise([*pattern.finditer(text), None]):
        assert start is not None
        yield start, text[start.end() : following.start() if following else None]


def _appraisal(id: int, entry: str) -> Appraisal:
    head, _, body = _tidy(entry, keep_blank=True).partition("\n")
    body = body.strip()
    # Where the entry has lines of its own, its first only repeats the turn, which may say anything.
    text = body or head
    # Lines that are named for the purpose come first, since a quotation may say anything too.
    own = "\n".join([*_NAMED.findall(text), text])
    labels = [*_LABEL.findall(own), *_HEAD_LABEL.findall(head)]
    change = _CHANGE.search(own)
    return Appraisal(
        id,
        _tidy(text),
        next(filter(None, map(find_label, labels)), None),
        (change[1] or change[2]).upper() if change else None,
    )


def attributions(line: str) -> Iterator[Attribution]:
    """One line may name several causes: "[5] is caused by [4] and [5]: …"."""
    felt, *rest = _CAUSED.split(_tidy(line), maxsplit=1)
    if rest and (emotion := REFERENCE.search(felt)):
        first = REFERENCE.search(rest[0])
        mark = _REASON.search(rest[0], first.end() if first else 0)
        causes = REFERENCE.findall(rest[0][: mark.start() if mark else None])
        reason = rest[0][mark.end() if mark else first.end() if first else 0 :].strip(" .,")
        for cause in causes[:_MOST_CAUSES_A_LINE]:
            yield Attribution(int(emotion[1]), int(cause), reason)


def _tidy(markdown: str, *, keep_blank: bool = False) -> str:
    """Without bullets and emphasis."""
    lines = (line.replace("**", "").strip().lstrip("-•* ") for line in markdown.splitlines())
    return "\n".join(line for line in lines if line or keep_blank)
