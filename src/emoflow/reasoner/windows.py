"""Split a long conversation into overlapping windows. Each window becomes one prompt."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate

from emoflow.core.conversation import Conversation, Utterance
from emoflow.core.spans import blank_out
from emoflow.reasoner import prompt

DEFAULT_TURNS = 40
MIN_TURNS = 5
# A turn with more bytes than this counts as several turns. Bytes are used because they predict the
# number of tokens better than characters do.
_TURN_BYTES = 600
_PIECE = re.compile(r".{1,600}(?:\s|\Z)|.{1,600}", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Window:
    lines: tuple[Utterance, ...]
    """The prompt numbers these from 1. A long utterance is several lines with the same id."""
    owned: range
    """The numbers of the lines whose labels come from this window. The others are context."""
    is_last: bool

    def id_of(self, number: int) -> int:
        return self.lines[number - 1].id


def windows(
    conversation: Conversation, modalities: prompt.Modalities, turns: int = DEFAULT_TURNS
) -> Iterator[Window]:
    """Each line is owned by exactly one window.

    Up to a fifth of a window is context before its own lines, and a twentieth is context after.
    """

    def size_in_turns(line: Utterance) -> float:
        return max(1, len(prompt.format_turn(line, modalities).encode()) / _TURN_BYTES)

    lines: list[Utterance] = []
    for utterance in conversation.utterances:
        if size_in_turns(utterance) <= turns / 2:
            lines.append(utterance)
        else:
            lines += _split_long_utterance(utterance)
    # The size of lines[a:b], counted in turns, is edges[b] - edges[a].
    edges = [0, *accumulate(map(size_in_turns, lines))]
    owned_start = 0
    while owned_start < len(lines):
        start = owned_start
        while start and edges[owned_start] - edges[start - 1] <= turns / 5:
            start -= 1
        stop = owned_start + 1
        while stop < len(lines) and edges[stop + 1] - edges[start] <= turns:
            stop += 1
        owned_stop = stop
        while (
            stop < len(lines)
            and owned_stop > owned_start + 1
            and edges[stop] - edges[owned_stop - 1] <= turns / 20
        ):
            owned_stop -= 1
        numbers = range(owned_start - start + 1, owned_stop - start + 1)
        yield Window(tuple(lines[start:stop]), numbers, owned_stop == len(lines))
        owned_start = owned_stop


def _split_long_utterance(utterance: Utterance) -> Iterator[Utterance]:
    text = " ".join(blank_out(utterance.text, utterance.skip).split())
    for index, piece in enumerate(_PIECE.findall(text) or [""]):
        yield replace(utterance, text=piece, skip=(), cues={} if index else utterance.cues)
