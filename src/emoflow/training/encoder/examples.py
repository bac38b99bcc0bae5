"""Windows with their targets."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from emoflow.core.conversation import Triplet
from emoflow.core.emotions import NEUTRAL
from emoflow.encoder.manifest import Layout
from emoflow.encoder.network import cause_range, relation
from emoflow.encoder.pieces import Piece, Vocabulary
from emoflow.encoder.windows import Window, windows
from emoflow.training.encoder.targets import Targets, TrainingItem


class Pair(NamedTuple):
    """Two pieces, by their indices in the window."""

    emotional: int
    cause: int
    relation: int
    is_cause: bool
    span: tuple[int, int] | None
    """The cause's first and last token, by their indices in the window."""
    emotion: str
    """The first piece's gold label."""


@dataclass(frozen=True)
class Example:
    window: Window
    targets: Targets
    """With a row for each scored piece."""
    candidates: list[Pair]
    """Each scored piece with each possible cause. Empty where the causes are not labelled."""

    @property
    def pairs(self) -> list[Pair]:
        """Only utterances with an emotion teach the pair head: it learns P(cause | emotion)."""
        return [pair for pair in self.candidates if pair.emotion != NEUTRAL]


def examples(item: TrainingItem, vocabulary: Vocabulary, layout: Layout) -> Iterator[Example]:
    return examples_of_windows(item, windows(item.analysis.utterances, vocabulary, layout), layout)


def examples_of_windows(
    item: TrainingItem, item_windows: Iterable[Window], layout: Layout
) -> Iterator[Example]:
    analysis = item.analysis
    emotions = analysis.emotions
    causes: defaultdict[int, list[Triplet]] = defaultdict(list)
    for triplet in analysis.triplets:
        causes[triplet.emotion_id].append(triplet)
    for window in item_windows:
        ids = [window.pieces[index].utterance.id for index in window.scored]
        pairs: list[Pair] = []
        for index, id in zip(window.scored, ids, strict=True):
            pairs += _pairs(window, index, emotions[id - 1], causes[id], layout)
        yield Example(window, item.targets.rows([id - 1 for id in ids]), pairs)


def _pairs(
    window: Window, index: int, emotion: str, triplets: Sequence[Triplet], layout: Layout
) -> Iterator[Pair]:
    emotional = window.pieces[index]
    for other, piece in enumerate(window.pieces):
        if piece.utterance.id not in cause_range(emotional.utterance.id, layout):
            continue
        own = [triplet for triplet in triplets if triplet.cause_id == piece.utterance.id]
        tokens = next(filter(None, (_tokens(triplet, piece) for triplet in own)), None)
        is_cause = bool(tokens) or any(triplet.span is None for triplet in own)
        start = window.text_tokens(other).start
        span = (start + tokens[0], start + tokens[-1]) if tokens else None
        relation_id = relation(emotional, piece, index - other, layout)
        yield Pair(index, other, relation_id, is_cause, span, emotion)


def _tokens(triplet: Triplet, piece: Piece) -> list[int]:
    """The piece's tokens that lie in the triplet's span."""
    if triplet.span is None:
        return []
    start, end = triplet.span
    return [i for i, (a, b) in enumerate(piece.offsets.tolist()) if a < end and b > start]


def with_masked_tokens(
    example: Example, share: float, mask: int, generator: random.Random
) -> Example:
    """With a share of the text's tokens hidden. Speakers' tags and separators stay."""
    window = example.window
    ids = window.ids.copy()
    for index in range(len(window.pieces)):
        own = ids[window.text_tokens(index)]
        own[[generator.random() < share for _ in own]] = mask
    return replace(example, window=replace(window, ids=ids))
