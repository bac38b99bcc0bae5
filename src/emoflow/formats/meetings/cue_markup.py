"""A caption (a cue), and the tags in its text."""

import html
import re
from typing import NamedTuple

VOICE = re.compile(r"<v(?:\.[^\s<>]*+)?\s([^<>]*+)>")

_STYLE = re.compile(
    r"</?(?:[biucv]|font|lang|ruby|rt)(?:[.\s][^<>]*+)?>|<[\d:.]+>|\{\\[^{}]*+\}", re.IGNORECASE
)


class Cue(NamedTuple):
    start_s: float
    end_s: float
    lines: list[str]


def without_markup(markup: str) -> str:
    return html.unescape(_STYLE.sub("", markup)).strip()
