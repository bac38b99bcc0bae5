import pytest
from hypothesis import given
from hypothesis import strategies as st

from emoflow.core.spans import Span, from_word_range, locate, to_word_range, whole_words, words
from tests import strategies


@pytest.mark.parametrize(
    ("text", "quote", "expected"),
    [
        ("Oh , it broke ! it broke", ", it broke !", (5, 13)),
        ("bitter it is", "it", (7, 9)),
        ("So late!", "late!", (3, 7)),
        ("What ? !", "? !", (5, 8)),
        ("fine", "late", None),
        ("fine", " ", None),
    ],
)
def test_locate(text, quote, expected):
    assert locate(text, quote) == expected


@pytest.mark.parametrize(
    ("text", "span", "expected"),
    [
        ("I don’t know", (3, 5), "don’t"),
        ("pay 3.50 now", (4, 5), "3.50"),
        ("'late', yes", (2, 4), "late"),
        ("cafe\u0301 au", (0, 4), "cafe\u0301"),
        ("包裹丢了", (1, 3), "裹丢"),
    ],
)
def test_whole_words(text, span, expected):
    assert whole_words(text, Span(*span)).of(text) == expected


@given(strategies.texts.filter(str.strip), st.data())
def test_a_word_range_holds_the_tokens_that_a_span_touches(text, data):
    span = data.draw(strategies.spans(text))
    touched = [i for i, w in enumerate(words(text)) if w.start < span.end and w.end > span.start]
    first, stop = to_word_range(text, span)
    assert list(range(first, stop)) == touched
    if touched:
        assert to_word_range(text, from_word_range(text, first, stop)) == (first, stop)
