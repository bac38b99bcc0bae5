"""What the emotion head should say of each utterance."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from emoflow.core.conversation import Analysis
from emoflow.encoder.network import Floats
from emoflow.models.labels import LabelSet


class Targets(NamedTuple):
    allowed: NDArray[np.bool_]
    """[row, label]: the labels that agree with the gold one."""
    taught: Floats
    """[row, label]: a teacher's probabilities, times its share. The gold label has the rest."""

    def rows(self, numbers: list[int]) -> "Targets":
        return Targets(self.allowed[numbers], self.taught[numbers])


class Lesson(NamedTuple):
    """A conversation to learn from. Its targets have a row for each utterance."""

    analysis: Analysis
    targets: Targets


class Lessons(NamedTuple):
    train: list[Lesson]
    messages: list[Lesson]
    unlabelled: list[Lesson]
    """Labelled by the teacher alone."""


def gold_lesson(analysis: Analysis, labels: LabelSet) -> Lesson:
    turns = zip(analysis.utterances, analysis.emotions, strict=True)
    allowed = np.stack([labels.allowed(utterance, emotion) for utterance, emotion in turns])
    return Lesson(analysis, Targets(allowed, np.zeros(allowed.shape, dtype=np.float32)))
