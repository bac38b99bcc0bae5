"""The emotion head's training targets for each utterance."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from emoflow.core.conversation import Analysis
from emoflow.encoder.network import Floats
from emoflow.models.labels import LabelSet


class Targets(NamedTuple):
    allowed: NDArray[np.bool_]
    """[row, label]: the labels that agree with the gold one."""
    from_teacher: Floats
    """[row, label]: a teacher's probabilities, times its share. The gold label has the rest."""

    def rows(self, numbers: list[int]) -> "Targets":
        return Targets(self.allowed[numbers], self.from_teacher[numbers])


class TrainingItem(NamedTuple):
    """A conversation to learn from. Its targets have a row for each utterance."""

    analysis: Analysis
    targets: Targets


class TrainingItems(NamedTuple):
    train: list[TrainingItem]
    messages: list[TrainingItem]
    unlabelled: list[TrainingItem]
    """Labelled by the teacher alone."""


def with_gold_targets(analysis: Analysis, labels: LabelSet) -> TrainingItem:
    turns = zip(analysis.utterances, analysis.emotions, strict=True)
    allowed = np.stack([labels.allowed(utterance, emotion) for utterance, emotion in turns])
    return TrainingItem(analysis, Targets(allowed, np.zeros(allowed.shape, dtype=np.float32)))
