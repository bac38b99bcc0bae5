"""The two steps as an Analyzer."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby, starmap, tee

import numpy as np

from emoflow.core.conversation import Analysis, Conversation, Label, Triplet, build_analysis
from emoflow.core.emotions import LABELS, NEUTRAL
from emoflow.models.language import warn_of_other_languages
from emoflow.twostep.answers import Answers, answers
from emoflow.twostep.inputs import Tokens
from emoflow.twostep.manifest import (
    CLASSIFIER,
    EXTRACTOR,
    ClassifierReading,
    ExtractorReading,
    Thresholds,
    TwoStepFolder,
)
from emoflow.twostep.network import Network

Felt = tuple[str, float | None]
"""A label and its confidence."""

_DIGITS = 4


@dataclass(frozen=True)
class TwoStepModel:
    name: str
    folder: TwoStepFolder
    classifier: Network | None
    """None where the input's own emotions stand."""
    extractor: Network
    min_confidence: float = 0.0

    def analyze(self, conversations: Iterable[Conversation]) -> Iterator[Analysis]:
        m = self.folder.manifest
        for conversation in warn_of_other_languages(conversations, m.languages, self.name):
            if self.classifier:
                felt = classify(self.classifier, conversation, m.classifier, self.min_confidence)
            else:
                felt = [(u.emotion or NEUTRAL, None) for u in conversation.utterances]
            found = ask(self.extractor, conversation, [label for label, _ in felt], m.extractor)
            causes = triplets(felt, found, m.extractor.max_causes, m.thresholds)
            sure = (t for t in causes if (t.confidence or 0) >= self.min_confidence)
            yield build_analysis(conversation, self.name, starmap(Label, felt), sure)


def classify(
    network: Network, conversation: Conversation, reading: ClassifierReading, least: float = 0.0
) -> list[Felt]:
    """Step 1. An emotion that is less sure than `least` gives way to neutral."""
    tokens = Tokens(conversation, network.vocabulary)
    felt: list[Felt] = [(NEUTRAL, 1.0)] * len(conversation.utterances)
    pairs = (tokens.for_classifier(id, reading) for id in tokens.pieces)
    for id, scores in zip(tokens.pieces, network.read(CLASSIFIER, pairs), strict=True):
        probabilities = np.exp(scores)
        best = int(scores.argmax()) if probabilities.max() >= least else LABELS.index(NEUTRAL)
        felt[id - 1] = LABELS[best], round(float(probabilities[best]), _DIGITS)
    return felt


def ask(
    network: Network, conversation: Conversation, labels: Iterable[str], reading: ExtractorReading
) -> dict[int, Answers]:
    """Step 2, for each utterance that has text and is not neutral."""
    tokens = Tokens(conversation, network.vocabulary)
    asked, to_read = tee(
        (id, pair)
        for id, label in enumerate(labels, 1)
        if label != NEUTRAL and id in tokens.pieces
        for pair in tokens.for_extractor(id, label, reading)
    )
    read = zip(asked, network.read(EXTRACTOR, (pair for _, pair in to_read)), strict=True)
    return {
        id: answers(tokens, ((pair, scores) for (_, pair), scores in windows))
        for id, windows in groupby(read, key=lambda window: window[0][0])
    }


def triplets(
    felt: list[Felt], found: Mapping[int, Answers], most: int, thresholds: Thresholds
) -> Iterator[Triplet]:
    for id, own in found.items():
        emotion, confidence = felt[id - 1]
        for cause in own.chosen(most, thresholds):
            yield Triplet(
                emotion_id=id,
                cause_id=cause.utterance_id,
                emotion=emotion,
                span=cause.span,
                confidence=round((confidence or 1) * cause.probability, _DIGITS),
            )
