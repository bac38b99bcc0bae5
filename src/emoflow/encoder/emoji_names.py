"""Emoji as words. A byte-level tokenizer sees 😡 and 😊 as bytes that differ in only one."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

_SKIN_TONE = re.compile(r"_(?:medium-)?(?:light|medium|dark)_skin_tone")
# Slack and Discord export 😡 as ":rage:". There is no emoji in "10:100:5" or "std::key::size".
_CODE = re.compile(r":[\w+-]+:(?::skin-tone-\d:)?")
_RUN_OF_CODES = re.compile(r"(?<!:)(?::[\w+-]+:)+(?![\w:])")


def may_have_emoji(text: str) -> bool:
    return not text.isascii() or _RUN_OF_CODES.search(text) is not None


def _find_emoji(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, the end and the name of each emoji, whether it is a character or a code."""
    # Imported here because it takes a while to load, and most texts have no emoji.
    import emoji

    places = [(each["match_start"], each["match_end"]) for each in emoji.emoji_list(text)]
    for run in _RUN_OF_CODES.finditer(text):
        places += [code.span() for code in _CODE.finditer(text, *run.span())]
    for start, end in sorted(places):
        character = emoji.emojize(text[start:end].partition(":skin-tone-")[0], language="alias")
        if emoji.is_emoji(character):
            yield start, end, _SKIN_TONE.sub("", emoji.demojize(character, delimiters=("", "")))


def replace_emoji_with_names(text: str) -> tuple[str, NDArray[np.int32] | None]:
    """The text with each emoji's name, and for each of its characters the range that it came from.

    A text with no emoji has no ranges. A run of one emoji is named once. Skin tones are left out,
    so that they change no label.
    """
    matches = list(_find_emoji(text))
    if not matches:
        return text, None
    parts: list[str] = []
    origins: list[tuple[int, int]] = []
    done, last_name = 0, None
    for start, end, name in matches:
        if start > done or name != last_name:
            words = f" [{name.replace('_', ' ')}] "
            parts += [text[done:start], words]
            origins += [(place, place + 1) for place in range(done, start)]
            origins += [(start, end)] * len(words)
        done, last_name = end, name
    origins += [(place, place + 1) for place in range(done, len(text))]
    return "".join(parts) + text[done:], np.array(origins, dtype=np.int32)
