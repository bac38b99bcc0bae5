"""The labels that a model's emotion head tells apart, and what they mean in a record."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from emoflow.core.conversation import Utterance
from emoflow.core.emotions import FEELINGS, FINE_LABELS, LABELS, NEUTRAL, TROUBLE
from emoflow.core.errors import ModelError, short_repr
from emoflow.models.manifest import MANIFEST_FILE

# Most people read a plain report of trouble as neutral, and some read it as disappointment.
_TROUBLE_AS_SADNESS = 0.4


@dataclass(frozen=True)
class LabelSet:
    names: tuple[str, ...]
    """Neutral comes first."""

    @cached_property
    def to_emotions(self) -> NDArray[np.float32]:
        """[own label, one of the seven labels]: the matrix that adds up their probabilities."""
        places = [LABELS.index(FEELINGS.get(name, NEUTRAL)) for name in self.names]
        return np.eye(len(LABELS), dtype=np.float32)[places]

    @cached_property
    def to_scores(self) -> NDArray[np.float32]:
        """The same for a record's `scores`, in which trouble counts as partly upset."""
        matrix = self.to_emotions.copy()
        if TROUBLE in self.names:
            row = matrix[self.names.index(TROUBLE)]
            row[LABELS.index(NEUTRAL)] -= _TROUBLE_AS_SADNESS
            row[LABELS.index("sadness")] += _TROUBLE_AS_SADNESS
        return matrix

    def feeling(self, probabilities: NDArray[np.float32], emotion: str) -> str | None:
        """The emotion's likeliest feeling, where the model knows feelings."""
        if set(self.names) <= {*LABELS, TROUBLE}:
            return None
        own = probabilities * self.to_emotions[:, LABELS.index(emotion)]
        return self.names[int(own.argmax())]

    def allowed(self, utterance: Utterance, emotion: str) -> NDArray[np.bool_]:
        """The labels that agree with a gold one. An emotion alone allows each of its feelings."""
        of_emotion: NDArray[np.bool_] = self.to_emotions[:, LABELS.index(emotion)] > 0
        finer = utterance.feeling
        if emotion == NEUTRAL and isinstance(mark := utterance.extra.get(TROUBLE), bool):
            finer = TROUBLE if mark else NEUTRAL
        exact: NDArray[np.bool_] = of_emotion & [name == finer for name in self.names]
        return exact if exact.any() else of_emotion


def check_labels(names: Sequence[str], known: Sequence[str]) -> None:
    """For a manifest's `labels`. msgspec adds the place to a ValueError."""
    for name in names:
        if name not in known:
            raise ValueError(f"labels has {short_repr(name)}, which is none of {', '.join(known)}")
    if not names or names[0] != NEUTRAL or len(set(names)) < len(names):
        raise ValueError(f"labels must start with {NEUTRAL} and name each label once")


def check_label_count(folder: Path, names: Sequence[str], outputs: int) -> None:
    if len(names) != outputs:
        raise ModelError(
            f"{folder / MANIFEST_FILE}: it lists {len(names)} labels, but the weights have"
            f" {outputs}; restore the file"
        )


SEVEN_LABELS = LabelSet(LABELS)
FEELING_LABELS = LabelSet(FINE_LABELS)
