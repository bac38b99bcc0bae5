"""Ranges of characters, and their conversion to and from SemEval's ranges of words."""

import re
import string
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

_WORD = re.compile(r"\S+")
_STRIPPED_FROM_QUOTES = string.punctuation + string.whitespace


class Span(NamedTuple):
    """A half-open range of code points: the words are `text[start:end]`."""

    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]


def words(text: str) -> list[Span]:
    """The position of each whitespace-separated token."""
    return [Span(*match.span()) for match in _WORD.finditer(text)]


def blank_out(text: str, spans: Sequence[Span]) -> str:
    """Replace each span with spaces, keeping the length. Spans must be sorted and not overlap."""
    parts, previous_end = [], 0
    for start, end in spans:
        parts += [text[previous_end:start], " " * (end - start)]
        previous_end = end
    return "".join(parts) + text[previous_end:]


def to_word_range(text: str, span: Span) -> tuple[int, int]:
    """The half-open range of whitespace tokens that `span` touches."""
    before = len(text[: span.start].split())
    starts_inside_word = span.start > 0 and not any(
        char.isspace() for char in text[span.start - 1 : span.start + 1]
    )
    return before - starts_inside_word, len(text[: span.end].split())


def from_word_range(text: str, first: int, stop: int) -> Span | None:
    """The span from token `first` up to token `stop`. None if the text has no such tokens."""
    tokens = words(text)
    if not 0 <= first < stop <= len(tokens):
        return None
    return Span(tokens[first].start, tokens[stop - 1].end)


def locate(text: str, quote: str) -> Span | None:
    """Find a span that is given as text, by SemEval's rule.

    Punctuation and spaces are stripped from both ends of the quote, and the first match of whole
    tokens is used. If there is none, as with `late` in `late!`, the first match of any kind is
    used.
    """
    tokens = (quote.strip(_STRIPPED_FROM_QUOTES) or quote).split()
    if not tokens:
        return None
    pattern = r"\s+".join(map(re.escape, tokens))
    match = re.search(rf"(?<!\S){pattern}(?!\S)", text) or re.search(pattern, text)
    return Span(*match.span()) if match else None


def splits_word(text: str, position: int) -> bool:
    """Whether a cut before `text[position]` splits a word. `don't` and `3.50` are single words."""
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
        # Chinese and Japanese have no spaces between words, so a cut is allowed anywhere.
        return unicodedata.east_asian_width(char) != "W"
    neighbours = text[max(position - 1, 0) : position] + text[position + 1 : position + 2]
    if len(neighbours) == 1:
        return False
    if char in "'’":
        return neighbours.isalpha()
    return char in ".,:" and neighbours.isdigit()
