"""Labelled conversations as examples for each step."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from emoflow.core.conversation import Analysis, Triplet
from emoflow.core.emotions import LABELS, NEUTRAL
from emoflow.encoder.pieces import Vocabulary
from emoflow.twostep.inputs import ConversationTokens, SequencePair
from emoflow.twostep.manifest import ClassifierLayout, ExtractorLayout

NO_ANSWER = (0, 0)


class ClassifierExample(NamedTuple):
    pair: SequencePair
    label: int


class ExtractorExample(NamedTuple):
    pair: SequencePair
    answers: list[tuple[int, int]]
    """Each answer's first and last row in the window's scores."""


def for_classifier(
    analyses: Sequence[Analysis], vocabulary: Vocabulary, layout: ClassifierLayout
) -> Iterator[ClassifierExample]:
    for analysis in analyses:
        tokens, emotions = ConversationTokens(analysis, vocabulary), analysis.emotions
        for id in tokens.pieces:
            yield ClassifierExample(
                tokens.for_classifier(id, layout), LABELS.index(emotions[id - 1])
            )


def for_extractor(
    analyses: Sequence[Analysis], vocabulary: Vocabulary, layout: ExtractorLayout
) -> Iterator[ExtractorExample]:
    """One example for each window of each question, with all the answers that it holds.

    A question with no answer in reach is asked only with `no_cause`. In data that has no spans at
    all, a cause's whole utterance is the answer.
    """
    has_spans = any(triplet.span for analysis in analyses for triplet in analysis.triplets)
    for analysis in analyses:
        tokens = ConversationTokens(analysis, vocabulary)
        places = defaultdict(list)
        for triplet in analysis.triplets:
            if (triplet.span or not has_spans) and (place := _cause_tokens(triplet, tokens)):
                places[triplet.emotion_id].append(place)
        for id, emotion in enumerate(analysis.emotions, 1):
            if emotion == NEUTRAL or id not in tokens.pieces:
                continue
            pairs = list(tokens.for_extractor(id, emotion, layout))
            held = [_answers_in_window(pair, places[id]) for pair in pairs]
            if layout.no_cause or any(held):
                yield from map(ExtractorExample, pairs, (found or [NO_ANSWER] for found in held))


def _cause_tokens(triplet: Triplet, tokens: ConversationTokens) -> range:
    """The cause's range among the conversation's tokens. Empty if the cause has no text."""
    if triplet.cause_id is None or triplet.cause_id not in tokens.pieces:
        return range(0)
    whole = tokens.token_ranges[triplet.cause_id]
    if triplet.span is None:
        return whole
    starts, ends = tokens.pieces[triplet.cause_id].offsets.T
    touched = np.flatnonzero((ends > triplet.span.start) & (starts < triplet.span.end))
    return whole[touched[0] : touched[-1] + 1] if len(touched) else range(0)


def _answers_in_window(pair: SequencePair, places: Sequence[range]) -> list[tuple[int, int]]:
    return [
        (1 + place.start - pair.start, place.stop - pair.start)
        for place in places
        if pair.start <= place.start and place.stop <= pair.start + len(pair.second)
    ]
