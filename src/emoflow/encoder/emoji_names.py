"""Emoji as words. A byte-level tokenizer sees 😡 and 😊 as bytes that differ in only one."""

import re

import numpy as np
from numpy.typing import NDArray

_SKIN_TONE = re.compile(r"_(?:medium-)?(?:light|medium|dark)_skin_tone")


def replace_emoji_with_names(text: str) -> tuple[str, NDArray[np.int32] | None]:
    """The text with each emoji's name, and for each of its characters the range that it came from.

    A text with no emoji has no ranges. A run of one emoji is named once. Skin tones are left out,
    so that they change no label.
    """
    # Imported here because it takes a while to load, and most texts are ASCII.
    import emoji

    matches = emoji.emoji_list(text)
    if not matches:
        return text, None
    parts: list[str] = []
    origins: list[tuple[int, int]] = []
    done, last_name = 0, None
    for found in matches:
        start, end = found["match_start"], found["match_end"]
        name = _SKIN_TONE.sub("", emoji.demojize(found["emoji"], delimiters=("", "")))
        if start > done or name != last_name:
            words = f" [{name.replace('_', ' ')}] "
            parts += [text[done:start], words]
            origins += [(place, place + 1) for place in range(done, start)]
            origins += [(start, end)] * len(words)
        done, last_name = end, name
    origins += [(place, place + 1) for place in range(done, len(text))]
    return "".join(parts) + text[done:], np.array(origins, dtype=np.int32)
