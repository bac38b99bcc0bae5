"""The two steps as an Analyzer."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, starmap, tee

import numpy as np

from emoflow.core.conversation import Analysis, Conversation, Label, Triplet, build_analysis
from emoflow.core.emotions import NEUTRAL
from emoflow.models.language import warn_of_other_languages
from emoflow.twostep.answers import Answers, answers
from emoflow.twostep.inputs import ConversationTokens
from emoflow.twostep.manifest import (
    CLASSIFIER,
    EXTRACTOR,
    ClassifierLayout,
    ExtractorLayout,
    Thresholds,
    TwoStepFolder,
)
from emoflow.twostep.network import Network

PredictedLabel = tuple[str, float | None]
"""A label and its confidence."""

_DIGITS = 4


@dataclass(frozen=True)
class TwoStepModel:
    name: str
    folder: TwoStepFolder
    classifier: Network | None
    """None when the emotions come from the input."""
    extractor: Network
    min_confidence: float = 0.0

    def analyze(self, conversations: Iterable[Conversation]) -> Iterator[Analysis]:
        m = self.folder.manifest
        for conversation in warn_of_other_languages(conversations, m.languages, self.name):
            if self.classifier:
                emotions = classify(
                    self.classifier, conversation, m.classifier, m.labels, self.min_confidence
                )
            else:
                emotions = [(u.emotion or NEUTRAL, None) for u in conversation.utterances]
            found = find_answers(
                self.extractor, conversation, [label for label, _ in emotions], m.extractor
            )
            causes = triplets(emotions, found, m.extractor.max_causes, m.thresholds)
            confident = (t for t in causes if (t.confidence or 0) >= self.min_confidence)
            yield build_analysis(conversation, self.name, starmap(Label, emotions), confident)


def classify(
    network: Network,
    conversation: Conversation,
    layout: ClassifierLayout,
    labels: Sequence[str],
    min_confidence: float = 0.0,
) -> list[PredictedLabel]:
    """Step 1. An emotion with a probability below `min_confidence` becomes neutral."""
    tokens = ConversationTokens(conversation, network.vocabulary)
    emotions: list[PredictedLabel] = [(NEUTRAL, 1.0)] * len(conversation.utterances)
    pairs = (tokens.for_classifier(id, layout) for id in tokens.pieces)
    for id, scores in zip(tokens.pieces, network.predict(CLASSIFIER, pairs), strict=True):
        probabilities = np.exp(scores)
        best = (
            int(scores.argmax()) if probabilities.max() >= min_confidence else labels.index(NEUTRAL)
        )
        emotions[id - 1] = labels[best], round(float(probabilities[best]), _DIGITS)
    return emotions


def find_answers(
    network: Network, conversation: Conversation, labels: Iterable[str], layout: ExtractorLayout
) -> dict[int, Answers]:
    """Step 2, for each utterance that has text and is not neutral."""
    tokens = ConversationTokens(conversation, network.vocabulary)
    asked, to_read = tee(
        (id, pair)
        for id, label in enumerate(labels, 1)
        if label != NEUTRAL and id in tokens.pieces
        for pair in tokens.for_extractor(id, label, layout)
    )
    read = zip(asked, network.predict(EXTRACTOR, (pair for _, pair in to_read)), strict=True)
    return {
        id: answers(tokens, ((pair, scores) for (_, pair), scores in windows))
        for id, windows in groupby(read, key=lambda window: window[0][0])
    }


def triplets(
    emotions: list[PredictedLabel],
    found: Mapping[int, Answers],
    max_causes: int,
    thresholds: Thresholds,
) -> Iterator[Triplet]:
    for id, own in found.items():
        emotion, confidence = emotions[id - 1]
        for cause in own.choose(max_causes, thresholds):
            yield Triplet(
                emotion_id=id,
                cause_id=cause.utterance_id,
                emotion=emotion,
                span=cause.span,
                confidence=round((confidence or 1) * cause.probability, _DIGITS),
            )
