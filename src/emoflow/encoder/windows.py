"""Overlapping windows over a conversation's pieces. Each piece is scored in exactly one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from emoflow.core.conversation import Utterance
from emoflow.encoder.manifest import Layout
from emoflow.encoder.pieces import Piece, Vocabulary


@dataclass(frozen=True, slots=True)
class Window:
    ids: NDArray[np.int64]
    """`START A: text SEP B: text SEP`. Speakers are letters, so no name reaches the model."""
    pieces: Sequence[Piece]
    turns: Sequence[slice]
    """Each piece's tokens in `ids`, with its tag and separator."""
    scored: range
    """The pieces that are predicted from this window. The others are context."""

    def text_tokens(self, index: int) -> slice:
        """A piece's own tokens in `ids`."""
        stop = self.turns[index].stop - 1
        return slice(stop - len(self.pieces[index].ids), stop)

    def pooling(self) -> NDArray[np.float32]:
        """The matrix that turns token vectors into each piece's mean."""
        matrix = np.zeros((len(self.turns), len(self.ids)), dtype=np.float32)
        for row, turn in zip(matrix, self.turns, strict=True):
            row[turn] = 1 / (turn.stop - turn.start)
        return matrix


def windows(
    utterances: Sequence[Utterance], vocabulary: Vocabulary, layout: Layout
) -> Iterator[Window]:
    return windows_of_pieces(to_pieces(utterances, vocabulary, layout), vocabulary, layout)


def to_pieces(
    utterances: Sequence[Utterance], vocabulary: Vocabulary, layout: Layout
) -> list[Piece]:
    emoji_names = bool(layout.emoji_names)
    return list(vocabulary.pieces(utterances, layout.piece_tokens, emoji_names=emoji_names))


def windows_of_pieces(
    pieces: Sequence[Piece], vocabulary: Vocabulary, layout: Layout, done: int = 0
) -> Iterator[Window]:
    """The first `done` pieces are scored already, so they are only context."""
    sizes = (
        len(_role_tag(piece, vocabulary, layout)) + len(piece.ids) + vocabulary.turn_overhead
        for piece in pieces
    )
    edges = [0, *accumulate(sizes)]
    while done < len(pieces):
        first = done
        while first > 0 and edges[done] - edges[first] < layout.context_before_tokens:
            first -= 1
        stop = done + 1
        while stop < len(pieces) and edges[stop + 1] - edges[first] < layout.window_tokens:
            stop += 1
        scored_stop = stop
        while (
            stop < len(pieces)
            and scored_stop > done + 1
            and edges[stop] - edges[scored_stop] < layout.context_after_tokens
        ):
            scored_stop -= 1
        scored = range(done - first, scored_stop - first)
        yield _render(pieces[first:stop], scored, vocabulary, layout)
        done = scored_stop


def _role_tag(piece: Piece, vocabulary: Vocabulary, layout: Layout) -> list[int]:
    return vocabulary.role_tags.get(piece.utterance.role or "", []) if layout.role_tags else []


def _render(
    pieces: Sequence[Piece], scored: range, vocabulary: Vocabulary, layout: Layout
) -> Window:
    ids, turns = [vocabulary.start], []
    order: dict[str, int] = {}
    tags = vocabulary.speaker_tags
    for piece in pieces:
        start, speaker = len(ids), piece.utterance.speaker
        ids += _role_tag(piece, vocabulary, layout)
        if speaker is None:
            ids += vocabulary.unknown_speaker_tag
        else:
            ids += tags[order.setdefault(speaker, len(order)) % len(tags)]
        ids += [*piece.ids.tolist(), vocabulary.separator]
        turns.append(slice(start, len(ids)))
    return Window(np.array(ids, dtype=np.int64), pieces, turns, scored)
