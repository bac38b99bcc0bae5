"""Sampling one epoch's examples, and batching them."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from emoflow.core.conversation import Analysis
from emoflow.core.emotions import NEUTRAL
from emoflow.core.errors import InputError
from emoflow.encoder.pieces import Vocabulary
from emoflow.training.encoder.examples import Example, examples, with_masked_tokens
from emoflow.training.encoder.targets import Targets, TrainingItem, TrainingItems
from emoflow.training.noise import add_noise
from emoflow.training.recipe import Data, Recipe, share_of

_WINDOWS_SORTED_TOGETHER = 128
_SPEAKERS = "ABC"
_MAX_JOINED_MESSAGES = 10


def epoch_batches(
    items: TrainingItems, vocabulary: Vocabulary, recipe: Recipe, epoch: int
) -> list[list[Example]]:
    generator = random.Random(f"{recipe.seed}/{epoch}")
    data = recipe.data

    def noisy_examples(item: TrainingItem) -> Iterator[Example]:
        analysis = add_noise(item.analysis, data, generator)
        return examples(TrainingItem(analysis, item.targets), vocabulary, recipe.layout)

    drawn: list[Example] = []
    for item in _conversations(items, data, generator):
        drawn += noisy_examples(item)
    for item in join_messages(items.messages, data.messages_drawn, generator):
        drawn += (replace(example, candidates=[]) for example in noisy_examples(item))
    if share := data.masked_tokens:
        if vocabulary.mask is None:
            raise InputError(f"{recipe.model.base} has no mask token; set data.masked_tokens=0")
        drawn = [
            with_masked_tokens(example, share, vocabulary.mask, generator) for example in drawn
        ]
    return _batches(drawn, recipe.train.batch_tokens, generator)


def _conversations(
    items: TrainingItems, data: Data, generator: random.Random
) -> Iterator[TrainingItem]:
    for item in items.train + items.unlabelled:
        chance = share_of(item.analysis, data.shares, 1.0)
        if set(item.analysis.emotions) == {NEUTRAL}:
            chance *= share_of(item.analysis, data.calm_shares, data.calm_share)
        if chance == 1 or generator.random() < chance:
            yield item


def join_messages(
    messages: Sequence[TrainingItem], counts: Mapping[str, int], generator: random.Random
) -> Iterator[TrainingItem]:
    """Sample `counts` single messages by label, or all, and join them into random conversations.

    The model then sees a message at any position in a window, next to unrelated ones.
    """
    by_label: defaultdict[str, list[tuple[TrainingItem, int]]] = defaultdict(list)
    for item in messages:
        for row, emotion in enumerate(item.analysis.emotions):
            by_label[emotion].append((item, row))
    drawn: list[tuple[TrainingItem, int]] = []
    for label, own in by_label.items():
        drawn += generator.sample(own, min(counts.get(label, 0), len(own))) if counts else own
    generator.shuffle(drawn)
    while drawn:
        turns = min(generator.randint(1, _MAX_JOINED_MESSAGES), len(drawn))
        yield _joined([drawn.pop() for _ in range(turns)], generator)


def _joined(run: Sequence[tuple[TrainingItem, int]], generator: random.Random) -> TrainingItem:
    utterances = tuple(
        replace(
            item.analysis.utterances[row],
            id=id,
            speaker=generator.choice(_SPEAKERS),
            emotion=item.analysis.emotions[row],
        )
        for id, (item, row) in enumerate(run, 1)
    )
    targets = Targets(
        np.stack([item.targets.allowed[row] for item, row in run]),
        np.stack([item.targets.from_teacher[row] for item, row in run]),
    )
    return TrainingItem(Analysis(id="messages", utterances=utterances, triplets=()), targets)


def _batches(
    drawn: list[Example], batch_tokens: int, generator: random.Random
) -> list[list[Example]]:
    """Batches of windows of about one length, so that little of a step goes on padding."""
    generator.shuffle(drawn)
    batches: list[list[Example]] = []
    for first in range(0, len(drawn), _WINDOWS_SORTED_TOGETHER):
        batches.append([])
        for example in sorted(
            drawn[first : first + _WINDOWS_SORTED_TOGETHER], key=lambda e: len(e.window.ids)
        ):
            padded = (len(batches[-1]) + 1) * len(example.window.ids)
            if batches[-1] and padded > batch_tokens:
                batches.append([])
            batches[-1].append(example)
    generator.shuffle(batches)
    return batches
