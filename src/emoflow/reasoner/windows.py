"""A long conversation as overlapping windows, each of which is one prompt."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate

from emoflow.core.conversation import Conversation, Utterance
from emoflow.core.spans import blank_out
from emoflow.reasoner import prompt

TURNS = 40
FEWEST_TURNS = 5
# A longer turn takes the room of several. Bytes follow tokens better than characters do.
_TURN_BYTES = 600
_PIECE = re.compile(r".{1,600}(?:\s|\Z)|.{1,600}", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Window:
    lines: tuple[Utterance, ...]
    """Numbered from 1 in the prompt. The pieces of a long utterance share its id."""
    owned: range
    """The numbers of the lines that this window answers for. The others are its context."""
    is_last: bool

    def id_of(self, number: int) -> int:
        return self.lines[number - 1].id


def windows(
    conversation: Conversation, modalities: prompt.Modalities, turns: int = TURNS
) -> Iterator[Window]:
    """One window owns each line. A fifth of a window is context before, a twentieth after."""

    def room(line: Utterance) -> float:
        return max(1, len(prompt.turn(line, modalities).encode()) / _TURN_BYTES)

    lines = [
        line
        for utterance in conversation.utterances
        for line in ([utterance] if room(utterance) <= turns / 2 else _pieces(utterance))
    ]
    edges = [0, *accumulate(map(room, lines))]
    done = 0
    while done < len(lines):
        first = done
        while first and edges[done] - edges[first - 1] <= turns / 5:
            first -= 1
        stop = done + 1
        while stop < len(lines) and edges[stop + 1] - edges[first] <= turns:
            stop += 1
        owned = stop
        while (
            stop < len(lines) and owned > done + 1 and edges[stop] - edges[owned - 1] <= turns / 20
        ):
            owned -= 1
        numbers = range(done - first + 1, owned - first + 1)
        yield Window(tuple(lines[first:stop]), numbers, owned == len(lines))
        done = owned


def _pieces(utterance: Utterance) -> Iterator[Utterance]:
    text = " ".join(blank_out(utterance.text, utterance.skip).split())
    for index, piece in enumerate(_PIECE.findall(text) or [""]):
        yield replace(utterance, text=piece, skip=(), cues={} if index else utterance.cues)
