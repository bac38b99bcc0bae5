"""Labelled conversations as examples for each step."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from emoflow.core.conversation import Analysis, Triplet
from emoflow.core.emotions import LABELS, NEUTRAL
from emoflow.encoder.pieces import Vocabulary
from emoflow.twostep.inputs import Pair, Tokens
from emoflow.twostep.manifest import ClassifierReading, ExtractorReading

NO_ANSWER = (0, 0)


class Labelled(NamedTuple):
    pair: Pair
    label: int


class Answered(NamedTuple):
    pair: Pair
    answers: list[tuple[int, int]]
    """Each one's first and last row in the window's scores."""


def for_classifier(
    analyses: Sequence[Analysis], vocabulary: Vocabulary, reading: ClassifierReading
) -> Iterator[Labelled]:
    for analysis in analyses:
        tokens, emotions = Tokens(analysis, vocabulary), analysis.emotions
        for id in tokens.pieces:
            yield Labelled(tokens.for_classifier(id, reading), LABELS.index(emotions[id - 1]))


def for_extractor(
    analyses: Sequence[Analysis], vocabulary: Vocabulary, reading: ExtractorReading
) -> Iterator[Answered]:
    """One example for each window of each question, with all the answers that it holds.

    A question with no answer in reach is asked only with `no_cause`. In data that has no spans at
    all, a cause's whole utterance is the answer.
    """
    has_spans = any(triplet.span for analysis in analyses for triplet in analysis.triplets)
    for analysis in analyses:
        tokens = Tokens(analysis, vocabulary)
        places = defaultdict(list)
        for triplet in analysis.triplets:
            if (triplet.span or not has_spans) and (place := _place(triplet, tokens)):
                places[triplet.emotion_id].append(place)
        for id, emotion in enumerate(analysis.emotions, 1):
            if emotion == NEUTRAL or id not in tokens.pieces:
                continue
            pairs = list(tokens.for_extractor(id, emotion, reading))
            held = [_within(pair, places[id]) for pair in pairs]
            if reading.no_cause or any(held):
                yield from map(Answered, pairs, (found or [NO_ANSWER] for found in held))


def _place(triplet: Triplet, tokens: Tokens) -> range:
    """Its cause among the conversation's tokens; empty where that has none."""
    if triplet.cause_id is None or triplet.cause_id not in tokens.pieces:
        return range(0)
    whole = tokens.places[triplet.cause_id]
    if triplet.span is None:
        return whole
    starts, ends = tokens.pieces[triplet.cause_id].offsets.T
    touched = np.flatnonzero((ends > triplet.span.start) & (starts < triplet.span.end))
    return whole[touched[0] : touched[-1] + 1] if len(touched) else range(0)


def _within(pair: Pair, places: Sequence[range]) -> list[tuple[int, int]]:
    return [
        (1 + place.start - pair.start, place.stop - pair.start)
        for place in places
        if pair.start <= place.start and place.stop <= pair.start + len(pair.second)
    ]
