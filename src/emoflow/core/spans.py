"""Ranges of characters, and their conversion to and from SemEval's ranges of words."""

import re
import string
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

_WORD = re.compile(r"\S+")
_EDGE = string.punctuation + string.whitespace


class Span(NamedTuple):
    """A half-open range of code points: the words are `text[start:end]`."""

    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]


def words(text: str) -> list[Span]:
    """Where each whitespace-separated token lies."""
    return [Span(*match.span()) for match in _WORD.finditer(text)]


def blank_out(text: str, spans: Sequence[Span]) -> str:
    """`text` with spaces over the spans, which are in order and apart. Its length stays."""
    parts, done = [], 0
    for start, end in spans:
        parts += [text[done:start], " " * (end - start)]
        done = end
    return "".join(parts) + text[done:]


def to_word_range(text: str, span: Span) -> tuple[int, int]:
    """The half-open range of whitespace tokens that `span` touches."""
    before = len(text[: span.start].split())
    starts_inside_word = span.start > 0 and not any(
        char.isspace() for char in text[span.start - 1 : span.start + 1]
    )
    return before - starts_inside_word, len(text[: span.end].split())


def from_word_range(text: str, first: int, stop: int) -> Span | None:
    """The characters of tokens `first` up to `stop`; None where the text has no such tokens."""
    found = words(text)
    if not 0 <= first < stop <= len(found):
        return None
    return Span(found[first].start, found[stop - 1].end)


def locate(text: str, quote: str) -> Span | None:
    """Find a span given as text, by SemEval's rule.

    Punctuation and spaces come off both ends, and the first match of whole tokens stands. Text
    that is not tokenised (`late` in `late!`) has no such match, so there any match will do.
    """
    tokens = (quote.strip(_EDGE) or quote).split()
    if not tokens:
        return None
    pattern = r"\s+".join(map(re.escape, tokens))
    match = re.search(rf"(?<!\S){pattern}(?!\S)", text) or re.search(pattern, text)
    return Span(*match.span()) if match else None


def splits_word(text: str, position: int) -> bool:
    """Whether a cut before `text[position]` falls inside a word, `don't` and `3.50` included."""
    if not 0 < position < len(text):
        return False
    if unicodedata.category(text[position]).startswith("M"):
        return True
    return _in_word(text, position - 1) and _in_word(text, position)


def whole_words(text: str, span: Span) -> Span:
    """`span`, widened until neither end cuts a word."""
    start, end = span
    while splits_word(text, start):
        start -= 1
    while splits_word(text, end):
        end += 1
    return Span(start, end)


def _in_word(text: str, position: int) -> bool:
    char = text[position]
    if char.isalnum() or unicodedata.category(char).startswith("M"):
        # Scripts of wide characters put no spaces between words, so any cut may be right.
        return unicodedata.east_asian_width(char) != "W"
    around = text[max(position - 1, 0) : position] + text[position + 1 : position + 2]
    if len(around) == 1:
        return False
    return around.isalpha() if char in "'’" else char in ".,:" and around.isdigit()
