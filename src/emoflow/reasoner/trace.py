"""Parse the three sections of an appraisal trace from the Markdown that an LLM wrote."""

import re
from collections.abc import Iterator
from itertools import pairwise

from emoflow.core.emotions import find_label
from emoflow.core.trace import MAINTENANCE, SHIFT, Appraisal, Attribution, Trace

REFERENCE = re.compile(r"\[(\d{1,9})\]")
SECTIONS = {"macro": "Macro appraisal", "turns": "Reappraisal", "causes": "Causal attribution"}

# What may come before a heading or an entry: Markdown marks, bullets and list numbers.
_LINE_PREFIX = r"[#*_\-•\d.() \t]*+"
_HEADING = re.compile(
    rf"^{_LINE_PREFIX}(?:(?P<macro>macro(?:[- ]contextual)?[- ]appraisal)"
    r"|(?P<turns>(?:sequential )?reappraisal)|(?P<causes>causal attributions?))"
    r"[*_: \t]*+(?:\([^()\n]{0,40}\))?[*_: \t]*+$",
    re.I | re.M,
)
_ENTRY = re.compile(rf"^{_LINE_PREFIX}(?:(?:turn|utterance) )?\[(\d{{1,9}})\]", re.I | re.M)
_LABEL = re.compile(r"\b(?:emotion(?: label)?|label) ?: ?[`<\"']?([a-z]++)", re.I)
_LABELLED_LINE = re.compile(r"^(?:emotion|change) ?:.*", re.I | re.M)
_LABEL_IN_BRACKETS = re.compile(r"\(([a-z]++)\)", re.I)
_CHANGE = re.compile(rf"\b({SHIFT}|{MAINTENANCE})\b|(?i:\bchange ?: ?({SHIFT}|{MAINTENANCE})\b)")
_CAUSED_BY = re.compile(r"\bcaused by\b|←|<-", re.I)
_REASON_START = re.compile(r":|\bbecause\b|\bsince\b|[—–]| - ", re.I)
_MAX_CAUSES_PER_LINE = 20


def parse_trace(reasoning: str, style: str, text: str) -> Trace:
    """Parse as much as possible. A missing section is left empty, and `text` is kept in full."""
    if style != "appraisal":
        return Trace(style, text, reasoning)
    parts = sections(reasoning)
    return Trace(
        style,
        text,
        _strip_markdown(parts.get("macro", "" if parts else reasoning)),
        tuple(_parse_entry(id, entry) for id, entry in entries(parts.get("turns", ""))),
        tuple(a for line in parts.get("causes", "").splitlines() for a in attributions(line)),
    )


def sections(reasoning: str) -> dict[str, str]:
    """The text under each heading that is present, by the heading's key in SECTIONS."""
    text = "\n".join(reasoning.splitlines())
    return {str(heading.lastgroup): body for heading, body in _split(_HEADING, text)}


def entries(reappraisal: str) -> Iterator[tuple[int, str]]:
    """Each entry's turn number, and the text after that number."""
    return ((int(start[1]), body) for start, body in _split(_ENTRY, reappraisal))


def _split(pattern: re.Pattern[str], text: str) -> Iterator[tuple[re.Match[str], str]]:
    for start, following in pairwise([*pattern.finditer(text), None]):
        assert start is not None
        yield start, text[start.end() : following.start() if following else None]


def _parse_entry(id: int, entry: str) -> Appraisal:
    head, _, body = _strip_markdown(entry, keep_blank=True).partition("\n")
    body = body.strip()
    # The first line often repeats the turn's words, which could be mistaken for a label. So it is
    # used only if the entry has no other lines.
    text = body or head
    # For the same reason, search the "Emotion:" and "Change:" lines before the rest.
    searched = "\n".join([*_LABELLED_LINE.findall(text), text])
    labels = [*_LABEL.findall(searched), *_LABEL_IN_BRACKETS.findall(head)]
    change = _CHANGE.search(searched)
    return Appraisal(
        id,
        _strip_markdown(text),
        next(filter(None, map(find_label, labels)), None),
        (change[1] or change[2]).upper() if change else None,
    )


def attributions(line: str) -> Iterator[Attribution]:
    """Parse one line, which may name several causes: "[5] is caused by [4] and [5]: …"."""
    before_cause, *rest = _CAUSED_BY.split(_strip_markdown(line), maxsplit=1)
    if rest and (emotion := REFERENCE.search(before_cause)):
        first_cause = REFERENCE.search(rest[0])
        reason_mark = _REASON_START.search(rest[0], first_cause.end() if first_cause else 0)
        causes = REFERENCE.findall(rest[0][: reason_mark.start() if reason_mark else None])
        before_reason = reason_mark or first_cause
        reason = rest[0][before_reason.end() if before_reason else 0 :].strip(" .,")
        for cause in causes[:_MAX_CAUSES_PER_LINE]:
            yield Attribution(int(emotion[1]), int(cause), reason)


def _strip_markdown(markdown: str, *, keep_blank: bool = False) -> str:
    """Remove Markdown bullets and bold marks."""
    lines = (line.replace("**", "").strip().lstrip("-•* ") for line in markdown.splitlines())
    return "\n".join(line for line in lines if line or keep_blank)
