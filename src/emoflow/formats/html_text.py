"""Convert a message's HTML body to the text that a person sees."""

import re
from collections.abc import Mapping

from lxml import etree

from emoflow.core.errors import InputError

_BLOCKS = frozenset(
    "address article blockquote br dd div dt footer h1 h2 h3 h4 h5 h6 header hr li ol p pre section"
    " table tr ul".split()
)
_CELLS = ("td", "th")
_HIDDEN = ("script", "style", "template", "title")
_HIDDEN_STYLE = re.compile(r"display ?: ?none", re.IGNORECASE)
# The classes and ids that mail programs give to an earlier mail and to a signature.
_QUOTED = re.compile(r"gmail_quote|gmail_signature|moz-signature|yahoo_quoted")
# For each closing tag, the parser searches all open elements.
_MAX_DEPTH = 1000
_CHUNK_BYTES = 2**16


def html_to_text(html: str) -> str:
    """The visible text, with one line for each paragraph.

    A quoted line starts with `> `, as in a plain mail, so `find_clutter` finds it. An emoji that
    is drawn as a picture becomes its character.
    """
    parser = etree.HTMLParser(target=_TextCollector(), encoding="utf-8", huge_tree=True)
    data = f"<body>{html}".encode(errors="replace")
    # An error in the collector stops the parser only at the end of a chunk.
    for start in range(0, len(data), _CHUNK_BYTES):
        parser.feed(data[start : start + _CHUNK_BYTES])
    text: str = parser.close()
    return text


class _TextCollector:
    """Receives the events of lxml's parser."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._pieces: list[str] = []
        self._open: list[frozenset[str]] = [frozenset()]
        """For each open element, whether its content is hidden, quoted or preformatted."""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) > _MAX_DEPTH:
            raise InputError(f"its HTML is nested over {_MAX_DEPTH:,} levels deep; simplify it")
        self._separate(tag)
        states = set(self._open[-1])
        if tag in _HIDDEN or _HIDDEN_STYLE.search(attributes.get("style", "")):
            states.add("hidden")
        if tag == "blockquote" or _QUOTED.search(attributes.get("class", "")):
            states.add("quoted")
        if tag == "pre":
            states.add("preformatted")
        self._open.append(frozenset(states))
        description = attributes.get("alt", "")
        if tag in ("emoji", "img") and not any(map(str.isalnum, description)):
            self.data(description)

    def end(self, tag: str) -> None:
        self._separate(tag)
        self._open.pop()

    def data(self, text: str) -> None:
        if "hidden" in self._open[-1]:
            return
        first, *others = text.split("\n") if "preformatted" in self._open[-1] else [text]
        self._pieces.append(first)
        for line in others:
            self._end_line()
            self._pieces.append(line)

    def close(self) -> str:
        self._end_line()
        return "\n".join(self._lines)

    def _separate(self, tag: str) -> None:
        if tag in _BLOCKS:
            self._end_line()
        elif tag in _CELLS:
            self._pieces.append(" ")

    def _end_line(self) -> None:
        if line := " ".join("".join(self._pieces).split()):
            self._lines.append(f"> {line}" if "quoted" in self._open[-1] else line)
        self._pieces.clear()
