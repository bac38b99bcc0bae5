"""Parse the triplets at the end of an LLM's answer.

The text is never evaluated as code, and the patterns avoid slow backtracking.
"""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple

from emoflow.core.emotions import find_label
from emoflow.core.matching import Link

# The backslash is optional: badly escaped JSON turns "\b" into a backspace, and some models omit
# it.
_BOX = re.compile(r"(?:\bboxed|\x08oxed|\\fbox)\s*+\{")
_BRACE = re.compile(r"[{}]")
_HEADING = re.compile(r"^[#*_ \t]*+(?:final )?answer[*_ \t]*+(?::[*_]*+|\r?$)", re.I | re.M)
_FENCE = "```"
# LaTeX commands, code fences, comments and quotation marks around the triplets.
_MARKUP = re.compile(
    r"\\(?:begin|end)\{[a-z*]{1,12}\}(?:\{[lcr]{1,6}\})?|\\\\|\\[a-zA-Z]++|\\[,;:! ]"
    r"|```[a-z]*+|(?://|%|#(?!\d))[^\n]*+|[\\{}$&*`\"'“”‘’]"
)
_NUMBER = r"(?:[Uu#]|(?:[Uu]tterance|[Tt]urn) ?)?-?\d{1,9}\.?|null|None"
_ID = rf"({_NUMBER}|\[ ?(?:{_NUMBER}) ?\])"
_TRIPLET = re.compile(rf"[\[(] ?{_ID} ?, ?{_ID} ?, ?([^\W\d][\w /-]{{0,39}}+),? ?[\])]")
_SEPARATORS = re.compile(r"[\[\](),;.\s]*+")
_FULL_WIDTH_TO_ASCII = str.maketrans("，【】（）", ",[]()")


class ParsedAnswer(NamedTuple):
    reasoning: str
    """The text before the answer."""
    links: tuple[Link, ...]
    """The triplets as the LLM wrote them. An id may be out of range, or a label unknown."""


def parse_answer(text: str) -> ParsedAnswer | None:
    """None if the text has no list of triplets. An empty list is a valid answer.

    The last box that contains a list is used. If there is no box, the list may follow an "Answer"
    heading, be in the last code fence, or be the whole text.
    """
    text = text.rpartition("</think>")[2]
    boxes = list(_BOX.finditer(text))
    found = _parse_boxes(text, boxes) if boxes else _parse_without_box(text)
    if found is None:
        return None
    start, links = found
    return ParsedAnswer(_without_heading(text[:start]), tuple(dict.fromkeys(links)))


def has_box(text: str) -> bool:
    """Whether `parse_answer` would find a box in the text, in any of its spellings."""
    return _BOX.search(text) is not None


def boxed(links: Iterable[Link]) -> str:
    return f"\\boxed{{{json.dumps(list(links), separators=(',', ':'))}}}"


def completion(reasoning: str, links: Iterable[Link]) -> str:
    """The reasoning and the boxed triplets, in the form that the prompt asks for."""
    return f"{reasoning}\n\n## Answer\n{boxed(links)}" if reasoning else boxed(links)


def _parse_boxes(text: str, boxes: list[re.Match[str]]) -> tuple[int, list[Link]] | None:
    """The answer's start offset and its triplets.

    Neighbouring boxes that hold one triplet each are read together as one answer.
    """
    single_triplets: list[Link] = []
    start = stop = len(text)
    for box in reversed(boxes):
        end = _closing_brace(text, box.end(), stop)
        content = _strip_markup(text[box.end() : end or stop])
        links = _parse_links(content) if end else None
        is_single = links is not None and len(links) == 1 and not re.match(r"\[ ?[\[(]", content)
        if single_triplets and not (
            is_single and _SEPARATORS.fullmatch(_strip_markup(text[end:stop]))
        ):
            break
        stop = box.start()
        if links and is_single:
            single_triplets += links
            start = stop
        elif links is not None:
            return stop, links
        elif not end or any(map(str.isdigit, content)):
            # The last answer is broken. Do not use an earlier box, which may be a draft.
            return None
    return (start, single_triplets[::-1]) if single_triplets else None


def _closing_brace(text: str, start: int, stop: int) -> int | None:
    depth = 1
    for brace in _BRACE.finditer(text, start, stop):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return brace.start()
    return None


def _parse_without_box(text: str) -> tuple[int, list[Link]] | None:
    candidates = [(0, 0, len(text))]
    if text.count(_FENCE) >= 2:
        end = text.rfind(_FENCE)
        candidates.append((start := text.rfind(_FENCE, 0, end), start, end))
    if headings := list(_HEADING.finditer(text)):
        candidates.append((*headings[-1].span(), len(text)))
    for start, first, end in reversed(candidates):
        if (links := _parse_links(_strip_markup(text[first:end]))) is not None:
            return start, links
    return None


def _strip_markup(text: str) -> str:
    return " ".join(_MARKUP.sub("", text.translate(_FULL_WIDTH_TO_ASCII)).split())


def _parse_links(content: str) -> list[Link] | None:
    """The triplets of a list, or None if it is not closed or contains anything else."""
    rest = _TRIPLET.sub("", content)
    is_closed = rest.count("[") == rest.count("]")
    if not is_closed or not _SEPARATORS.fullmatch(rest) or (rest == content and "[" not in rest):
        return None
    return [
        Link(_parse_id(emotion_id), _parse_id(cause_id), find_label(label) or label.strip())
        for emotion_id, cause_id, label in _TRIPLET.findall(content)
    ]


def _parse_id(id: str) -> int:
    """A missing id, such as null, becomes 0, which no utterance has."""
    digits = re.search(r"-?\d+", id)
    return int(digits[0]) if digits else 0


def _without_heading(text: str) -> str:
    """Remove the "Answer" heading and any empty markup from the end of the reasoning."""
    lines = text.splitlines()
    while lines and not _HEADING.sub("", _MARKUP.sub("", lines[-1].lstrip("# "))).strip(" [(-"):
        lines.pop()
    # If the box starts on the reasoning's last line, its backslash is still there.
    return "\n".join(lines).rstrip("\\$ ").strip()
