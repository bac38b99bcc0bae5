"""What one epoch draws from the lessons, and its batches."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from emoflow.core.conversation import Analysis
from emoflow.core.emotions import NEUTRAL
from emoflow.core.errors import InputError
from emoflow.encoder.pieces import Vocabulary
from emoflow.training.encoder.examples import Example, examples, masked
from emoflow.training.encoder.targets import Lesson, Lessons, Targets
from emoflow.training.noise import varied
from emoflow.training.recipe import Data, Recipe

_POOL = 128
_SPEAKERS = "ABC"
_MOST_STRUNG_TURNS = 10


def epoch_batches(
    lessons: Lessons, vocabulary: Vocabulary, recipe: Recipe, epoch: int
) -> list[list[Example]]:
    generator = random.Random(f"{recipe.seed}/{epoch}")
    data = recipe.data

    def shown(lesson: Lesson) -> Iterator[Example]:
        analysis = varied(lesson.analysis, data, generator)
        return examples(Lesson(analysis, lesson.targets), vocabulary, recipe.layout)

    drawn: list[Example] = []
    for lesson in _conversations(lessons, data, generator):
        drawn += shown(lesson)
    for lesson in strung(lessons.messages, data.messages_drawn, generator):
        drawn += (replace(example, candidates=[]) for example in shown(lesson))
    if share := data.masked_tokens:
        if vocabulary.mask is None:
            raise InputError(f"{recipe.model.base} has no <mask> token; set data.masked_tokens=0")
        drawn = [masked(example, share, vocabulary.mask, generator) for example in drawn]
    return _batches(drawn, recipe.train.batch_tokens, generator)


def _conversations(lessons: Lessons, data: Data, generator: random.Random) -> Iterator[Lesson]:
    for lesson in lessons.train + lessons.unlabelled:
        split, own_set = lesson.analysis.source or "", str(lesson.analysis.meta.get("set"))
        chance = data.shares.get(own_set, data.shares.get(split, 1.0))
        if set(lesson.analysis.emotions) == {NEUTRAL}:
            chance *= data.calm_shares.get(own_set, data.calm_shares.get(split, data.calm_share))
        if chance == 1 or generator.random() < chance:
            yield lesson


def strung(
    messages: Sequence[Lesson], counts: Mapping[str, int], generator: random.Random
) -> Iterator[Lesson]:
    """A draw of `counts` utterances by label, or all of them, in runs of random length.

    A message is then met at any place in a window, among others that say nothing of its label.
    """
    by_label: defaultdict[str, list[tuple[Lesson, int]]] = defaultdict(list)
    for lesson in messages:
        for row, emotion in enumerate(lesson.analysis.emotions):
            by_label[emotion].append((lesson, row))
    drawn: list[tuple[Lesson, int]] = []
    for label, own in by_label.items():
        drawn += generator.sample(own, min(counts.get(label, 0), len(own))) if counts else own
    generator.shuffle(drawn)
    while drawn:
        turns = min(generator.randint(1, _MOST_STRUNG_TURNS), len(drawn))
        yield _joined([drawn.pop() for _ in range(turns)], generator)


def _joined(run: Sequence[tuple[Lesson, int]], generator: random.Random) -> Lesson:
    utterances = tuple(
        replace(
            lesson.analysis.utterances[row],
            id=id,
            speaker=generator.choice(_SPEAKERS),
            emotion=lesson.analysis.emotions[row],
        )
        for id, (lesson, row) in enumerate(run, 1)
    )
    targets = Targets(
        np.stack([lesson.targets.allowed[row] for lesson, row in run]),
        np.stack([lesson.targets.taught[row] for lesson, row in run]),
    )
    return Lesson(Analysis(id="messages", utterances=utterances, triplets=()), targets)


def _batches(
    drawn: list[Example], batch_tokens: int, generator: random.Random
) -> list[list[Example]]:
    """Batches of windows of about one length, so that little of a step goes on padding."""
    generator.shuffle(drawn)
    batches: list[list[Example]] = []
    for first in range(0, len(drawn), _POOL):
        batches.append([])
        for example in sorted(drawn[first : first + _POOL], key=lambda e: len(e.window.ids)):
            padded = (len(batches[-1]) + 1) * len(example.window.ids)
            if batches[-1] and padded > batch_tokens:
                batches.append([])
            batches[-1].append(example)
    generator.shuffle(batches)
    return batches
