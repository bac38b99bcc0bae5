"""The triplets at the end of an LLM's answer. Nothing here evaluates text or backtracks."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple

from emoflow.core.emotions import find_label
from emoflow.core.matching import Link

# The backslash is optional: sloppy JSON turns "\b" into a backspace, and some models drop it.
_BOX = re.compile(r"(?:\bboxed|\x08oxed|\\fbox)\s*+\{")
_BRACE = re.compile(r"[{}]")
_HEADING = re.compile(r"^[#*_ \t]*+(?:final )?answer[*_ \t]*+(?::[*_]*+|\r?$)", re.I | re.M)
_FENCE = "```"
_NOISE = re.compile(
    r"\\(?:begin|end)\{[a-z*]{1,12}\}(?:\{[lcr]{1,6}\})?|\\\\|\\[a-zA-Z]++|\\[,;:! ]"
    r"|```[a-z]*+|(?://|%|#(?!\d))[^\n]*+|[\\{}$&*`\"'“”‘’]"
)
_NUMBER = r"(?:[Uu#]|(?:[Uu]tterance|[Tt]urn) ?)?-?\d{1,9}\.?|null|None"
_ID = rf"({_NUMBER}|\[ ?(?:{_NUMBER}) ?\])"
_TRIPLET = re.compile(rf"[\[(] ?{_ID} ?, ?{_ID} ?, ?([^\W\d][\w /-]{{0,39}}+),? ?[\])]")
_BETWEEN = re.compile(r"[\[\](),;.\s]*+")
_WIDE = str.maketrans("，【】（）", ",[]()")


class Parsed(NamedTuple):
    reasoning: str
    """All that comes before the answer."""
    links: tuple[Link, ...]
    """As they were given: an id may be out of range, and a label unknown."""


def parse_answer(text: str) -> Parsed | None:
    """None where the text holds no list of triplets, which is not the same as an empty list.

    The last box with a list in it stands. With no box, the list may follow an "Answer" heading,
    fill the last code fence, or be the whole text.
    """
    text = text.rpartition("</think>")[2]
    boxes = list(_BOX.finditer(text))
    found = _boxed(text, boxes) if boxes else _unboxed(text)
    if found is None:
        return None
    start, links = found
    return Parsed(_without_heading(text[:start]), tuple(dict.fromkeys(links)))


def boxed(links: Iterable[Link]) -> str:
    return f"\\boxed{{{json.dumps(list(links), separators=(',', ':'))}}}"


def completion(reasoning: str, links: Iterable[Link]) -> str:
    """An answer in the form that the prompt asks for."""
    return f"{reasoning}\n\n## Answer\n{boxed(links)}" if reasoning else boxed(links)


def _boxed(text: str, boxes: list[re.Match[str]]) -> tuple[int, list[Link]] | None:
    """Boxes that stand side by side with one bare triplet each are one answer."""
    singles: list[Link] = []
    start = stop = len(text)
    for box in reversed(boxes):
        end = _closing(text, box.end(), stop)
        content = _cleaned(text[box.end() : end or stop])
        links = _links(content) if end else None
        is_single = links is not None and len(links) == 1 and not re.match(r"\[ ?[\[(]", content)
        if singles and not (is_single and _BETWEEN.fullmatch(_cleaned(text[end:stop]))):
            break
        stop = box.start()
        if links and is_single:
            singles += links
            start = stop
        elif links is not None:
            return stop, links
        elif not end or any(map(str.isdigit, content)):
            # A spoilt last answer must not give way to a draft before it.
            return None
    return (start, singles[::-1]) if singles else None


def _closing(text: str, start: int, stop: int) -> int | None:
    depth = 1
    for brace in _BRACE.finditer(text, start, stop):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return brace.start()
    return None


def _unboxed(text: str) -> tuple[int, list[Link]] | None:
    places = [(0, 0, len(text))]
    if text.count(_FENCE) >= 2:
        end = text.rfind(_FENCE)
        places.append((start := text.rfind(_FENCE, 0, end), start, end))
    if headings := list(_HEADING.finditer(text)):
        places.append((*headings[-1].span(), len(text)))
    for start, first, end in reversed(places):
        if (links := _links(_cleaned(text[first:end]))) is not None:
            return start, links
    return None


def _cleaned(text: str) -> str:
    return " ".join(_NOISE.sub("", text.translate(_WIDE)).split())


def _links(content: str) -> list[Link] | None:
    """The triplets of a whole list that holds nothing else."""
    rest = _TRIPLET.sub("", content)
    is_closed = rest.count("[") == rest.count("]")
    if not is_closed or not _BETWEEN.fullmatch(rest) or (rest == content and "[" not in rest):
        return None
    return [
        Link(_number(felt), _number(cause), find_label(label) or label.strip())
        for felt, cause, label in _TRIPLET.findall(content)
    ]


def _number(id: str) -> int:
    """A missing id is one that no utterance has."""
    digits = re.search(r"-?\d+", id)
    return int(digits[0]) if digits else 0


def _without_heading(text: str) -> str:
    lines = text.splitlines()
    while lines and not _HEADING.sub("", _NOISE.sub("", lines[-1].lstrip("# "))).strip(" [(-"):
        lines.pop()
    # The box's own backslash, where it shared a line with the reasoning.
    return "\n".join(lines).rstrip("\\$ ").strip()
