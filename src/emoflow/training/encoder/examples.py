"""Windows with their targets, and their order in an epoch."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from emoflow.core.conversation import Analysis, Triplet
from emoflow.core.emotions import LABELS, NEUTRAL
from emoflow.core.errors import InputError
from emoflow.encoder.manifest import Layout
from emoflow.encoder.network import Floats, reach, relation
from emoflow.encoder.pieces import Piece, Vocabulary
from emoflow.encoder.windows import Window, windows
from emoflow.training.data import Sets
from emoflow.training.messages import strung
from emoflow.training.noise import varied
from emoflow.training.recipe import Recipe

_POOL = 128


class Pair(NamedTuple):
    """Two pieces, by their places in the window."""

    felt: int
    cause: int
    relation: int
    is_cause: bool
    span: tuple[int, int] | None
    """The cause's first and last token, by their places in the window."""
    emotion: str
    """The first piece's gold label."""


@dataclass(frozen=True)
class Example:
    window: Window
    targets: Floats
    """For each scored piece, the probabilities of the labels that the model should give."""
    candidates: list[Pair]
    """Each scored piece with each one in its reach; none where the causes are not known."""

    @property
    def pairs(self) -> list[Pair]:
        """Only utterances with an emotion teach the pair head: it learns P(cause | emotion)."""
        return [pair for pair in self.candidates if pair.emotion != NEUTRAL]


def gold_targets(analysis: Analysis) -> Floats:
    """A row for each utterance, with all its probability on the gold label."""
    labels = [LABELS.index(emotion) for emotion in analysis.emotions]
    return np.eye(len(LABELS), dtype=np.float32)[labels]


def examples(
    analysis: Analysis, targets: Floats, vocabulary: Vocabulary, layout: Layout
) -> Iterator[Example]:
    emotions = analysis.emotions
    causes: defaultdict[int, list[Triplet]] = defaultdict(list)
    for triplet in analysis.triplets:
        causes[triplet.emotion_id].append(triplet)
    pieces = list(vocabulary.pieces(analysis.utterances, layout.piece_tokens))
    for window in windows(pieces, vocabulary, layout):
        ids = [window.pieces[index].utterance.id for index in window.scored]
        pairs: list[Pair] = []
        for index, id in zip(window.scored, ids, strict=True):
            pairs += _pairs(window, index, emotions[id - 1], causes[id], layout)
        yield Example(window, targets[[id - 1 for id in ids]], pairs)


def _pairs(
    window: Window, index: int, emotion: str, triplets: Sequence[Triplet], layout: Layout
) -> Iterator[Pair]:
    felt = window.pieces[index]
    for other, piece in enumerate(window.pieces):
        if piece.utterance.id not in reach(felt.utterance.id, layout):
            continue
        own = [triplet for triplet in triplets if triplet.cause_id == piece.utterance.id]
        tokens = next(filter(None, (_tokens(triplet, piece) for triplet in own)), None)
        is_cause = bool(tokens) or any(triplet.span is None for triplet in own)
        start = window.text_tokens(other).start
        span = (start + tokens[0], start + tokens[-1]) if tokens else None
        how = relation(felt, piece, index - other, layout)
        yield Pair(index, other, how, is_cause, span, emotion)


def _tokens(triplet: Triplet, piece: Piece) -> list[int]:
    """The piece's tokens that lie in the triplet's span."""
    if triplet.span is None:
        return []
    start, end = triplet.span
    return [i for i, (a, b) in enumerate(piece.offsets.tolist()) if a < end and b > start]


def masked(example: Example, share: float, mask: int, generator: random.Random) -> Example:
    """With a share of the text's tokens hidden. Speakers' tags and separators stay."""
    window = example.window
    ids = window.ids.copy()
    for index in range(len(window.pieces)):
        own = ids[window.text_tokens(index)]
        own[[generator.random() < share for _ in own]] = mask
    return replace(example, window=replace(window, ids=ids))


def epoch_batches(
    sets: Sets, targets: Sequence[Floats], vocabulary: Vocabulary, recipe: Recipe, epoch: int
) -> list[list[Example]]:
    """Batches of windows of about one length, so that little of a step goes on padding.

    `targets` has an entry for each conversation of `sets.train`.
    """
    generator = random.Random(f"{recipe.seed}/{epoch}")
    drawn: list[Example] = []
    data = recipe.data
    for analysis, own in zip(sets.train.analyses, targets, strict=True):
        drawn += examples(varied(analysis, data, generator), own, vocabulary, recipe.layout)
    for analysis in strung(sets.messages.analyses, data.messages_drawn, generator):
        own = gold_targets(analysis)
        found = examples(varied(analysis, data, generator), own, vocabulary, recipe.layout)
        drawn += (replace(example, candidates=[]) for example in found)
    if share := data.masked_tokens:
        if vocabulary.mask is None:
            raise InputError(f"{recipe.model.base} has no <mask> token; set data.masked_tokens=0")
        drawn = [masked(example, share, vocabulary.mask, generator) for example in drawn]
    generator.shuffle(drawn)
    batches: list[list[Example]] = []
    for first in range(0, len(drawn), _POOL):
        batches.append([])
        for example in sorted(drawn[first : first + _POOL], key=lambda e: len(e.window.ids)):
            padded = (len(batches[-1]) + 1) * len(example.window.ids)
            if batches[-1] and padded > recipe.train.batch_tokens:
                batches.append([])
            batches[-1].append(example)
    generator.shuffle(batches)
    return batches
