"""Labelled messages with no context, strung together so that they look like conversations."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from emoflow.core.conversation import Analysis, Utterance

_SPEAKERS = "ABC"
_MOST_TURNS = 10


def strung(
    messages: Sequence[Analysis], counts: Mapping[str, int], generator: random.Random
) -> Iterator[Analysis]:
    """A draw of `counts` utterances by label, or all of them, in runs of random length.

    A message is then met at any place in a window, among others that say nothing of its label.
    """
    by_label: defaultdict[str, list[Utterance]] = defaultdict(list)
    for analysis in messages:
        for utterance, emotion in zip(analysis.utterances, analysis.emotions, strict=True):
            by_label[emotion].append(replace(utterance, emotion=emotion))
    drawn: list[Utterance] = []
    for label, own in by_label.items():
        drawn += generator.sample(own, min(counts.get(label, 0), len(own))) if counts else own
    generator.shuffle(drawn)
    while drawn:
        turns = min(generator.randint(1, _MOST_TURNS), len(drawn))
        utterances = tuple(
            replace(drawn.pop(), id=id, speaker=generator.choice(_SPEAKERS))
            for id in range(1, turns + 1)
        )
        yield Analysis(id="messages", utterances=utterances, triplets=())
